"""The two-class metrics. Each is NaN where it is undefined, and the store keeps that as null.

A `weighted_` form gives the same for many pipelines under many resamplings at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skewbench.tasks.metrics.draws import Ranking, TestSet, Weighted, sums_by_bin

Array = np.ndarray
EXPECTED_COST = "expected_cost"


class Counts(NamedTuple):
    """Confusion counts: of one test set or, as arrays of floats, of any number at once."""

    tp: Any
    fp: Any
    tn: Any
    fn: Any

    @property
    def tests_two_classes(self) -> Any:
        return (self.tp + self.fn > 0) & (self.tn + self.fp > 0)


@dataclass(frozen=True)
class Scored:
    """One test set."""

    y: Array
    score: Array  # of the positive class or, with more than two classes, rows × classes
    size: Array | None = None

    @cached_property
    def curve(self) -> tuple[Array, Array]:
        """True and false positives from (0, 0), as the threshold falls past each score."""
        order = np.argsort(-self.score)
        score = self.score[order]
        taken = np.concatenate(([0], np.flatnonzero(score[1:] != score[:-1]) + 1, [len(score)]))
        true = np.concatenate(([0], self.y[order].cumsum()))[taken]
        return true, taken - true

    @cached_property
    def inspection(self) -> tuple[Array, Array]:
        """Labels and sizes in the order of review: by score, then smaller first, then clean."""
        assert self.size is not None
        order = np.lexsort((self.y, self.size, -self.score))
        return self.y[order], self.size[order]

    @cached_property
    def ranks_by_size(self) -> bool:
        return self.size is not None and np.array_equal(np.abs(self.score), self.size)

    @cached_property
    def by_density(self) -> "Scored":
        """Scored per line. ManualUp and ManualDown are orders of review already, and stay."""
        assert self.size is not None
        if self.ranks_by_size:
            return self
        free = np.full(len(self.y), np.inf)
        density = np.divide(self.score, self.size, out=free, where=self.size > 0)
        return Scored(self.y, density, self.size)


def share_of(part: Any, whole: Any) -> Any:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def mean_where_known(arrays: Sequence[Array] | Array) -> Array:
    """As `nanmean` over the first axis, but with no warning of a mean over nothing."""
    values = np.asarray(arrays)
    known = ~np.isnan(values)
    return np.asarray(share_of(np.where(known, values, 0).sum(axis=0), known.sum(axis=0)))


def mean_of_drawn(losses: Array) -> Weighted:
    return lambda draws: share_of(losses @ draws, draws.sum(axis=0))


def accuracy(c: Counts) -> Any:
    return share_of(c.tp + c.tn, sum(c))


def precision(c: Counts) -> Any:
    return share_of(c.tp, c.tp + c.fp)


def recall(c: Counts) -> Any:
    return share_of(c.tp, c.tp + c.fn)


def specificity(c: Counts) -> Any:
    return share_of(c.tn, c.tn + c.fp)


def false_alarm_rate(c: Counts) -> Any:
    return 1 - specificity(c)


def f1(c: Counts) -> Any:
    return share_of(2 * c.tp, 2 * c.tp + c.fp + c.fn)


def f2(c: Counts) -> Any:
    return share_of(5 * c.tp, 5 * c.tp + c.fp + 4 * c.fn)


def gmean(c: Counts) -> Any:
    return np.sqrt(recall(c) * specificity(c))


def balanced_accuracy(c: Counts) -> Any:
    return (recall(c) + specificity(c)) / 2


def mcc(c: Counts) -> Any:
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return share_of(c.tp * c.tn - c.fp * c.fn, np.sqrt(margins))


def kappa(c: Counts) -> Any:
    return share_of(
        2 * (c.tp * c.tn - c.fp * c.fn),
        (c.tp + c.fp) * (c.fp + c.tn) + (c.tp + c.fn) * (c.fn + c.tn),
    )


def g_measure(c: Counts) -> Any:
    found, passed = recall(c), specificity(c)
    return 2 * found * passed / np.where(found + passed == 0, 1, found + passed)


def distance_to_heaven(c: Counts) -> Any:
    return np.sqrt(((1 - recall(c)) ** 2 + (1 - specificity(c)) ** 2) / 2)


def expected_cost(c: Counts, ratio: float) -> Any:
    """Per row, where a false alarm costs 1 and a miss `ratio`."""
    return share_of(ratio * c.fn + c.fp, sum(c))


def auc(test: Scored) -> float:
    true, false = test.curve
    pairs = 2 * int(true[-1]) * int(false[-1])
    return int((false[1:] - false[:-1]) @ (true[1:] + true[:-1])) / pairs if pairs else np.nan


def weighted_auc(test: TestSet) -> Weighted:
    ranking = Ranking(test)
    # A tie counts half, so half of a negative stands on either side of the positives tied with it.
    sides = np.hstack([ranking.above, ranking.level_or_above])
    halves = sums_by_bin(sides, ranking.slots, np.float32(0.5))

    def compute(draws: Array) -> Array:
        found, negatives = ranking.found(draws), draws[np.tile(ranking.negatives, 2)]
        right = np.einsum("psd,psd->pd", found, halves(negatives))
        return share_of(right, found[0, -1] * negatives.sum(axis=0, dtype=float) / 2)

    return compute


def average_precision(test: Scored) -> float:
    true, false = test.curve
    if not true[-1]:
        return np.nan
    return float((true[1:] - true[:-1]) @ (true[1:] / (true + false)[1:]) / true[-1])


def weighted_average_precision(test: TestSet) -> Weighted:
    ranking = Ranking(test)
    entering = sums_by_bin(ranking.above, ranking.slots, np.float32(1))
    last_of_tie = ranking.positions(ranking.keys, "right")[:, :, None]

    def compute(draws: Array) -> Array:
        found = ranking.found(draws)
        true = np.take_along_axis(found, last_of_tie, axis=1)
        false = entering(draws[ranking.negatives]).cumsum(axis=1)[:, :-1]
        precisions = draws[ranking.order] * true / np.maximum(true + false, 1)
        return share_of(precisions.sum(axis=1, dtype=float), found[0, -1])

    return compute


def brier(test: Scored) -> float:
    errors = test.score - test.y
    return float(errors @ errors) / len(errors)


def weighted_brier(test: TestSet) -> Weighted:
    return mean_of_drawn((test.score - test.label) ** 2)


def surprise(y: Array, score: Array) -> Array:
    """Each row's log loss. As in scikit-learn, a certain error counts as a probability of 2⁻⁵²."""
    return np.asarray(-np.log(np.maximum(np.where(y == 1, score, 1 - score), np.finfo(float).eps)))


