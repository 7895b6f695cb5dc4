"""A metric of many pipelines under many resamplings of one test set, all at once."""

from collections.abc import Callable

import numpy as np

from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.draws import TestSet, Weighted, sums_by_bin
from skewbench.tasks.metrics.many_classes import ClassCounts
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import Counts

Array = np.ndarray


def is_quick(metric: NamedMetric) -> bool:
    return metric.is_counted or (metric.builtin and METRICS[metric.name].weighted is not None)


def weighted(test: TestSet, metric: NamedMetric, *, whole_dataset: bool) -> Weighted:
    is_multiclass = test.score.ndim == 3
    if metric.is_counted:
        counts = _class_counts(test) if is_multiclass else _counts(test)
        return lambda draws: metric.of_counts(counts(draws), whole_dataset=whole_dataset)
    if metric.builtin:
        record = METRICS[metric.name]
        if form := record.weighted_many if is_multiclass else record.weighted:
            return form(test)
    return _by_repeating_rows(test, metric)


def _by_repeating_rows(test: TestSet, metric: NamedMetric) -> Weighted:
    def compute(draws: Array) -> Array:
        values = np.full((len(test.score), draws.shape[1]), np.nan)
        for column, counts in enumerate(draws.T.astype(int)):
            if len(rows := np.repeat(np.arange(len(counts)), counts)):
                label, size = test.label[rows].astype(np.int64), test.size[rows]
                answers = zip(test.score[:, rows], test.predicted[:, rows].astype(np.int64))
                values[:, column] = [
                    metric.of(Predictions(label, score, predicted, size), True)
                    for score, predicted in answers
                ]
        return values

    return compute


def _counts(test: TestSet) -> Callable[[Array], Counts]:
    label = test.label.astype(np.float32)
    alarms = np.vstack([test.predicted * label, test.predicted * (1 - label)])

    def compute(draws: Array) -> Counts:
        tp, fp = np.split((alarms @ draws).astype(float), 2)
        return Counts(tp, fp, (1 - label) @ draws - fp, label @ draws - tp)

    return compute


def _class_counts(test: TestSet) -> Callable[[Array], Counts]:
    n_classes, answers = test.score.shape[2], test.predicted.astype(int)
    tallies = [
        sums_by_bin(answers, n_classes, (answers == test.label).astype(np.float32)),
        sums_by_bin(answers, n_classes, np.float32(1)),
        sums_by_bin(test.label[None].astype(int), n_classes, np.float32(1)),
    ]

    def compute(draws: Array) -> Counts:
        right, predicted, true = (tally(draws).swapaxes(1, 2).astype(float) for tally in tallies)
        return ClassCounts.from_errors(right, predicted - right, true - right)

    return compute
