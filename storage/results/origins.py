"""Whether a store made the rows that it holds. Files of another store have the same names as its own."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.errors import InputError, listed
from skewbench.storage.results import naming
from skewbench.storage.results.keys import AXES, KEY, cell_keys
from skewbench.storage.results.manifest import SETTINGS, Name, changed_keys, meanings_in
from skewbench.storage.results.store import Store


class Origins(NamedTuple):
    makers: frozenset[str]  # the runs behind the store's own results
    foreign: list[str]  # the files of results with other rows


def origins(store: Store) -> Origins:
    """A row is the store's if its run was, and its names meant then what they mean now."""
    recorded = [*store.files.own("runs"), *store.files.listing(naming.SET_ASIDE)]
    manifest = store.within(None).manifest()
    known_runs = manifest.makers | set(filter(None, map(naming.run_behind, recorded)))
    outdated: dict[str, set[Name]] = {}  # by run
    for row in store.small_table("runs").to_pylist():
        nested = json.loads(row["experiment"])
        outdated[row["run"]] = {
            name
            for name, meaning in meanings_in(
                {axis: nested[axis] for axis in (SETTINGS.axis, *AXES)}
            ).items()
            if name not in manifest.meanings or changed_keys(meaning, manifest.meanings[name])
        }

    def is_own(run: str, names: set[Name]) -> bool:
        # A store that has no run on record at all cannot tell, and keeps its rows.
        return (run in known_runs or not known_runs) and names.isdisjoint(outdated.get(run, ()))

    makers, foreign = set[str](), []
    for file in store.stored(naming.RESULTS):
        made = list(_names_by_run(store, file))
        if all(is_own(run, names) for run, names in made):
            makers.update(run for run, _ in made)
        else:
            foreign.append(file)
    return Origins(frozenset(makers), foreign)


def refuse_foreign_results(store: Store) -> None:
    if foreign := origins(store).foreign:
        raise InputError(
            f"{store.location} holds results that it did not make, in {listed(foreign, 3)}.\n"
            "Run the experiment again on this store: it sets them aside and computes its own."
        )


def _names_by_run(store: Store, file: str) -> Iterator[tuple[str, set[Name]]]:
    columns = ["run", *AXES]
    for piece in store.files.tables(file, columns, coded=columns):
        for run in piece["run"].unique().to_pylist():
            rows = piece.filter(pc.equal(piece["run"], run))
            names = {Name(axis, name) for axis in AXES for name in rows[axis].unique().to_pylist()}
            yield run, names | {SETTINGS}


def foreign_predictions(store: Store) -> list[str]:
    """The files whose predictions do not give the stored scores. They name no run, so only that tells."""
    return [file for file in store.stored("predictions") if not _gives_its_scores(store, file)]


def _gives_its_scores(store: Store, file: str) -> bool:
    partition = naming.partition_in(file)
    scores = [
        piece.select(["n_test", "accuracy", "brier"]).append_column("key", cell_keys(piece))
        for piece in store.scan(naming.RESULTS, ["n_test", "accuracy", "brier"], partition)
    ]
    pieces = store.scan("predictions", ["label", "predicted", "score", "scores"], partition)
    if not scores or not (sums := list(map(_sums_by_cell, pieces))):
        return True
    totals = _added_up(pa.concat_tables(sums), ["key"])
    cells = totals.join(pa.concat_tables(scores), "key", join_type="inner", use_threads=False)
    cells = cells.filter(pc.equal(cells["rows"], cells["n_test"]))  # the others have lost rows
    rows, right, squares, accuracy, brier = (
        cells[column].to_numpy() for column in ("rows", "right", "squares", "accuracy", "brier")
    )
    has_brier = ~np.isnan(brier)
    return np.allclose(right, rows * accuracy) and np.allclose(
        squares[has_brier], (rows * brier)[has_brier]
    )


def _sums_by_cell(piece: pa.Table) -> pa.Table:
    label = piece["label"].to_numpy()
    if "scores" in piece.column_names and not piece["scores"].null_count:
        scores = piece["scores"].combine_chunks().flatten().to_numpy().reshape(len(piece), -1)
        squares = ((scores - np.eye(scores.shape[1])[label]) ** 2).sum(axis=1)
    else:
        squares = (piece["score"].to_numpy() - label) ** 2
    by_row = {
        "rows": np.ones(len(piece), int),
        "right": 1 * (label == piece["predicted"].to_numpy()),
    }
    keys = {column: piece[column] for column in KEY}
    sums = _added_up(pa.table(keys | by_row | {"squares": squares}), list(KEY))
    return sums.drop_columns(list(KEY)).append_column("key", cell_keys(sums))


def _added_up(table: pa.Table, keys: list[str]) -> pa.Table:
    columns = [column for column in table.column_names if column not in keys]
    sums = table.group_by(keys, use_threads=False).aggregate(
        [(column, "sum") for column in columns]
    )
    return sums.rename_columns([column.removesuffix("_sum") for column in sums.column_names])
