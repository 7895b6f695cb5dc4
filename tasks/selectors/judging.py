"""The cross-validated AUC of many subsets of the features."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone

from skewbench.storage.datasets.dataset import Split
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.metrics.many_classes import aucs

Array = np.ndarray
Judge = Callable[[Array], Array]  # from subsets × features, as flags, to each subset's AUC
VAR_SMOOTHING = 1e-9
VALUES_AT_ONCE = 2**22


def judge_for(estimator: Any, X: Array, y: Array, folds: Sequence[Split]) -> Judge:
    """With no estimator, by Gaussian Naive Bayes."""
    judges = [
        _Gaussian(X, y, fold) if estimator is None else _by_refitting(estimator, X, y, fold)
        for fold in folds
    ]
    at_once = max(VALUES_AT_ONCE // max(X.shape) // max(y.max(), 1), 1)

    def judge(subsets: Array) -> Array:
        batches = (subsets[start : start + at_once] for start in range(0, len(subsets), at_once))
        return np.concatenate(
            [np.mean([in_fold(batch) for in_fold in judges], axis=0) for batch in batches]
        )

    return judge


def _by_refitting(estimator: Any, X: Array, y: Array, fold: Split) -> Judge:
    def judged(subset: Array) -> float:
        fitted = fitted_classifier(clone(estimator), X[fold.train][:, subset], y[fold.train])
        scores = scores_of(fitted, X[fold.test][:, subset], y.max() + 1)[0]
        return float(aucs(y[fold.test], scores[None])[0])

    return lambda subsets: np.array(list(map(judged, subsets)))


class _Gaussian:
    """scikit-learn's `GaussianNB` with no refit: its log-likelihoods add up by feature."""

    def __init__(self, X: Array, y: Array, fold: Split) -> None:
        train, self.labels = X[fold.train], y[fold.test]
        self.n_classes, self.known = y.max() + 1, np.unique(y[fold.train])
        by_class = [train[y[fold.train] == label] for label in self.known]
        self.spreads, self.variances = train.var(axis=0), [rows.var(axis=0) for rows in by_class]
        self.log_priors = np.log([len(rows) / len(train) for rows in by_class])
        self.squares = [((X[fold.test] - rows.mean(axis=0)) ** 2).T for rows in by_class]

    def __call__(self, subsets: Array) -> Array:
        # A subset that is constant in this fold has no variance to share, and tells nothing.
        floors = VAR_SMOOTHING * (subsets * self.spreads).max(axis=1, keepdims=True)
        floors[floors == 0] = 1
        joint = []
        for variance, squares, prior in zip(self.variances, self.squares, self.log_priors):
            smoothed = variance + floors
            constant = (subsets * np.log(2 * np.pi * smoothed)).sum(axis=1, keepdims=True)
            joint.append(prior - (constant + (subsets / smoothed) @ squares) / 2)
        if self.n_classes == 2:
            return aucs(self.labels, np.exp(joint[1] - np.logaddexp(*joint)))
        probabilities = np.zeros((self.n_classes, *joint[0].shape))
        probabilities[self.known] = softmax(joint, axis=0)
        return aucs(self.labels, np.moveaxis(probabilities, 0, -1))