def log_loss(test: Scored) -> float:
    return float(surprise(test.y, test.score).mean())


def weighted_log_loss(test: TestSet) -> Weighted:
    return mean_of_drawn(surprise(test.label, test.score))


def probability_bins(score: Array) -> Array:
    return np.minimum(np.maximum(score * 10, 0), 9).astype(int)


def calibration_error(test: Scored) -> float:
    gaps = np.bincount(probability_bins(test.score), test.score - test.y)
    return float(np.abs(gaps).sum()) / len(test.y)


def weighted_calibration_error(test: TestSet) -> Weighted:
    gaps = sums_by_bin(probability_bins(test.score), 10, test.score - test.label)
    return lambda draws: share_of(np.abs(gaps(draws)).sum(axis=1), draws.sum(axis=0))


def recall_at_20(test: Scored) -> float:
    y, size = test.inspection
    spent = size.cumsum()
    return float(y[5 * spent <= spent[-1]].sum() / y.sum()) if y.any() and spent[-1] else np.nan


def pci_at_20(test: Scored) -> float:
    spent = test.inspection[1].cumsum()
    return float((5 * spent <= spent[-1]).mean()) if spent[-1] else np.nan


def popt(test: Scored) -> float:
    y, size = test.inspection
    found = y.cumsum()
    area = size @ (found - y / 2)
    # At best the defective modules come first, smallest first. The worst order is its reverse.
    defective = np.sort(size[y == 1])
    clean_lines = size.sum() - defective.sum()
    best = defective @ (np.arange(len(defective)) + 0.5) + len(defective) * clean_lines
    worst = len(defective) * size.sum() - best
    return float((area - worst) / (best - worst)) if best - worst > 1e-9 * best else np.nan


def initial_false_alarms(test: Scored) -> float:
    return float(test.inspection[0].argmax()) if test.y.any() else np.nan
