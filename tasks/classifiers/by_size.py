"""The trivial rankings by module size that Zhou et al. (2018) call ManualDown and ManualUp."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state

from skewbench.tasks.methods.parameters import documented


@documented(
    largest="Whether the largest modules come first, or the smallest.",
    column="The position of the size, or those of its parts.",
)
class BySize(ClassifierMixin, BaseEstimator):
    """Ranks the rows that it is asked about by one column, and flags the first half.

    It learns nothing.
    """

    def __init__(
        self, *, largest: bool = True, column: int | tuple[int, ...] = 0, random_state: Any = None
    ) -> None:
        self.largest = largest
        self.column = column
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> "BySize":
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        parts = pd.DataFrame(X).iloc[:, np.atleast_1d(self.column)].to_numpy(float)
        return np.asarray(parts.sum(axis=1) * (1 if self.largest else -1))

    def predict(self, X: Any) -> np.ndarray:
        # Equal sizes go by lot, since the order of a file often follows its labels.
        lots = check_random_state(self.random_state).random_sample(len(X))
        order = np.lexsort((lots, -self.decision_function(X)))
        flagged = np.isin(np.arange(len(X)), order[: len(X) // 2])
        return np.asarray(self.classes_[flagged.astype(int)])
