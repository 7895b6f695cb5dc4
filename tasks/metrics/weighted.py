"""A metric of many pipelines under many resamplings of one test set, all at once."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from skewbench.analysis.aggregation import from_counts
from skewbench.tasks.metrics.many_classes import ClassCounts, squared_errors, surprises
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import (
    Counts,
    mean_where_known,
    probability_bins,
    share_of,
    surprise,
)

Array = np.ndarray
# From how often each row is drawn (rows × resamplings) to the metric (pipelines × resamplings).
Weighted = Callable[[Array], Array]


@dataclass(frozen=True)
class TestSet:
    """Rows that every pipeline was tested on."""

    repeat: int
    units: Array  # rows with one number are drawn together
    label: Array
    size: Array
    score: Array  # pipelines × rows, and × classes where there are more than two
    predicted: Array

    def joined(self, *others: "TestSet") -> "TestSet":
        columns = ("units", "label", "size", "score", "predicted")
        return TestSet(
            self.repeat,
            *(np.hstack([getattr(one, name) for one in (self, *others)]) for name in columns),
        )

    def against_the_rest(self) -> list["TestSet"]:
        """A test set of two classes for each class that is tested."""
        return [
            replace(
                self, label=(self.label == label).astype(np.int8), score=self.score[:, :, label]
            )
            for label in np.unique(self.label)
        ]


def is_quick(metric: NamedMetric) -> bool:
    return metric.is_counted or (metric.builtin and metric.name in OF_SCORES)


def weighted(test: TestSet, metric: NamedMetric, *, whole_dataset: bool) -> Weighted:
    is_multiclass = test.score.ndim == 3
    if metric.is_counted:
        counts = _class_counts(test) if is_multiclass else _counts(test)
        return lambda draws: from_counts(counts(draws), metric, whole_dataset=whole_dataset)
    return (
        (OF_CLASS_SCORES if is_multiclass else OF_SCORES)[metric.name](test)
        if is_quick(metric)
        else _one_by_one(test, metric)
    )


def _one_by_one(test: TestSet, metric: NamedMetric) -> Weighted:
    def compute(draws: Array) -> Array:
        values = np.full((len(test.score), draws.shape[1]), np.nan)
        for column, counts in enumerate(draws.T.astype(int)):
            if len(rows := np.repeat(np.arange(len(counts)), counts)):
                label, size = test.label[rows].astype(np.int64), test.size[rows]
                answers = zip(test.score[:, rows], test.predicted[:, rows].astype(np.int64))
                values[:, column] = [
                    metric.of(Predictions(label, *own, size), True) for own in answers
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
    n_classes, one, answers = test.score.shape[2], np.float32(1), test.predicted.astype(int)
    sums = [
        _binned(answers, n_classes, (answers == test.label).astype(np.float32)),
        _binned(answers, n_classes, one),
        _binned(test.label[None].astype(int), n_classes, one),
    ]

    def compute(draws: Array) -> Counts:
        right, predicted, true = (own(draws).swapaxes(1, 2).astype(float) for own in sums)
        return ClassCounts.from_errors(right, predicted - right, true - right)

    return compute


def _mean_of(losses: Array) -> Weighted:
    return lambda draws: share_of(losses @ draws, draws.sum(axis=0))


def _binned(bins: Array, count: int, values: Array | np.float32) -> Weighted:
    """Sums of the drawn `values` by pipeline and bin. `bins` gives each row's, for each pipeline."""
    pipelines, rows = bins.shape
    places = (
        (bins + count * np.arange(pipelines)[:, None]).ravel(),
        np.tile(np.arange(rows), pipelines),
    )
    matrix = sparse.csr_array(
        (np.broadcast_to(values, bins.shape).ravel(), places), (pipelines * count, rows)
    )
    return lambda draws: (matrix @ draws).reshape(pipelines, count, -1)


