"""Any transformer as a step for the features that are numbers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.methods.numbering import numbered_for
from skewbench.tasks.preprocessing.encoding import category_columns, codes, from_codes


class OnNumbers(TransformerMixin, BaseEstimator):
    """Columns stay where they are if their number does. Otherwise the categories come last.

    `passes_gaps` is for a step that comes before an imputer.
    """

    def __init__(self, transformer: Any, passes_gaps: bool = False) -> None:
        self.transformer = transformer
        self.passes_gaps = passes_gaps

    def fit(self, X: Features, y: Any = None) -> "OnNumbers":
        self.categorical_ = category_columns(X)
        self.numeric_ = np.setdiff1d(np.arange(X.shape[1]), self.categorical_)
        self.width_ = 0
        if len(self.numeric_):
            self.transformer.fit(self._rows(X)[:, self.numeric_], numbered_for(self.transformer, y))
            self.width_ = self._changed(self._rows(X[:2])).shape[1]
        return self

    def _rows(self, X: Features) -> np.ndarray:
        return codes(X) if isinstance(X, pd.DataFrame) else np.array(X, dtype=np.float64)

    def _changed(self, rows: np.ndarray) -> np.ndarray:
        changed = self.transformer.transform(rows[:, self.numeric_])
        changed = np.asarray(
            changed.toarray() if sparse.issparse(changed) else changed, dtype=np.float64
        )
        allowed = np.isfinite(changed) | (np.isnan(changed) & self.passes_gaps)
        if changed.ndim != 2 or len(changed) != len(rows) or not changed.size or not allowed.all():
            raise ValueError(
                "a preprocessing step must give a row of finite numbers for each that it takes"
            )
        return changed

    def transform(self, X: Features) -> Features:
        rows = self._rows(X)
        changed = self._changed(rows) if self.width_ else rows[:, :0]
        if self.width_ == len(self.numeric_):
            rows[:, self.numeric_] = changed
            return from_codes(rows, X) if isinstance(X, pd.DataFrame) else rows
        if not self.categorical_:
            return np.ascontiguousarray(changed)
        categories = X.iloc[:, self.categorical_].reset_index(drop=True)
        return pd.concat([pd.DataFrame(changed), categories], axis=1, ignore_index=True)

    def names_after(self, names: Sequence[str]) -> tuple[str, ...]:
        before = after = [names[column] for column in self.numeric_]
        if self.width_ != len(before):
            prefix = type(self.transformer).__name__.lower()
            after = [f"{prefix}{column}" for column in range(self.width_)]
        with suppress(AttributeError, ValueError):  # most transformers know better
            after = list(map(str, self.transformer.get_feature_names_out(before)))
        if self.width_ != len(self.numeric_):
            return *after, *(names[column] for column in self.categorical_)
        renamed = dict(zip(self.numeric_, after))
        return tuple(renamed.get(column, name) for column, name in enumerate(names))
