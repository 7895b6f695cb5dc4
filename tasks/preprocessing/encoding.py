"""Categories as codes and as indicators.

Between steps, features are an array, or a DataFrame while some of them are categories.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.storage.datasets.dataset import Features


def category_columns(X: Features) -> list[int]:
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return [i for i, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def codes(X: Features) -> np.ndarray:
    if not isinstance(X, pd.DataFrame):
        return np.asarray(X)
    columns = [
        column.cat.codes if column.dtype == "category" else column for _, column in X.items()
    ]
    return np.column_stack(columns).astype(np.float64)


def from_codes(rows: np.ndarray, like: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: pd.Categorical.from_codes(values.astype(int), dtype=dtype)
            if dtype == "category"
            else values
            for (name, dtype), values in zip(like.dtypes.items(), rows.T)
        }
    )


def take_rows(X: Features, rows: np.ndarray) -> Features:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


class OneHot(TransformerMixin, BaseEstimator):
    """Replaces each categorical column, where it stands, with one indicator per category."""

    def fit(self, X: Features, y: Any = None) -> "OneHot":
        self.like_ = X.iloc[:0] if category_columns(X) else None
        if self.like_ is not None:
            levels = [len(dtype.categories) if dtype == "category" else 0 for dtype in X.dtypes]
            self.source_ = np.repeat(np.arange(len(levels)), np.maximum(levels, 1))
            self.level_ = np.concatenate([np.arange(count) if count else [-1] for count in levels])
        return self

    def transform(self, X: Features) -> np.ndarray:
        if self.like_ is None:
            return np.asarray(X, dtype=np.float64)
        spread = codes(X).take(self.source_, axis=1)
        return np.equal(spread, self.level_, out=spread, where=self.level_ >= 0)

    def inverse_transform(self, rows: np.ndarray) -> pd.DataFrame:
        """A row between categories takes the one with the largest indicator."""
        assert self.like_ is not None
        blocks = [rows[:, self.source_ == i] for i in range(self.like_.shape[1])]
        categorical = category_columns(self.like_)
        columns = [
            block.argmax(axis=1) if i in categorical else block[:, 0]
            for i, block in enumerate(blocks)
        ]
        return from_codes(np.column_stack(columns).astype(np.float64), self.like_)
