"""The trivial rankings by module size that effort-aware studies call ManualDown and ManualUp."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from skewbench.tasks.parameters import documented


@documented(
    largest="Whether the largest modules come first, or the smallest.", column="The position of the size."
)
class BySize(ClassifierMixin, BaseEstimator):
    """Ranks by one column, and calls the rows beyond its training median positive."""

    def __init__(self, *, largest: bool = True, column: int = 0) -> None:
        self.largest = largest
        self.column = column

    def _signed_size(self, X: Any) -> np.ndarray:
        size = X.iloc[:, self.column] if isinstance(X, pd.DataFrame) else np.asarray(X)[:, self.column]
        return np.asarray(size, dtype=np.float64) * (1 if self.largest else -1)

    def fit(self, X: Any, y: Any) -> "BySize":
        self.classes_ = np.unique(y)
        self.median_ = np.median(self._signed_size(X))
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        return np.asarray(self._signed_size(X) - self.median_)

    def predict(self, X: Any) -> np.ndarray:
        return np.asarray(self.classes_[(self.decision_function(X) > 0).astype(int)])
