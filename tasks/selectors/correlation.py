"""Selectors that drop what the other features tell already. They do not look at the labels."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.utils._param_validation import Interval

from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.parameters import documented
from skewbench.tasks.selectors.contingency import as_columns
from skewbench.tasks.selectors.ranking import SupervisedSelector

Array = np.ndarray
UNEXPLAINED = 1e-7  # a feature with less of its variance left is a sum of others
MAX_VIF = "Features go until each variance inflation factor is under this."


@documented(max_vif=MAX_VIF)
class VIF(SupervisedSelector):
    """Drops constant features, and then in turn that with the largest variance inflation factor."""

    _parameter_constraints = {
        "max_vif": [Interval(Real, 1, None, closed="neither")],
        "max_correlation": [Interval(Real, 0, 1, closed="right")],
    }

    def __init__(self, *, max_vif: float = 5.0, categorical_features: Any = None) -> None:
        self.max_vif = max_vif
        self.categorical_features = categorical_features

    def _choose(self, X: Array, y: Array, memo: Memo) -> Array:
        support = np.ptp(X, axis=0) > 0
        categorical = as_columns(self.categorical_features)
        judged = np.setdiff1d(np.flatnonzero(support), categorical).astype(int)
        if len(judged) > 1:
            support[np.delete(judged, self._kept(X[:, judged]))] = False
        support[0] |= not support.any()
        return np.asarray(support)

    def _kept(self, X: Array) -> Array:
        correlations = np.atleast_2d(np.corrcoef(X - X[0], rowvar=False))
        kept = _independent(correlations)
        inverse = np.linalg.inv(correlations[np.ix_(kept, kept)])
        # The inverse's diagonal holds the factors. A dropped feature costs one outer product.
        while (factors := inverse.diagonal().astype(np.float32)).max() >= self.max_vif:
            worst = factors.argmax()
            inverse = inverse - np.outer(inverse[worst], inverse[worst]) / inverse[worst, worst]
            inverse = np.delete(np.delete(inverse, worst, 0), worst, 1)
            kept = np.delete(kept, worst)
        return kept


def _independent(correlations: Array) -> Array:
    """The features that are no exact sum of earlier ones. The others' factors are infinite."""
    factor, kept = np.zeros(correlations.shape), list[int]()
    for feature in range(len(correlations)):
        earlier = factor[: len(kept)]
        if (left := 1 - earlier[:, feature] @ earlier[:, feature]) > UNEXPLAINED:
            residual = correlations[feature] - earlier[:, feature] @ earlier
            factor[len(kept)] = residual / np.sqrt(left)
            kept.append(feature)
    return np.array(kept)


@documented(
    max_correlation="Of each pair with this absolute Spearman correlation, one goes.",
    max_vif=MAX_VIF,
)
class AutoSpearman(VIF):
    """Jiarpakdee, Tantithamthavorn and Treude (2018): correlated pairs, then inflation factors."""

    def __init__(
        self,
        *,
        max_correlation: float = 0.7,
        max_vif: float = 5.0,
        categorical_features: Any = None,
    ) -> None:
        super().__init__(max_vif=max_vif, categorical_features=categorical_features)
        self.max_correlation = max_correlation

    def _kept(self, X: Array) -> Array:
        strengths = np.abs(np.corrcoef(rankdata(X, axis=0), rowvar=False)).round(12)
        # A pair's own correlation is in both totals, so they compare as the means over others do.
        totals, whole = strengths.sum(axis=1).round(9), np.ones(X.shape[1], bool)
        pairs = np.argwhere(np.triu(strengths >= self.max_correlation, 1))
        for earlier, later in pairs[np.argsort(-strengths[tuple(pairs.T)], kind="stable")].tolist():
            if whole[earlier] and whole[later]:
                whole[earlier if totals[later] <= totals[earlier] else later] = False
        return np.flatnonzero(whole)[super()._kept(X[:, whole])]
