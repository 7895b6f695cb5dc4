"""Metrics from stored predictions, with no refit."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import Counts


class Tested(NamedTuple):
    cells: list[int]  # positions in a table of cells
    rows: Predictions
    sources: np.ndarray | None = None  # each row's position in its data set, if that was asked for


def by_repeat(cells: pd.DataFrame, tested: Iterable[Tested]) -> Iterator[Tested]:
    """The folds of each pipeline's repeat together, as soon as the last has come."""
    groups = cells.groupby([*PIPELINE, "repeat"], observed=True, sort=False).ngroup().to_numpy()
    sizes, folds = np.bincount(groups), cells["fold"].to_numpy()
    waiting: dict[int, list[Tested]] = {}
    for fold in tested:
        group = groups[fold.cells[0]]
        # A copy, or each waiting fold would keep the whole piece that it was read from.
        rows = Predictions(*map(np.copy, fold.rows))
        waiting.setdefault(group, []).append(Tested(fold.cells, rows))
        if len(waiting[group]) == sizes[group]:
            parts = sorted(waiting.pop(group), key=lambda part: folds[part.cells[0]])
            columns = zip(*(part.rows for part in parts))
            pooled = Predictions(*map(np.concatenate, columns))
            yield Tested([part.cells[0] for part in parts], pooled)


def rescore(
    cells: pd.DataFrame,
    tested: Iterable[Tested],
    scorers: Mapping[str, NamedMetric],
    *,
    pool_folds: bool,
) -> pd.DataFrame:
    """The cells with their counts and these metrics taken from the predictions given.

    A cell with no predictions counts as unfinished.
    """
    counts = np.full((len(cells), len(Counts._fields)), np.nan)
    values = np.full((len(cells), len(scorers)), np.nan)
    confusions, done = np.full(len(cells), None), np.zeros(len(cells), bool)
    probabilities = cells["probabilities"].to_numpy()

    def counting() -> Iterator[Tested]:
        for fold in tested:
            done[cell := fold.cells[0]] = True
            if fold.rows.n_classes == 2:
                counts[cell] = fold.rows.counts
            else:
                confusions[cell] = fold.rows.confusion
            yield fold

    for positions, rows, _ in by_repeat(cells, counting()) if pool_folds else counting():
        if len(rows.label):
            wide = rows._replace(
                label=rows.label.astype(np.int64), predicted=rows.predicted.astype(np.int64)
            )
            are_probabilities = probabilities[positions[0]]
            values[positions] = [metric.of(wide, are_probabilities) for metric in scorers.values()]
    return cells.assign(
        **dict(zip(Counts._fields, counts.T)),
        **dict(zip(scorers, values.T)),
        status=cells["status"].where(done),
        confusion=confusions,
    )
