"""Missing values and categories, learnt from training rows alone.

Between steps, features are an array, or a DataFrame while some of them are categories.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.storage.datasets.dataset import Features


def category_columns(X: Features) -> list[int]:
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else ()
    return [i for i, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]


def codes(X: pd.DataFrame) -> np.ndarray:
    columns = [column.cat.codes if column.dtype == "category" else column for _, column in X.items()]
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


class Impute(TransformerMixin, BaseEstimator):
    """Picks the features, and fills gaps with the training median or the commonest training category.

    A category that training never saw counts as a gap.
    """

    def __init__(self, features: Sequence[str], categorical: Sequence[str] = ()) -> None:
        self.features = features
        self.categorical = categorical

    def _columns(self, X: Features) -> tuple[np.ndarray, dict[str, pd.Series]]:
        if not isinstance(X, pd.DataFrame):
            if not self.categorical:
                return np.array(X, dtype=np.float64), {}
            X = pd.DataFrame(X, columns=list(self.features))
        numeric = [name for name in self.features if name not in self.categorical]
        return X[numeric].to_numpy(np.float64, copy=True, na_value=np.nan), {
            name: X[name] for name in self.categorical
        }

    def fit(self, X: Features, y: Any = None) -> "Impute":
        numbers, words = self._columns(X)
        numbers[:, np.isnan(numbers).all(axis=0)] = 0
        self.medians_ = np.nanmedian(numbers, axis=0)
        self.categories_ = {}
        for name, column in words.items():
            counts = column.value_counts(sort=False)
            seen = sorted((str(level), count) for level, count in counts.items() if count) or [("", 0)]
            self.categories_[name] = (
                [level for level, _ in seen],
                int(np.argmax([count for _, count in seen])),
            )
        return self

    def transform(self, X: Features) -> Features:
        numbers, words = self._columns(X)
        numbers = np.where(np.isnan(numbers), self.medians_, numbers)
        if not words:
            return numbers
        columns = dict(zip((name for name in self.features if name not in words), numbers.T))
        for name, (levels, commonest) in self.categories_.items():
            position = {level.casefold(): i for i, level in enumerate(levels)} | {
                level: i for i, level in enumerate(levels)
            }
            given, spellings = pd.factorize(words[name])
            texts = (str(value).strip() for value in spellings)
            found = [position.get(text, position.get(text.casefold(), commonest)) for text in texts]
            columns[name] = pd.Categorical.from_codes(np.array([*found, commonest])[given], levels)
        return pd.DataFrame({name: columns[name] for name in self.features})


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
        spread = codes(X)[:, self.source_]
        return np.ascontiguousarray(np.where(self.level_ < 0, spread, spread == self.level_))

    def inverse_transform(self, rows: np.ndarray) -> pd.DataFrame:
        """A row between categories takes the one with the largest indicator."""
        assert self.like_ is not None
        blocks = [rows[:, self.source_ == i] for i in range(self.like_.shape[1])]
        categorical = category_columns(self.like_)
        columns = [
            block.argmax(axis=1) if i in categorical else block[:, 0] for i, block in enumerate(blocks)
        ]
        return from_codes(np.column_stack(columns).astype(np.float64), self.like_)


class OnNumbers(TransformerMixin, BaseEstimator):
    """Applies a transformer, column for column, to the features that are numbers."""

    def __init__(self, transformer: Any) -> None:
        self.transformer = transformer

    def fit(self, X: Features, y: Any = None) -> "OnNumbers":
        self.numeric_ = np.setdiff1d(np.arange(X.shape[1]), category_columns(X))
        if len(self.numeric_):
            self.transformer.fit(self._rows(X)[:, self.numeric_], y)
        return self

    def _rows(self, X: Features) -> np.ndarray:
        return codes(X) if isinstance(X, pd.DataFrame) else np.array(X, dtype=np.float64)

    def transform(self, X: Features) -> Features:
        rows = self._rows(X)
        if len(self.numeric_):
            changed = np.asarray(self.transformer.transform(rows[:, self.numeric_]))
            if changed.shape[1] != len(self.numeric_) or not np.isfinite(changed).all():
                raise ValueError("a preprocessing step must give one finite column for each that it takes")
            rows[:, self.numeric_] = changed
        return from_codes(rows, X) if isinstance(X, pd.DataFrame) else rows
