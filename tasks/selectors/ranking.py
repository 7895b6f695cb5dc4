"""What the selectors have in common: how many features to keep, and which."""

import math
import warnings
from numbers import Real
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from skewbench.tasks.methods.memo import Memo, SharesWork
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.parameters import AT_LEAST_ONE


class SupervisedSelector(SharesWork, SelectorMixin, BaseEstimator):
    """Subclasses give `_choose`, which returns the mask of features to keep."""

    _parameter_constraints: dict[str, Any] = {
        "k": [AT_LEAST_ONE, None],
        "fraction": [Interval(Real, 0, 1, closed="right"), None],
        "threshold": [Real, None],
    }
    k: int | None = None
    fraction: float | None = None
    threshold: float | None = None

    def _validate_params(self) -> None:
        super()._validate_params()
        if sum(value is not None for value in (self.k, self.fraction, self.threshold)) > 1:
            raise ValueError("Give only one of k, fraction and threshold.")

    def fit(self, X: Any, y: Any, memo: Memo | None = None) -> Any:
        self._validate_params()
        memo = memo or Memo()
        X, y = validate_data(self, X, y, dtype=np.float64)
        self.support_ = self._choose(X, memo.once("classes", lambda: _class_numbers(y)), memo)
        return self

    def _wanted(self, n_features: int) -> int:
        return min(self.k or math.ceil(round((self.fraction or 0.5) * n_features, 9)), n_features)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return np.asarray(self.support_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _class_numbers(y: np.ndarray) -> np.ndarray:
    check_classification_targets(y)
    return np.unique(y, return_inverse=True)[1]


class RankingSelector(SupervisedSelector):
    """Keeps the top `k`, a `fraction`, or all above a `threshold`; by default the better half."""

    def __init__(
        self,
        k: int | None = None,
        *,
        fraction: float | None = None,
        threshold: float | None = None,
        categorical_features: Any = None,
    ) -> None:
        self.k = k
        self.fraction = fraction
        self.threshold = threshold
        self.categorical_features = categorical_features

    def _choose(self, X: np.ndarray, y: np.ndarray, memo: Memo) -> np.ndarray:
        self.scores_ = self._scores(X, y, memo)
        if self.threshold is None:
            count = self._wanted(X.shape[1])
        else:
            count = (self.scores_ > self.threshold).sum()
        if not count:
            warnings.warn(
                "no feature passed the threshold, so the best one was kept", Adjusted, stacklevel=2
            )
        support = np.zeros(X.shape[1], dtype=bool)
        # Rounding keeps equal scores equal, and then the earlier column wins.
        support[np.argsort(-self.scores_.round(11), kind="stable")[: max(count, 1)]] = True
        return support
