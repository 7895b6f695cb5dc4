"""The metrics for three classes or more. Each is built from every class set against the rest."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from skewbench.tasks.metrics import two_classes as metrics
from skewbench.tasks.metrics.two_classes import METRICS, Counts, Scored, share_of

Array = np.ndarray


class ClassCounts(Counts):
    """Each class's counts against the rest, along the last axis. A class with none changes no metric."""

    @classmethod
    def from_errors(cls, tp: Array, fp: Array, fn: Array) -> Self:
        return cls(tp, fp, (tp + fn).sum(axis=-1, keepdims=True) - tp - fp - fn, fn)

    @classmethod
    def from_confusion(cls, confusion: Any) -> Self:
        confusion = np.asarray(confusion, dtype=float)
        right = confusion.diagonal(axis1=-2, axis2=-1)
        return cls.from_errors(
            right, confusion.sum(axis=-2) - right, confusion.sum(axis=-1) - right
        )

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


def _mean(values: Array, among: Array) -> Any:
    return share_of(np.where(among, values, 0).sum(axis=-1), among.sum(axis=-1))


def _macro(name: str) -> Callable[[ClassCounts], Any]:
    """Over the classes that were tested or predicted. As in scikit-learn, an undefined one counts as 0."""
    return lambda c: _mean(np.nan_to_num(METRICS[name].compute(c)), c.tp + c.fp + c.fn > 0)


def _mean_recall(c: ClassCounts) -> Any:
    return _mean(metrics.recall(c), c.tested)


def _gmean(c: ClassCounts) -> Any:
    with np.errstate(divide="ignore"):
        return np.exp(_mean(np.log(metrics.recall(c)), c.tested))


def _covariance(c: ClassCounts) -> Any:
    return (c.tp * c.tn - c.fp * c.fn).sum(axis=-1)


def _mcc(c: ClassCounts) -> Any:
    predicted, true = (
        ((c.tp + one) * (c.tn + other)).sum(axis=-1) for one, other in ((c.fp, c.fn), (c.fn, c.fp))
    )
    return share_of(_covariance(c), np.sqrt(predicted * true))


def _kappa(c: ClassCounts) -> Any:
    return share_of(_covariance(c), ((c.tp + c.fp) * (c.fp + c.tn)).sum(axis=-1))


def aucs(y: Array, scores: Array) -> Array:
    """Of each of many models' scores for the same labels: models × rows, or models × rows × classes.

    Hand and Till's mean over all pairs of classes is that of each class against the rest, once every
    class weighs the same.
    """
    if scores.ndim == 2:
        return _two_class_aucs(y, scores)
    sizes = np.bincount(y)
    if len(present := np.flatnonzero(sizes)) < 2:
        return np.full(len(scores), np.nan)
    each = [_against_the_rest(y == label, 1 / sizes[y], scores[:, :, label]) for label in present]
    return np.asarray(np.mean(each, axis=0) / (len(present) - 1))


def _two_class_aucs(y: Array, scores: Array) -> Array:
    positives, negatives = (np.sort(scores[:, y == label]) for label in (1, 0))
    doubled = [
        below.searchsorted(own, "left").sum() + below.searchsorted(own, "right").sum()
        for own, below in zip(positives, negatives)
    ]
    return np.asarray(
        share_of(np.array(doubled), np.array(2 * positives.shape[1] * negatives.shape[1]))
    )


def _against_the_rest(own: Array, weight: Array, scores: Array) -> Array:
    """By model: the weight of other rows below one of the class's, on average. A tie counts half."""
    others, weights, found = scores[:, ~own], weight[~own], []
    for positives, negatives, order in zip(scores[:, own], others, others.argsort(axis=1)):
        below, ordered = np.concatenate([[0], weights[order].cumsum()]), negatives[order]
        found.append(
            sum(below[ordered.searchsorted(positives, side)].mean() for side in ("left", "right"))
            / 2
        )
    return np.array(found)


def _average_precision(test: Scored) -> float:
    each = (
        Scored((test.y == label).astype(int), test.score[:, label]) for label in np.unique(test.y)
    )
    return float(np.mean(list(map(metrics.average_precision, each))))


def squared_errors(y: Array, scores: Array) -> Array:
    return np.asarray(((scores - np.eye(scores.shape[-1])[y]) ** 2).sum(axis=-1))


def surprises(y: Array, scores: Array) -> Array:
    return metrics.surprise(np.ones(len(y)), scores[..., np.arange(len(y)), y])


# A metric that is not here is for two classes by its definition.
CLASS_METRICS: dict[str, Callable[..., Any]] = {
    "accuracy": lambda c: share_of(c.tp.sum(axis=-1), (c.tp + c.fn).sum(axis=-1)),
    **{name: _macro(name) for name in ("precision", "f1", "f2")},
    "recall": _mean_recall,
    "balanced_accuracy": _mean_recall,
    "gmean": _gmean,
    "mcc": _mcc,
    "kappa": _kappa,
    "auc": lambda test: aucs(test.y, test.score[None])[0],
    "average_precision": _average_precision,
    "brier": lambda test: squared_errors(test.y, test.score).mean(),
    "log_loss": lambda test: surprises(test.y, test.score).mean(),
}


def of_scores(name: str, test: Scored, are_probabilities: bool) -> float:
    """A built-in metric for any number of classes."""
    if test.score.ndim == 1:
        return METRICS[name].of_scores(test, are_probabilities)
    is_defined = name in CLASS_METRICS and (are_probabilities or METRICS[name].needs == "scores")
    return float(CLASS_METRICS[name](test)) if is_defined else np.nan


def of_counts(name: str, counts: Counts, **costs: Any) -> Any:
    """Likewise, for any number of test sets at once."""
    if not isinstance(counts, ClassCounts):
        return METRICS[name].compute(counts, **costs)
    return (
        CLASS_METRICS[name](counts)
        if name in CLASS_METRICS
        else np.full(counts.tp.shape[:-1], np.nan)
    )
