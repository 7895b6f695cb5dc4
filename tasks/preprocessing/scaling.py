"""Keeping a feature's unit and offset out of the results."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

Array = np.ndarray
SAMPLE_ROWS = 128
LEAST_SPREAD = 1e-3  # both of the spread itself, and of the spread over the offset
LARGEST = float(np.finfo(np.float32).max)


class Standardize(TransformerMixin, BaseEstimator):
    """As `StandardScaler`, but a feature stays 0 if, and only if, it is constant in training."""

    def fit(self, X: Any, y: Any = None) -> "Standardize":
        X = np.asarray(X, dtype=np.float64)
        self.mean_ = X.mean(axis=0)
        self.scale_ = np.where((X[0] != X).any(axis=0), X.std(axis=0), np.inf)
        return self

    def transform(self, X: Any) -> Array:
        return np.asarray((np.asarray(X, dtype=np.float64) - self.mean_) / self.scale_)


class WithinFloat32(TransformerMixin, BaseEstimator):
    """Shifts and scales the features that trees could not resolve, and leaves all others alone.

    Trees compare in float32 and take values within 1e-7 as equal. That blurs epoch seconds, or
    nanometres given in metres.
    """

    def fit(self, X: Any, y: Any = None) -> "WithinFloat32":
        X = np.asarray(X, dtype=np.float64)
        centre, spread = _centre_and_spread(X)
        self.columns_ = np.flatnonzero(
            (spread > 0) & (spread < LEAST_SPREAD * np.maximum(np.abs(centre), 1))
        )
        # A power of two adds no rounding of its own.
        self.centre_, self.exponent_ = centre[self.columns_], np.frexp(spread[self.columns_])[1]
        return self

    def transform(self, X: Any) -> Array:
        if not len(self.columns_):
            return np.asarray(X, dtype=np.float64)
        X = np.array(X, dtype=np.float64)
        scaled = np.ldexp(X[:, self.columns_] - self.centre_, -self.exponent_)
        X[:, self.columns_] = scaled.clip(-LARGEST, LARGEST)
        return X


def _centre_and_spread(X: Array) -> tuple[Array, Array]:
    """The median, and the median distance of the values that differ. Outliers move neither."""
    sample = np.sort(X[:: -(-len(X) // SAMPLE_ROWS)], axis=0)
    centre = sample[len(sample) // 2]
    distances = np.sort(np.abs(sample - centre), axis=0)
    middle = np.minimum((len(sample) + (distances == 0).sum(axis=0)) // 2, len(sample) - 1)
    spread = distances[middle, np.arange(X.shape[1])]
    flat = spread == 0  # in the sample, that is
    spread[flat] = np.abs(X[:, flat] - centre[flat]).max(axis=0)
    return centre, spread


class StandardUnits:
    """A training set in standard deviations, for measuring distances, and the way back."""

    def __init__(self, X: Array, numeric: Array) -> None:
        # From the minimum, which a large offset cannot blur as it blurs a mean.
        self.X, self.least = X, np.where(numeric, X.min(axis=0), 0)
        shifted = X - self.least
        self.mean = np.where(numeric, shifted.mean(axis=0), 0)
        self.sd = np.where(numeric & shifted.any(axis=0), shifted.std(axis=0), 1)
        self.rows = (shifted - self.mean) / self.sd

    def restored(self, rows: Array) -> Array:
        """A value of the training set comes back exactly, or trees could tell new rows by it."""
        if np.array_equal(rows[: len(self.X)], self.rows):  # as oversamplers return them
            return np.vstack([self.X, self._nearest_known(rows[len(self.X) :])])
        return self._nearest_known(rows)

    def _nearest_known(self, rows: Array) -> Array:
        restored = np.array(rows.T, order="C")
        for values, known, least, mean, sd in zip(
            restored, np.sort(self.X.T), self.least, self.mean, self.sd
        ):
            order = values.argsort()  # a search for ascending values stays in the cache
            asked, scaled = values[order], (known - least - mean) / sd
            at = scaled[:-1].searchsorted(asked)
            values[order] = np.where(scaled[at] == asked, known[at], asked * sd + mean + least)
        return np.ascontiguousarray(restored.T)
