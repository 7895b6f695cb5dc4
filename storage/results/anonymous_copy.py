"""A copy of a store to hand on, whichever version wrote it.

It shows no folder or host. Nor does it hold a traceback or the words of an error, which may quote
the user's code or rows.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath

import pyarrow as pa

from skewbench.storage.privacy import anonymous, without_hosts
from skewbench.storage.results import naming
from skewbench.storage.results.files import parquet_bytes
from skewbench.storage.results.keys import NAMES
from skewbench.storage.results.manifest import as_stored
from skewbench.storage.results.stamps import rewrite
from skewbench.storage.results.store import Store

_OF_NO_SINGLE_ROW = {"importances"}  # any other table of details stays with its data
_KIND_OF_ERROR = re.compile(r".*?: \w+(?=:( |$))")  # the step, and the exception's name


def copy_anonymously(store: Store, folder: Path, *, with_warnings: bool) -> Store:
    """A warning may quote code or rows too, so its words stay only where those are handed on."""
    copy = Store(folder)
    manifest = replace(store.manifest(), to_recompute=frozenset(), switching=frozenset())
    copy.files.create()
    copy.files.write(naming.MANIFEST, manifest.encoded())
    runs = store.small_table("runs").to_pylist()
    hosts = [host for run in runs for host in run["hosts"]]
    hosts += [
        host
        for piece in store.scan(naming.RESULTS, ["host"])
        for host in piece["host"].unique().to_pylist()
    ]
    labels = {
        host: f"host-{number}" for number, host in enumerate(dict.fromkeys(filter(None, hosts)), 1)
    }

    def cleaned(text: str) -> str:
        return anonymous(without_hosts(text, labels), "host")

    rewording: dict[str, Callable[[str], str | None]] = {
        "host": labels.get,
        "tuned": cleaned,
        "error": lambda error: cleaned(_kind_of(error)),
        "warnings": lambda lines: cleaned(lines if with_warnings else _steps_that_warned(lines)),
    }
    for partition in _partitions(copy):
        for table in [table for table in naming.cell_tables() if table != "tracebacks"]:
            pieces = (_plain(piece, rewording) for piece in store.scan(table, partition=partition))
            rewrite(copy.files, naming.stored_name(table, partition), pieces, manifest.meanings)
    for name in store.files.our_files(naming.EXPERIMENTS):
        copy.files.write(name, store.files.read(name))
    for run in runs:
        run |= {"hosts": [labels[host] for host in run["hosts"]]}
        run |= {"experiment": json.dumps(as_stored(json.loads(run["experiment"])))}
        copy.files.write(f"runs/{run['run']}.parquet", parquet_bytes(pa.Table.from_pylist([run])))
    described = store.small_table("datasets").to_pylist()
    for row in described:
        row["source"] = PureWindowsPath(row["source"]).name  # it takes both kinds of slash
        if store.files.exists(groups := naming.groups_name(row["dataset"])):
            copy.files.write(groups, store.files.read(groups))
    copy.files.write(naming.DATASETS_FILE, parquet_bytes(pa.Table.from_pylist(described)))
    return copy


def remove_rows(copy: Store, datasets: Iterable[str]) -> None:
    """Take out all that tells of single rows of these data sets."""
    for dataset in datasets:
        copy.files.remove(naming.groups_name(dataset))
        for protocol in copy.manifest().protocols:
            for table in set(naming.DETAILS) - _OF_NO_SINGLE_ROW:
                copy.files.remove(naming.stored_name(table, naming.partition_of(dataset, protocol)))


def _partitions(store: Store) -> set[str]:
    return {partition for extent in store.manifest().matrices for partition in extent.partitions()}


def _kind_of(error: str) -> str:
    found = _KIND_OF_ERROR.match(error)
    return found[0] if found else error  # that no exception caused, so the words are skewbench's


def _steps_that_warned(lines: str) -> str:
    return "\n".join(
        dict.fromkeys(f"{line.partition(': ')[0]}: a warning" for line in lines.split("\n"))
    )


def _plain(piece: pa.Table, rewording: Mapping[str, Callable[[str], str | None]]) -> pa.Table:
    def changed(name: str) -> pa.ChunkedArray | pa.Array:
        if name in rewording:
            texts = piece[name].to_pylist()
            reworded = {text: text and rewording[name](text) for text in set(texts)}
            return pa.array(map(reworded.get, texts), pa.string())
        return piece[name].cast(pa.string()) if name in NAMES else piece[name]

    return pa.table({name: changed(name) for name in piece.column_names})