def _calibration_error(test: TestSet) -> Weighted:
    gaps = _binned(probability_bins(test.score), 10, test.score - test.label)
    return lambda draws: share_of(np.abs(gaps(draws)).sum(axis=1), draws.sum(axis=0))


class _Ranking:
    """Each pipeline's positives by falling score, and where the negatives stand among them."""

    def __init__(self, test: TestSet) -> None:
        self.positives, self.negatives = (
            np.flatnonzero(test.label == 1),
            np.flatnonzero(test.label == 0),
        )
        self.order = self.positives[np.argsort(-test.score[:, self.positives], axis=1)]
        self.keys, self.slots = (
            -np.take_along_axis(test.score, self.order, axis=1),
            len(self.positives) + 1,
        )
        self.above, self.level_or_above = (
            self.places(-test.score[:, self.negatives], side) for side in ("left", "right")
        )

    def places(self, keys: Array, side: str) -> Array:
        return np.array([own.searchsorted(asked, side) for own, asked in zip(self.keys, keys)])

    def found(self, draws: Array) -> Array:
        """The drawn positives among the first 0, 1, 2 and so on."""
        found = np.zeros((len(self.order), self.slots, draws.shape[1]), np.float32)
        for slot, rows in enumerate(
            self.order.T
        ):  # several times as fast as `cumsum` along this axis
            np.add(found[:, slot], draws[rows], out=found[:, slot + 1])
        return found


def _auc(test: TestSet) -> Weighted:
    ranking = _Ranking(test)
    # A tie counts half, so half of each negative stands on either side of the positives that it ties with.
    halves = _binned(
        np.hstack([ranking.above, ranking.level_or_above]), ranking.slots, np.float32(0.5)
    )

    def compute(draws: Array) -> Array:
        found, negatives = ranking.found(draws), draws[np.tile(ranking.negatives, 2)]
        right = np.einsum("psd,psd->pd", found, halves(negatives))
        return share_of(right, found[0, -1] * negatives.sum(axis=0, dtype=float) / 2)

    return compute


def _average_precision(test: TestSet) -> Weighted:
    ranking = _Ranking(test)
    entering = _binned(ranking.above, ranking.slots, np.float32(1))
    last_of_tie = ranking.places(ranking.keys, "right")[:, :, None]

    def compute(draws: Array) -> Array:
        found = ranking.found(draws)
        true = np.take_along_axis(found, last_of_tie, axis=1)
        false = entering(draws[ranking.negatives]).cumsum(axis=1)[:, :-1]
        precisions = draws[ranking.order] * true / np.maximum(true + false, 1)
        return share_of(precisions.sum(axis=1, dtype=float), found[0, -1])

    return compute


def _macro(test: TestSet, metric: Callable[[TestSet], Weighted]) -> Weighted:
    each = list(map(metric, test.against_the_rest()))
    return lambda draws: mean_where_known([one(draws) for one in each])


def _hand_and_till(test: TestSet) -> Weighted:
    """The mean AUC of each class against the rest, once every class weighs the same."""
    macro, label = _macro(test, _auc), test.label.astype(int)
    sizes = _binned(label[None], test.score.shape[2], np.float32(1))
    return lambda draws: macro(draws / np.maximum(sizes(draws)[0], 1)[label])


OF_CLASS_SCORES: dict[str, Callable[[TestSet], Weighted]] = {
    "auc": _hand_and_till,
    "average_precision": lambda test: _macro(test, _average_precision),
    "brier": lambda test: _mean_of(squared_errors(test.label, test.score)),
    "log_loss": lambda test: _mean_of(surprises(test.label, test.score)),
}
OF_SCORES: dict[str, Callable[[TestSet], Weighted]] = {
    "auc": _auc,
    "average_precision": _average_precision,
    "brier": lambda test: _mean_of((test.score - test.label) ** 2),
    "log_loss": lambda test: _mean_of(surprise(test.label, test.score)),
    "calibration_error": _calibration_error,
}
