"""Whether a store made the rows that it holds. Another store's files have the same names."""

import json
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.errors import InputError, listed
from skewbench.storage.results import naming
from skewbench.storage.results.keys import AXES, KEY, cell_keys
from skewbench.storage.results.manifest import (
    SETTINGS,
    Meaning,
    Meanings,
    Name,
    changed_keys,
    meanings_in,
)
from skewbench.storage.results.stamps import Stamp, names_in, stamp_of
from skewbench.storage.results.store import Store


class Origins(NamedTuple):
    makers: frozenset[str]  # the runs behind the store's own results
    foreign: list[str]  # the files with other rows


def origins(store: Store, *, thorough: bool = False) -> Origins:
    """A file is the store's if its names meant then what they mean now.

    Results must also be of a run that the store knows. Older files of the other tables do not say
    what their names meant. With `thorough`, their predictions are then held against the scores.
    """
    runs, makers, foreign = _Runs(store), set[str](), []
    for file in store.stored(naming.RESULTS):
        stamp = stamp_of(store.files, file) or runs.stamp_from_rows(file)
        if runs.are_known(stamp.runs) and not runs.changed_in(stamp.meanings):
            makers.update(stamp.runs)
        else:
            foreign.append(file)
    doubtful = set(map(naming.partition_in, foreign))
    for table in naming.DETAILS:
        for file in store.stored(table):
            if detail_stamp := stamp_of(store.files, file):
                is_foreign = runs.changed_in(detail_stamp.meanings)
            elif naming.partition_in(file) in doubtful:
                is_foreign = True
            else:
                is_foreign = thorough and table == "predictions" and not _gives_scores(store, file)
            if is_foreign:
                foreign.append(file)
    return Origins(frozenset(makers), foreign)


def refuse_foreign_rows(store: Store) -> None:
    if foreign := origins(store).foreign:
        raise InputError(
            f"{store.location} holds rows that it did not make, in {listed(foreign, 3)}.\n"
            "Run the experiment again on this store: it sets them aside and computes its own."
        )


class _Runs:
    """The runs that a store knows."""

    def __init__(self, store: Store) -> None:
        self.files, self.manifest = store.files, store.within(None).manifest()
        recorded = [*self.files.our_files("runs"), *self.files.listing(naming.SET_ASIDE)]
        self.known = self.manifest.makers | set(filter(None, map(naming.run_behind, recorded)))

    def are_known(self, runs: list[str]) -> bool:
        # A store that has no run on record at all cannot tell, and keeps its rows.
        return not self.known or self.known.issuperset(runs)

    def changed_in(self, meanings: Meanings) -> bool:
        return any(self._has_changed(name, meaning) for name, meaning in meanings.items())

    def _has_changed(self, name: Name, then: Meaning) -> bool:
        now = self.manifest.meanings.get(name)
        # Both ways, since either may be from before packages were on record.
        return now is None or bool(changed_keys(then, now) and changed_keys(now, then))

    def stamp_from_rows(self, file: str) -> Stamp:
        """For older results: their runs, and those meanings of their names that have changed."""
        columns, runs = ["run", *AXES], set[str]()
        changed: dict[Name, Meaning] = {}
        for piece in self.files.tables(file, columns, coded=columns):
            for run in piece["run"].unique().to_pylist():
                runs.add(run)
                if outdated := self._outdated.get(run):
                    names = names_in(piece.filter(pc.equal(piece["run"], run)))
                    changed |= {name: outdated[name] for name in names if name in outdated}
        return Stamp(changed, list(runs))

    @cached_property
    def _outdated(self) -> dict[str, Meanings]:
        """By run, the meanings that its names no longer have."""
        by_run: dict[str, Meanings] = {}
        for file in self.files.our_files("runs"):
            (row,) = next(self.files.tables(file, ["run", "experiment"])).to_pylist()
            nested = json.loads(row["experiment"])
            then = meanings_in({axis: nested[axis] for axis in (SETTINGS.axis, *AXES)})
            by_run[row["run"]] = {
                name: then[name] for name in then if self._has_changed(name, then[name])
            }
        return by_run


def _gives_scores(store: Store, file: str) -> bool:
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
