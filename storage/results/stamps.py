"""Each file of cells says, in its Parquet footer, what its names meant when it was written."""

import json
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from skewbench.storage.results.files import PARQUET_OPTIONS, Files, coalesced
from skewbench.storage.results.keys import AXES
from skewbench.storage.results.manifest import SETTINGS, Meanings, Name, by_axis, meanings_in

STAMP = b"skewbench"


def names_in(rows: pa.Table) -> set[Name]:
    """Those that these rows depend on."""
    on_axes = {Name(axis, name) for axis in AXES for name in rows[axis].unique().to_pylist()}
    return on_axes | {SETTINGS}


class Stamp(NamedTuple):
    meanings: Meanings
    runs: list[str]  # that made its rows, if they are results


def stamp_of(files: Files, name: str) -> Stamp | None:
    """None for a file of release 0.2.0 or earlier."""
    if (text := files.footer(name).get(STAMP)) is None:
        return None
    keys = json.loads(text)
    return Stamp(meanings_in(keys["meanings"]), keys["runs"])


def rewrite(files: Files, name: str, pieces: Iterable[pa.Table], meanings: Meanings) -> None:
    filled = coalesced(pieces)
    if (first := next(filled, None)) is None:
        files.remove(name)
        return
    schema, names, runs = first.schema.remove_metadata(), set[Name](), set[str]()
    with files.replacing(name) as file, pq.ParquetWriter(file, schema, **PARQUET_OPTIONS) as out:
        for piece in chain([first], filled):
            # Rows from before a metric existed get null for it.
            widened = pa.concat_tables([first[:0], piece], promote_options="default")
            out.write_table(widened.select(first.column_names))
            names |= names_in(piece)
            if "run" in piece.column_names:
                runs.update(piece["run"].unique().to_pylist())
        used = {name: meaning for name, meaning in meanings.items() if name in names}
        stamp = {"meanings": by_axis(used), "runs": sorted(runs)}
        out.add_key_value_metadata({STAMP: json.dumps(stamp)})
