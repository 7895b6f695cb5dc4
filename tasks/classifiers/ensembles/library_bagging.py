"""imbalanced-learn's balanced bagging, for minorities so small that a bag may miss them."""

import warnings
from typing import Any

import numpy as np
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.under_sampling import RandomUnderSampler

from skewbench.tasks.methods.method import Adjusted

NO_MINORITY = "a bag drew no minority row, so its tree votes for the majority"


class _BagSampler(RandomUnderSampler):
    def fit_resample(self, X: Any, y: Any, **keys: Any) -> Any:
        if len(np.unique(y)) > 1:
            return super().fit_resample(X, y, **keys)
        warnings.warn(NO_MINORITY, Adjusted, stacklevel=2)
        return X, y


class BalancedBagging(BalancedBaggingClassifier):
    __doc__ = BalancedBaggingClassifier.__doc__

    def fit(self, X: Any, y: Any) -> Any:
        chosen: Any = self.sampler  # type: ignore[has-type]
        self.sampler = chosen or _BagSampler(replacement=self.replacement)
        try:
            return super().fit(X, y)
        finally:
            self.sampler = chosen
