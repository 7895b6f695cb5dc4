"""The two-class metrics. Each is NaN where it is undefined, and the store keeps that as null."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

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
        """True and false positives as the threshold falls past each distinct score, from (0, 0)."""
        order = np.argsort(-self.score)
        score = self.score[order]
        taken = np.concatenate(([0], np.flatnonzero(score[1:] != score[:-1]) + 1, [len(score)]))
        true = np.concatenate(([0], self.y[order].cumsum()))[taken]
        return true, taken - true

    @cached_property
    def inspection(self) -> tuple[Array, Array]:
        """Labels and sizes in the order of review: by score, then the smaller module, then the clean one."""
        assert self.size is not None
        order = np.lexsort((self.y, self.size, -self.score))
        return self.y[order], self.size[order]

    @cached_property
    def ranks_by_size(self) -> bool:
        return self.size is not None and np.array_equal(np.abs(self.score), self.size)

    @cached_property
    def by_density(self) -> "Scored":
        """Scored per line. ManualUp and ManualDown are orders of review already, and keep theirs."""
        assert self.size is not None
        if self.ranks_by_size:
            return self
        free = np.full(len(self.y), np.inf)
        return Scored(
            self.y, np.divide(self.score, self.size, out=free, where=self.size > 0), self.size
        )


def share_of(part: Any, whole: Any) -> Any:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def mean_where_known(arrays: Sequence[Array] | Array) -> Array:
    """As `nanmean` over the first axis, but with no warning of a mean over nothing."""
    values = np.asarray(arrays)
    known = ~np.isnan(values)
    return np.asarray(share_of(np.where(known, values, 0).sum(axis=0), known.sum(axis=0)))


def recall(c: Counts) -> Any:
    return share_of(c.tp, c.tp + c.fn)


def specificity(c: Counts) -> Any:
    return share_of(c.tn, c.tn + c.fp)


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


def average_precision(test: Scored) -> float:
    true, false = test.curve
    return (
        float((true[1:] - true[:-1]) @ (true[1:] / (true + false)[1:]) / true[-1])
        if true[-1]
        else np.nan
    )


def brier(test: Scored) -> float:
    errors = test.score - test.y
    return float(errors @ errors) / len(errors)


def surprise(y: Array, score: Array) -> Array:
    """Each row's log loss. As in scikit-learn, a certain error counts as a probability of 2⁻⁵²."""
    return np.asarray(-np.log(np.maximum(np.where(y == 1, score, 1 - score), np.finfo(float).eps)))


def probability_bins(score: Array) -> Array:
    return np.minimum(np.maximum(score * 10, 0), 9).astype(int)


def calibration_error(test: Scored) -> float:
    return float(
        np.abs(np.bincount(probability_bins(test.score), test.score - test.y)).sum()
    ) / len(test.y)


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
    best = defective @ (np.arange(len(defective)) + 0.5) + len(defective) * (
        size.sum() - defective.sum()
    )
    worst = len(defective) * size.sum() - best
    return float((area - worst) / (best - worst)) if best - worst > 1e-9 * best else np.nan


def initial_false_alarms(test: Scored) -> float:
    return float(test.inspection[0].argmax()) if test.y.any() else np.nan


@dataclass(frozen=True)
class Metric:
    about: str
    needs: Literal["counts", "scores", "probabilities", "sizes"]
    compute: Callable[..., Any]
    lower_is_better: bool = False
    by_density: bool = False
    # For a column that format 1 began without: one that is never null where this one is defined.
    defined_with: str | None = None

    def of_scores(self, test: Scored, is_probability: bool) -> float:
        lacking = {"probabilities": not is_probability, "sizes": test.size is None}.get(self.needs)
        # A decision value may be negative, so it cannot be divided among the lines.
        if lacking or (self.by_density and not is_probability and not test.ranks_by_size):
            return np.nan
        return float(self.compute(test.by_density if self.by_density else test))

    def per_line(self, name: str) -> "Metric":
        about = f"As {name}, with review by score per line"
        return replace(self, about=about, by_density=True, defined_with=self.defined_with or name)


METRICS = {
    "accuracy": Metric(
        "Share of rows classified rightly", "counts", lambda c: share_of(c.tp + c.tn, sum(c))
    ),
    "precision": Metric(
        "Share of alarms that are true", "counts", lambda c: share_of(c.tp, c.tp + c.fp)
    ),
    "recall": Metric("Share of positives found", "counts", recall),
    "f1": Metric(
        "Harmonic mean of precision and recall",
        "counts",
        lambda c: share_of(2 * c.tp, 2 * c.tp + c.fp + c.fn),
    ),
    "specificity": Metric("Share of negatives passed", "counts", specificity),
    "gmean": Metric(
        "Geometric mean of recall and specificity",
        "counts",
        lambda c: np.sqrt(recall(c) * specificity(c)),
    ),
    "auc": Metric("Area under the ROC curve", "scores", auc),
    "mcc": Metric("Matthews correlation coefficient", "counts", mcc),
    "balanced_accuracy": Metric(
        "Mean of recall and specificity", "counts", lambda c: (recall(c) + specificity(c)) / 2
    ),
    "average_precision": Metric(
        "Area under the precision-recall steps", "scores", average_precision
    ),
    "brier": Metric("Mean squared error of the probabilities", "probabilities", brier, True),
    "false_alarm_rate": Metric(
        "Share of negatives flagged", "counts", lambda c: 1 - specificity(c), True
    ),
    "kappa": Metric("Cohen's kappa", "counts", kappa),
    "calibration_error": Metric(
        "Expected calibration error over ten bins", "probabilities", calibration_error, True
    ),
    "recall_at_20": Metric("Positives found within 20% of the lines", "sizes", recall_at_20),
    "popt": Metric("Closeness to the best order of review, from 0 to 1", "sizes", popt),
    "ifa": Metric("False alarms before the first positive", "sizes", initial_false_alarms, True),
    "f2": Metric(
        "As F1, with recall weighted twice",
        "counts",
        lambda c: share_of(5 * c.tp, 5 * c.tp + c.fp + 4 * c.fn),
    ),
    "log_loss": Metric(
        "Mean negative log of the probability given to the true class",
        "probabilities",
        lambda test: float(surprise(test.y, test.score).mean()),
        True,
        defined_with="brier",
    ),
    "g_measure": Metric("Harmonic mean of recall and specificity", "counts", g_measure),
    "d2h": Metric(
        "Distance from full recall with no false alarm", "counts", distance_to_heaven, True
    ),
    "pci_at_20": Metric(
        "Share of the modules read within 20% of the lines",
        "sizes",
        pci_at_20,
        True,
        defined_with="recall_at_20",
    ),
    EXPECTED_COST: Metric("Cost per row, by the cost ratio", "counts", expected_cost, True),
}
METRICS |= {
    f"{name}_density": one.per_line(name) for name, one in METRICS.items() if one.needs == "sizes"
}
# The cost ratio may change with no cell changing, so a cost is worked out from the counts when it is read.
STORED_METRICS = {name: metric for name, metric in METRICS.items() if name != EXPECTED_COST}
