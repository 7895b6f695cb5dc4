"""Naive Bayes with a likelihood that suits each feature."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils._param_validation import Interval

from skewbench.tasks.classifiers.classifier import Classifier, Training, from_log_odds
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.parameters import documented
from skewbench.tasks.preprocessing.encoding import category_columns, codes

Array = np.ndarray
FEWEST_WITNESSES = 10  # rows of one class, to trust that a feature has only two values


@documented(
    priors="The classes' probabilities. By default, their shares of the training rows.",
    var_smoothing="The share of the largest variance that is added to each, as in GaussianNB.",
    alpha="What is added to the count of each category, as in CategoricalNB.",
)
class NaiveBayes(Classifier):
    """Counts for categories and for features with two values, and a Gaussian for all others.

    A Gaussian fitted to a rare indicator has almost no variance in one class, and decides alone.
    """

    _parameter_constraints = {
        "priors": ["array-like", None],
        "var_smoothing": [Interval(Real, 0, None, closed="left")],
        "alpha": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self, *, priors: Any = None, var_smoothing: float = 1e-9, alpha: float = 1.0
    ) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing
        self.alpha = alpha

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.priors is not None and not np.isclose(sum(self.priors), 1):
            raise ValueError("priors are probabilities that sum to 1.")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, memo: Memo | None = None) -> Any:
        self.levels_ = {
            column: len(X.dtypes.iloc[column].categories) for column in category_columns(X)
        }
        return super().fit(codes(X) if self.levels_ else X, y, sample_weight, memo)

    def _rows(self, X: Any) -> Array:
        return super()._rows(codes(X) if category_columns(X) else X)

    def _fit(self, rows: Training) -> None:
        X, y, membership = rows.X, rows.y, rows.membership
        if self.priors is not None and len(self.priors) != rows.n_classes:
            raise ValueError(f"{rows.n_classes} classes need as many priors.")
        totals = np.maximum(membership.sum(axis=1, keepdims=True), np.finfo(float).tiny)
        log_priors = np.log(totals.ravel() if self.priors is None else self.priors)
        self.prior_odds_ = log_priors - log_priors[0]  # all odds are against the first class

        self.low_, self.high_ = X.min(axis=0), X.max(axis=0)
        numeric = (self.low_ < self.high_) & ~np.isin(np.arange(X.shape[1]), list(self.levels_))
        self.two_valued_ = numeric & _has_two_values(X, y, self.low_, self.high_)
        self.gaussian_ = numeric & ~self.two_valued_

        values = X[:, self.gaussian_]
        self.mean_ = membership @ values / totals
        floor = self.var_smoothing * values.var(axis=0).max(initial=0)
        self.variance_ = membership @ (values - self.mean_[y]) ** 2 / totals + floor
        highs = membership @ self._towards_high(X)
        self.high_share_ = (highs + self.alpha) / (totals + 2 * self.alpha)
        self.category_odds_ = {}
        for column, levels in self.levels_.items():
            categories = X[:, column].astype(int)
            counts = np.array([np.bincount(categories, weight, levels) for weight in membership])
            log_shares = np.log((counts + self.alpha) / (totals + levels * self.alpha))
            self.category_odds_[column] = (log_shares - log_shares[0]).T

    def _towards_high(self, X: Array) -> Array:
        """0 at a feature's lower value and 1 at its higher. A row made between counts in part."""
        low, high = self.low_[self.two_valued_], self.high_[self.two_valued_]
        return np.asarray(((X[:, self.two_valued_] - low) / (high - low)).clip(0, 1))

    def _probability(self, X: Array) -> Array:
        squares = (X[:, None, self.gaussian_] - self.mean_) ** 2 / self.variance_
        joint = -(squares.sum(axis=2) + np.log(self.variance_).sum(axis=1)) / 2
        high = self._towards_high(X)
        joint += high @ np.log(self.high_share_).T + (1 - high) @ np.log1p(-self.high_share_).T
        categories = sum(
            odds[X[:, column].astype(int)] for column, odds in self.category_odds_.items()
        )
        return from_log_odds(self.prior_odds_ + joint - joint[:, :1] + categories)


def _has_two_values(X: Array, y: Array, low: Array, high: Array) -> Array:
    """An oversampler makes values between the two, but the largest class still tells."""
    at_low, at_high = low == X, high == X
    found = (at_low | at_high).all(axis=0)
    for in_class in y == np.arange(y.max() + 1)[:, None]:
        if in_class.sum() >= FEWEST_WITNESSES:
            lows, highs = at_low[in_class].sum(axis=0), at_high[in_class].sum(axis=0)
            found |= (lows > 0) & (highs > 0) & (lows + highs == in_class.sum())
    return np.asarray(found)
