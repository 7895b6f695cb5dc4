"""One data set's predictions with the pipelines side by side, as a bootstrap needs them."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.scores.predictions import tested
from skewbench.scores.view import View
from skewbench.storage.errors import InputError
from skewbench.storage.results.naming import groups_name
from skewbench.tasks.metrics.weighted import TestSet

MOST_PREDICTIONS = 4_000_000  # further repeats are left out: they test the same rows again
MOST_REPEATS = 20


class LostPredictions(InputError):
    pass


class SideBySide(NamedTuple):
    tests: list[TestSet]
    mean_scores: np.ndarray  # by pipeline
    share_of_positives: float  # both are NaN with more than two classes


def side_by_side(view: View, pipelines: pd.DataFrame) -> SideBySide:
    """`pipelines` are finished rows of `view.pipelines`, of one data set."""
    dataset = str(pipelines["dataset"].iloc[0])
    cells = view.cells.of(dataset)
    assert cells is not None
    cells = cells.merge(pipelines[PIPELINE].assign(position=np.arange(len(pipelines))), on=PIPELINE)
    affordable = MOST_PREDICTIONS // int(cells["n_test"][cells["repeat"] == 0].sum())
    repeats = min(max(affordable, 1), MOST_REPEATS, int(pipelines["repeats"].iloc[0]))
    cells = cells[cells["repeat"] < repeats]
    positions = cells[["repeat", "fold", "position"]].to_numpy().tolist()

    groups, tests, found = _groups(view, dataset), {}, 0
    for (cell,), rows, source in tested(view.store, view.protocol, cells, with_sources=True):
        assert source is not None
        repeat, fold, position = positions[cell]
        if (repeat, fold) not in tests:
            shape = len(pipelines), len(source)
            units = source.copy() if groups is None else groups.loc[source].to_numpy()
            answers = np.empty((len(pipelines), *rows.score.shape)), np.empty(shape, np.int8)
            tests[repeat, fold] = TestSet(
                repeat, units, rows.label.copy(), rows.size.copy(), *answers
            )
        test = tests[repeat, fold]
        if np.array_equal(rows.label, test.label):
            test.score[position], test.predicted[position] = rows.score, rows.predicted
            found += 1
    if found < len(cells):
        raise LostPredictions(
            f"{view.store.location} lacks predictions for {dataset}. Run the experiment again."
        )
    ordered = [tests[key] for key in sorted(tests)]
    if view.manifest.is_multiclass(dataset):
        return SideBySide(ordered, np.full(len(pipelines), np.nan), np.nan)
    count = sum(len(test.label) for test in ordered)
    return SideBySide(
        ordered,
        np.sum([test.score.sum(axis=1) for test in ordered], axis=0) / count,
        sum(int(test.label.sum()) for test in ordered) / count,
    )


def _groups(view: View, dataset: str) -> pd.Series | None:
    if not view.store.files.exists(name := groups_name(dataset)):
        return None
    table = view.store.read(name)
    return pd.Series(table["group"].to_numpy(), table["row"].to_numpy())
