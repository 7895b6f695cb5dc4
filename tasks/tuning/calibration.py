"""Maps from a pipeline's scores to probabilities that hold for real rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

from skewbench.tasks.balancers.class_weight import ClassWeighted
from skewbench.tasks.methods.numbering import Renumbered
from skewbench.tasks.methods.predicting import as_columns, decision_values, scores_of
from skewbench.tasks.metrics.two_classes import share_of

Array = np.ndarray
Calibration = Callable[[Array], Array]


def _normalised(scores: Array) -> Array:
    totals = scores.sum(axis=1, keepdims=True)
    return np.asarray(
        np.divide(scores, totals, np.full(scores.shape, 1 / scores.shape[1]), where=totals > 0)
    )


@dataclass(frozen=True)
class Prior:
    """Takes the shares that a pipeline was fitted on back to the real rows' (Elkan, 2001)."""

    factors: Array  # by class

    @classmethod
    def of(cls, classifier: Any, balanced: Array, real: Array, n_classes: int) -> Self:
        """From the labels that the classifier was fitted on, and those of the real rows."""
        sizes = _sizes_inside(classifier, np.bincount(balanced, minlength=n_classes).astype(float))
        return cls(np.nan_to_num(share_of(np.bincount(real, minlength=n_classes), sizes)))

    def __call__(self, scores: Array) -> Array:
        corrected = _normalised(as_columns(scores) * self.factors)
        return corrected[:, 1] if scores.ndim == 1 else corrected


def _sizes_inside(classifier: Any, sizes: Array) -> Array:
    """The sizes that a classifier learns from, after it has weighted or sampled the classes."""
    if isinstance(classifier, Renumbered):
        classifier = classifier.estimator
    weights = getattr(classifier, "class_weight", None)
    ratio = getattr(classifier, "sampling_strategy", None)
    if isinstance(ratio, float):
        return np.asarray(np.minimum(sizes, sizes[sizes > 0].min() / ratio))
    levels = isinstance(classifier, ClassWeighted) or getattr(classifier, "is_unbalance", None)
    if levels or isinstance(weights, str) or isinstance(ratio, str):
        return np.ones(len(sizes))
    if not isinstance(weights, dict):
        weights = {1: getattr(classifier, "scale_pos_weight", None) or 1} if len(sizes) == 2 else {}
    return sizes * [weights.get(label, 1) for label in range(len(sizes))]


class Sigmoid:
    """Platt's scaling, with his smoothed targets."""

    def __init__(self, scores: Array, y: Array) -> None:
        positives, negatives = y.sum(), len(y) - y.sum()
        target = np.where(y == 1, (positives + 1) / (positives + 2), 1 / (negatives + 2))
        self.centre, self.spread = scores.mean(), scores.std() or 1.0
        twice = np.tile((scores - self.centre) / self.spread, 2)[:, None]
        line = LogisticRegression(C=np.inf, tol=1e-8, max_iter=1000)
        line.fit(twice, np.repeat([1, 0], len(y)), np.r_[target, 1 - target])
        self.slope, self.intercept = line.coef_.item(), line.intercept_.item()

    def __call__(self, scores: Array) -> Array:
        return np.asarray(expit(self.slope * (scores - self.centre) / self.spread + self.intercept))


class Isotonic:
    def __init__(self, scores: Array, y: Array) -> None:
        self.steps = IsotonicRegression(out_of_bounds="clip").fit(scores, y)

    def __call__(self, scores: Array) -> Array:
        return np.asarray(self.steps.predict(scores))


LEARNT: dict[str, Callable[[Array, Array], Calibration]] = {
    "sigmoid": Sigmoid,
    "isotonic": Isotonic,
}


class EachClass:
    """As in scikit-learn: each class against the rest, and a row's shares then add up to 1."""

    def __init__(self, kind: str, scores: Array, y: Array) -> None:
        self.maps = [
            LEARNT[kind](column, (y == label).astype(int)) for label, column in enumerate(scores.T)
        ]

    def __call__(self, scores: Array) -> Array:
        return _normalised(
            np.column_stack([calibrate(column) for calibrate, column in zip(self.maps, scores.T)])
        )


def learnt(kind: str, scores: Array, y: Array) -> Calibration:
    return LEARNT[kind](scores, y) if scores.ndim == 1 else EachClass(kind, scores, y)


def scores_for(
    calibrate: str | None, model: Any, X: Any, n_classes: int, known: Array | None = None
) -> Array:
    """As in scikit-learn, a learnt calibration starts from the decision values where there are any.

    `known` are the model's usual scores, if they are at hand.
    """
    if calibrate in LEARNT and hasattr(model, "decision_function"):
        return decision_values(model, X, n_classes)
    return scores_of(model, X, n_classes)[0] if known is None else known
