"""Any cross-project method as a step. It gets the features that are numbers."""

import copy
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from skewbench.storage.datasets.dataset import Features, Role
from skewbench.tasks.methods.numbering import numbered_as, numbered_for
from skewbench.tasks.preprocessing.encoding import category_columns, codes, from_codes, take_rows

Roles = dict[Role, np.ndarray]


class OnSources(BaseEstimator):
    """Tells the method which data set each training row is from, and checks what it returns."""

    def __init__(self, method: Any) -> None:
        self.method = method

    def fit_transfer(
        self, X: Features, y: np.ndarray, roles: Roles, X_tested: Features
    ) -> tuple[Features, np.ndarray, Roles]:
        self.method_ = copy.deepcopy(self.method)
        self.numeric_ = np.setdiff1d(np.arange(X.shape[1]), category_columns(X))
        sources = np.unique(roles.get(Role.RELEASE, np.zeros(len(y))), return_inverse=True)[1]
        numbers, labels = self.method_.fit_transfer(
            self._numbers(X), numbered_for(self.method_, y.copy()), sources, self._numbers(X_tested)
        )
        kept = np.asarray(getattr(self.method_, "sample_indices_", np.arange(len(y))))
        if not len(kept) == len(labels) == len(numbers):
            raise ValueError(
                "a transfer that drops or adds rows must list their positions in `sample_indices_`"
            )
        if len(np.unique(labels)) < 2:
            raise ValueError("by its definition, the method kept rows of one class only here")
        rows = self._with_numbers(take_rows(X, kept), numbers)
        return (
            rows,
            numbered_as(y, labels).astype(y.dtype),
            {role: values[kept] for role, values in roles.items()},
        )

    def transform(self, X: Features) -> Features:
        if not hasattr(self.method_, "transform"):
            return X
        return self._with_numbers(X, self.method_.transform(self._numbers(X)))

    def _numbers(self, X: Features) -> np.ndarray:
        return codes(X).take(self.numeric_, axis=1)

    def _with_numbers(self, X: Features, numbers: Any) -> Features:
        numbers = np.asarray(numbers, dtype=np.float64)
        if numbers.ndim != 2 or len(numbers) != len(X) or not np.isfinite(numbers).all():
            raise ValueError("a transfer must give a row of finite numbers for each that it keeps")
        if numbers.shape[1] != len(self.numeric_):
            raise ValueError("a transfer must keep the number of columns")
        if not isinstance(X, pd.DataFrame):
            return numbers
        rows = codes(X)
        rows[:, self.numeric_] = numbers
        return from_codes(rows, X)
