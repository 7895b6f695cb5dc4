"""The metrics for three classes or more. Each is built from every class set against the rest."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Self

import numpy as np

from skewbench.tasks.metrics import two_classes
from skewbench.tasks.metrics.draws import TestSet, Weighted, sums_by_bin
from skewbench.tasks.metrics.two_classes import (
    Counts,
    Scored,
    mean_of_drawn,
    mean_where_known,
    share_of,
)

Array = np.ndarray


class ClassCounts(Counts):
    """Each class's counts against the rest, along the last axis. An empty one changes no metric."""

    @classmethod
    def from_errors(cls, tp: Array, fp: Array, fn: Array) -> Self:
        return cls(tp, fp, (tp + fn).sum(axis=-1, keepdims=True) - tp - fp - fn, fn)

    @classmethod
    def from_confusion(cls, confusion: Any) -> Self:
        confusion = np.asarray(confusion, dtype=float)
        right = confusion.diagonal(axis1=-2, axis2=-1)
        predicted, true = confusion.sum(axis=-2), confusion.sum(axis=-1)
        return cls.from_errors(right, predicted - right, true - right)

    @property
    def tested(self) -> Any:
        return self.tp + self.fn > 0

    @property
    def tests_two_classes(self) -> Any:
        return self.tested.sum(axis=-1) > 1


def confusion_of(label: Array, predicted: Array, n_classes: int) -> Array:
    """True classes × predicted ones."""
    cells = n_classes * label.astype(np.int64) + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def against_the_rest(y: Array, scores: Array) -> list[tuple[Array, Array]]:
    """For each class that is tested: labels of 0 and 1, and that class's scores."""
    return [((y == label).astype(int), scores[..., label]) for label in np.unique(y)]


def _mean(values: Array, among: Array) -> Any:
    return share_of(np.where(among, values, 0).sum(axis=-1), among.sum(axis=-1))


def macro(form: Callable[[Counts], Any]) -> Callable[[ClassCounts], Any]:
    """Over the classes tested or predicted. As in scikit-learn, an undefined one counts as 0."""
    return lambda c: _mean(np.nan_to_num(form(c)), c.tp + c.fp + c.fn > 0)


def accuracy(c: ClassCounts) -> Any:
    return share_of(c.tp.sum(axis=-1), (c.tp + c.fn).sum(axis=-1))


def mean_recall(c: ClassCounts) -> Any:
    return _mean(two_classes.recall(c), c.tested)


def gmean(c: ClassCounts) -> Any:
    with np.errstate(divide="ignore"):
        return np.exp(_mean(np.log(two_classes.recall(c)), c.tested))


def _covariance(c: ClassCounts) -> Any:
    return (c.tp * c.tn - c.fp * c.fn).sum(axis=-1)


def mcc(c: ClassCounts) -> Any:
    predicted = ((c.tp + c.fp) * (c.tn + c.fn)).sum(axis=-1)
    true = ((c.tp + c.fn) * (c.tn + c.fp)).sum(axis=-1)
    return share_of(_covariance(c), np.sqrt(predicted * true))


def kappa(c: ClassCounts) -> Any:
    return share_of(_covariance(c), ((c.tp + c.fp) * (c.fp + c.tn)).sum(axis=-1))


def aucs(y: Array, scores: Array) -> Array:
    """Of many models' scores for the same labels: models × rows, or models × rows × classes.

    Hand and Till's mean over all pairs of classes is that of each class against the rest, once
    every class weighs the same.
    """
    if scores.ndim == 2:
        return _two_class_aucs(y, scores)
    sizes = np.bincount(y)
    if len(present := np.flatnonzero(sizes)) < 2:
        return np.full(len(scores), np.nan)
    each = [_class_aucs(y == label, 1 / sizes[y], scores[:, :, label]) for label in present]
    return np.asarray(np.mean(each, axis=0) / (len(present) - 1))


def _two_class_aucs(y: Array, scores: Array) -> Array:
    positives, negatives = (np.sort(scores[:, y == label]) for label in (1, 0))
    doubled = [
        below.searchsorted(above, "left").sum() + below.searchsorted(above, "right").sum()
        for above, below in zip(positives, negatives)
    ]
    pairs = positives.shape[1] * negatives.shape[1]
    return np.asarray(share_of(np.array(doubled), np.array(2 * pairs)))


def _class_aucs(in_class: Array, weight: Array, scores: Array) -> Array:
    """By model: the mean weight of other rows below a row of the class. A tie counts half."""
    others, weights, found = scores[:, ~in_class], weight[~in_class], []
    for positives, negatives, order in zip(scores[:, in_class], others, others.argsort(axis=1)):
        below, ordered = np.concatenate([[0], weights[order].cumsum()]), negatives[order]
        ends = (ordered.searchsorted(positives, side) for side in ("left", "right"))
        found.append(sum(below[end].mean() for end in ends) / 2)
    return np.array(found)


def auc(test: Scored) -> float:
    return float(aucs(test.y, test.score[None])[0])


def weighted_auc(test: TestSet) -> Weighted:
    """The mean AUC of each class against the rest, once every class weighs the same."""
    mean_auc, label = _weighted_macro(test, two_classes.weighted_auc), test.label.astype(int)
    sizes = sums_by_bin(label[None], test.score.shape[2], np.float32(1))
    return lambda draws: mean_auc(draws / np.maximum(sizes(draws)[0], 1)[label])


def _weighted_macro(test: TestSet, form: Callable[[TestSet], Weighted]) -> Weighted:
    sides = against_the_rest(test.label, test.score)
    by_class = [form(replace(test, label=label, score=score)) for label, score in sides]
    return lambda draws: mean_where_known([of_class(draws) for of_class in by_class])


def average_precision(test: Scored) -> float:
    sides = against_the_rest(test.y, test.score)
    return float(np.mean([two_classes.average_precision(Scored(*side)) for side in sides]))


def weighted_average_precision(test: TestSet) -> Weighted:
    return _weighted_macro(test, two_classes.weighted_average_precision)


def _squared_errors(y: Array, scores: Array) -> Array:
    return np.asarray(((scores - np.eye(scores.shape[-1])[y]) ** 2).sum(axis=-1))


def brier(test: Scored) -> float:
    return float(_squared_errors(test.y, test.score).mean())


def weighted_brier(test: TestSet) -> Weighted:
    return mean_of_drawn(_squared_errors(test.label, test.score))


def _surprises(y: Array, scores: Array) -> Array:
    return two_classes.surprise(np.ones(len(y)), scores[..., np.arange(len(y)), y])


def log_loss(test: Scored) -> float:
    return float(_surprises(test.y, test.score).mean())


def weighted_log_loss(test: TestSet) -> Weighted:
    return mean_of_drawn(_surprises(test.label, test.score))
