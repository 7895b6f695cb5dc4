"""Naive Bayes as WEKA computes it for numeric features."""

import numpy as np
from scipy.special import ndtr

from skewbench.tasks.classifiers.classifier import Classifier, Training, from_log_odds


class WekaNaiveBayes(Classifier):
    """Values are rounded to a feature's precision. A likelihood is the normal mass within it."""

    _parameter_constraints: dict[str, list[object]] = {}

    def _fit(self, rows: Training) -> None:
        X, y, membership = rows.X, rows.y, rows.membership
        gaps = np.diff(np.sort(X, axis=0), axis=0)
        count = np.count_nonzero(gaps, axis=0)
        # Summed gap by gap, as WEKA does: the last bit decides how a halfway value is rounded.
        self.precision_ = np.where(count > 0, gaps.cumsum(axis=0)[-1] / np.maximum(count, 1), 0.01)
        rounded = self._rounded(X)
        totals = membership.sum(axis=1)
        sizes = np.where(totals > 0, totals, 1)[:, None]
        self.mean_ = membership @ rounded / sizes
        variance = membership @ (rounded - self.mean_[y]) ** 2 / sizes
        self.sd_ = np.maximum(np.sqrt(variance), self.precision_ / 6)
        self.log_prior_ = np.log(totals + 1)

    def _rounded(self, X: np.ndarray) -> np.ndarray:
        return np.asarray(np.rint(X / self.precision_) * self.precision_)

    def _probability(self, X: np.ndarray) -> np.ndarray:
        offset, half = self._rounded(X)[:, None, :] - self.mean_, self.precision_ / 2
        mass = ndtr((offset + half) / self.sd_) - ndtr((offset - half) / self.sd_)
        joint = np.log(np.maximum(mass, 1e-75)).sum(axis=2) + self.log_prior_
        return from_log_odds(joint)
