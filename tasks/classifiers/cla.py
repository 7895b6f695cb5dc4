"""Nam and Kim's (2015) CLA, which needs no labels."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin


class CLA(ClassifierMixin, BaseEstimator):
    """Counts each row's features that lie above their median among the rows that it is asked about.

    Rows with one count are a cluster, and the upper half of the clusters is flagged. Categories do
    not count.
    """

    def fit(self, X: Any, y: Any) -> "CLA":
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        numbers = pd.DataFrame(X).select_dtypes("number").to_numpy(float)
        return np.asarray((numbers > np.median(numbers, axis=0)).sum(axis=1), dtype=np.float64)

    def predict(self, X: Any) -> np.ndarray:
        counts = self.decision_function(X)
        return np.asarray(self.classes_[(counts > np.median(np.unique(counts))).astype(int)])
