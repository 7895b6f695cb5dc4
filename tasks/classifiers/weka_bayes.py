"""Naive Bayes as WEKA computes it for numeric features."""

import numpy as np
from scipy.special import expit, ndtr

from skewbench.tasks.classifiers.binary import BinaryClassifier, Training


class WekaNaiveBayes(BinaryClassifier):
    """Values are rounded to a feature's precision, and a likelihood is the normal mass within it."""

    _parameter_constraints: dict[str, list[object]] = {}

    def _fit(self, rows: Training) -> None:
        X, y, weight, _ = rows
        gaps = np.diff(np.sort(X, axis=0), axis=0)
        count = np.count_nonzero(gaps, axis=0)
        # Summed gap by gap, as WEKA does: the last bit decides which way a halfway value is rounded.
        self.precision_ = np.where(count > 0, gaps.cumsum(axis=0)[-1] / np.maximum(count, 1), 0.01)
        rounded = self._rounded(X)
        membership = np.array([y == 0, y == 1]) * (1.0 if weight is None else weight)
        totals = membership.sum(axis=1)
        self.mean_ = membership @ rounded / totals[:, None]
        variance = membership @ (rounded - self.mean_[y]) ** 2 / totals[:, None]
        self.sd_ = np.maximum(np.sqrt(variance), self.precision_ / 6)
        self.log_prior_ = np.log(totals + 1)

    def _rounded(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.rint(X / self.precision_) * self.precision_)

    def _probability(self, X: np.ndarray) -> np.ndarray:
        offset, half = self._rounded(X)[:, None, :] - self.mean_, self.precision_ / 2
        mass = ndtr((offset + half) / self.sd_) - ndtr((offset - half) / self.sd_)
        joint = np.log(np.maximum(mass, 1e-75)).sum(axis=2) + self.log_prior_
        return np.asarray(expit(joint[:, 1] - joint[:, 0]))
