"""How far a store has got, why cells failed, and what is wrong with its files."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from skewbench.analysis.tables import SCORELESS, Findings, Style, titled
from skewbench.scores import store_frames
from skewbench.storage.errors import counted, listed
from skewbench.storage.results import health, naming
from skewbench.storage.results.keys import KEY, among, cell_keys
from skewbench.storage.results.lock import live_holder
from skewbench.storage.results.origins import origins
from skewbench.storage.results.replacement import successors_of
from skewbench.storage.results.store import Store

STATUSES = ("ok", "failed", "timeout")
MOST_TRACEBACKS = 10
ByCause = defaultdict[tuple[str, ...], Counter[str]]  # the cells of each data set


class _Tally:
    def __init__(self) -> None:
        self.statuses: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by protocol
        self.seen: Counter[tuple[str, str]] = Counter()  # by protocol and data set
        self.failures: ByCause = defaultdict(Counter)
        self.warnings: ByCause = defaultdict(Counter)

    def add(self, protocol: str, piece: pd.DataFrame) -> None:
        self.statuses[protocol].update(piece["status"].value_counts().to_dict())
        self.seen.update(
            {(protocol, name): n for name, n in piece["dataset"].value_counts().items()}
        )
        for dataset, status, error, count in _distinct(piece, ["status", "error"]):
            self.failures[protocol, status, error][dataset] += count
        for dataset, text, count in _distinct(piece, ["warnings"]):
            for line in text.split("\n"):
                self.warnings[protocol, line][dataset] += count

    def disown(self, protocol: str, dataset: str, cells: int) -> None:
        """Cells whose predictions are gone count as missing."""
        self.statuses[protocol]["ok"] -= cells
        self.seen[protocol, dataset] -= cells


def status(store: Store, *, examine: bool = True) -> Findings:
    """With `examine` it also looks at the files, which a run that has just ended need not."""
    foreign = origins(store, thorough=True).foreign if examine else []
    if foreign:
        store = store.without(foreign)
    manifest, tally = store.manifest(), _Tally()
    for protocol in manifest.protocols:
        for piece in store_frames.pieces(store, ["status", "error", "warnings"], protocol):
            tally.add(protocol, piece)
    faults = [*_lost_predictions(store, tally), *_other_faults(store)] if examine else []

    faults += [
        (name, "It holds rows that this store did not make, which do not count.")
        for name in foreign
    ]
    gaps = pd.DataFrame(_gaps(store, tally), columns=["protocol", "dataset", "cells"])
    cells = pd.DataFrame(
        [
            (name, *(tally.statuses[name][status] for status in STATUSES))
            for name in manifest.protocols
        ],
        columns=["protocol", *STATUSES],
    )
    cells["missing"] = [
        gaps["cells"][gaps["protocol"] == name].sum() for name in manifest.protocols
    ]
    cells.insert(1, "cells", cells[[*STATUSES, "missing"]].sum(axis=1))
    failures = _by_cause(tally.failures, ["protocol", "status", "error"])
    failures["traceback"] = failures["error"].map(
        _tracebacks(store) if examine and len(failures) else {}
    )
    tables = {
        "failures": titled(
            failures, "Failures", style=Style(scoreless=True, hidden=("traceback",))
        ),
        "warnings": titled(
            _by_cause(tally.warnings, ["protocol", "warning"]), "Warnings", style=SCORELESS
        ),
        "missing": titled(gaps, "Missing cells", style=SCORELESS),
        "faults": titled(
            pd.DataFrame(faults, columns=["file", "fault"]),
            "Faults that `run` mends",
            style=SCORELESS,
        ),
    }
    total = cells.drop(columns="protocol").astype(int).sum()
    sentence = (
        f"{total['ok']:,} of {counted(total['cells'], 'cell')} done, {total['failed']:,} failed, "
        f"{total['timeout']:,} timed out, {total['missing']:,} missing."
    )
    told = failures.dropna(subset="traceback").drop_duplicates("error").head(MOST_TRACEBACKS)
    return Findings(
        [sentence, *(_remarks(store) if examine else ())],
        {"cells": titled(cells, "Cells", style=SCORELESS)}
        | {name: table for name, table in tables.items() if len(table)},
        appendix=[
            f"{error}\n{traceback}" for error, traceback in zip(told["error"], told["traceback"])
        ],
    )


def activity(store: Store) -> str | None:
    """A sentence if the store is not at rest."""
    if holder := live_holder(store.files):
        return f"A run is writing to the store: {holder}."
    if store.files.our_files("locks") or store.parts(store.manifest().run):
        return (
            "No run is writing to the store. "
            "The last one did not end here: run it again to finish it."
        )
    return None


def _remarks(store: Store) -> Iterator[str]:
    if sentence := activity(store):
        yield sentence
    manifest, successors = store.manifest(), successors_of(store)
    if manifest.switching:
        yield "A replacement was stopped at its very end. The next run finishes it."
    elif successors.exists() or manifest.to_recompute:
        yield (
            "A replacement has not succeeded, so these are the cells from before it. "
            f"Those that it has computed are in the folder {naming.SUCCESSORS}/."
        )
    if foreign := health.strays(store).foreign:
        yield f"Not skewbench's, so ignored and left alone: {listed(foreign)}."


def _gaps(store: Store, tally: _Tally) -> Iterator[tuple[str, str, int]]:
    manifest = store.manifest()
    for protocol in manifest.protocols:
        repeats = (
            store_frames.asked_for(manifest, protocol)
            .groupby("dataset", observed=True)["repeats"]
            .sum()
        )
        for dataset, cells in (repeats * manifest.settings.folds).items():
            if cells > tally.seen[protocol, dataset]:
                yield protocol, dataset, cells - tally.seen[protocol, dataset]


def _lost_predictions(store: Store, tally: _Tally) -> Iterator[tuple[str, str]]:
    for protocol, dataset in [key for key, cells in tally.seen.items() if cells]:
        partition = naming.partition_of(dataset, protocol)
        if not len(keys := health.lacking_predictions(store, partition)):
            continue
        if cells := sum(
            int(among(piece, keys).sum()) for piece in store.scan(naming.RESULTS, KEY, partition)
        ):
            tally.disown(protocol, dataset, cells)
            name = naming.stored_name("predictions", partition)
            state = "lacks" if store.files.exists(name) else "is gone, and with it"
            yield name, f"It {state} the predictions of {counted(cells, 'cell')} of {dataset}."


def _other_faults(store: Store) -> Iterator[tuple[str, str]]:
    for name in health.strays(store).copies:
        yield (
            name,
            "It is a stray copy. skewbench ignores it, but other tools would count its rows twice.",
        )
    if store.files.our_files(naming.RESULTS) and not store.files.exists(naming.DATASETS_FILE):
        yield naming.DATASETS_FILE, "It is gone, and with it the descriptions of the data sets."


def _tracebacks(store: Store) -> dict[str, str]:
    """One for each error."""
    examples: dict[str, str] = {}
    for piece in store.scan(naming.RESULTS, ["error"]):
        failed = piece.filter(piece["error"].is_valid())
        examples |= dict(zip(failed["error"].to_pylist(), cell_keys(failed).to_pylist()))
    errors = {key: error for error, key in examples.items()}
    found: dict[str, str] = {}
    for piece in store.scan("tracebacks"):
        rows = piece.filter(among(piece, pa.array(errors, pa.string())))
        found |= {
            errors[key]: text
            for key, text in zip(cell_keys(rows).to_pylist(), rows["traceback"].to_pylist())
        }
    return found


def _distinct(piece: pd.DataFrame, columns: list[str]) -> list[Any]:
    rows = piece.loc[piece[columns[-1]].notna(), ["dataset", *columns]]
    if not len(rows):
        return []
    return list(rows.groupby(list(rows.columns), observed=True).size().reset_index().to_numpy())


def _by_cause(found: ByCause, columns: list[str]) -> pd.DataFrame:
    rows = [
        (*cause, datasets.total(), listed(sorted(datasets), 4)) for cause, datasets in found.items()
    ]
    return pd.DataFrame(rows, columns=[*columns, "cells", "datasets"]).sort_values(
        ["cells", columns[-1]], ascending=[False, True]
    )
