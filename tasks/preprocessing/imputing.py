"""Gaps and unseen categories, by what the training rows hold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.storage.datasets.dataset import Features

MISSING = "(missing)"


class _Levels(NamedTuple):
    names: list[str]
    for_unseen: int
    for_gaps: int


class Impute(TransformerMixin, BaseEstimator):
    """Picks the features, and fills a gap with the training rows' median or commonest category.

    With `visible` gaps, a number that has any in training gets an indicator column, after the
    features, and a category gets one more level. Without `fill_numbers`, numbers are left to a
    later step. With a `reader`, a DataFrame may be as raw as the data set's file was. `among` are
    the input's columns, where the features are only some of them.
    """

    def __init__(
        self,
        features: Sequence[str],
        categorical: Sequence[str] = (),
        visible: bool = True,
        fill_numbers: bool = True,
        reader: Any = None,
        among: Sequence[str] = (),
    ) -> None:
        self.features = features
        self.categorical = categorical
        self.visible = visible
        self.fill_numbers = fill_numbers
        self.reader = reader
        self.among = among

    def _numeric(self) -> list[str]:
        return [name for name in self.features if name not in self.categorical]

    def _columns(self, X: Features) -> tuple[np.ndarray, dict[str, pd.Series]]:
        if not isinstance(X, pd.DataFrame):
            if not self.categorical and not self.among:
                return np.array(X, dtype=np.float64), {}
            X = pd.DataFrame(X, columns=list(self.among or self.features))
        if self.reader:
            X = self.reader.features_of(X)
        numbers = X[self._numeric()].to_numpy(np.float64, copy=True, na_value=np.nan)
        return numbers, {name: X[name] for name in self.categorical}

    def fit(self, X: Features, y: Any = None) -> "Impute":
        numbers, words = self._columns(X)
        self.feature_names_in_ = np.array(self.among or self.features, object)
        self.n_features_in_ = len(self.feature_names_in_)
        gaps = np.isnan(numbers)
        numbers[:, gaps.all(axis=0)] = 0
        self.medians_ = np.nanmedian(numbers, axis=0)
        self.marked_ = np.flatnonzero(
            gaps.any(axis=0) & ~gaps.all(axis=0) & self.visible & self.fill_numbers
        )
        self.categories_ = {name: self._levels(column) for name, column in words.items()}
        return self

    def _levels(self, column: pd.Series) -> _Levels:
        counts = column.value_counts(sort=False)
        seen = sorted((str(level), count) for level, count in counts.items() if count) or [("", 0)]
        names = [level for level, _ in seen]
        commonest = int(np.argmax([count for _, count in seen]))
        if not (self.visible and column.isna().any()):
            return _Levels(names, commonest, commonest)
        if MISSING not in names:
            names.append(MISSING)
        return _Levels(names, commonest, names.index(MISSING))

    def _indicator_names(self) -> list[str]:
        numeric, taken = self._numeric(), set(self.features)
        names = [f"{numeric[column]} {MISSING}" for column in self.marked_]
        return [f"{name} 2" if name in taken else name for name in names]

    def names_after(self, names: Sequence[str]) -> tuple[str, ...]:
        return *self.features, *self._indicator_names()

    def transform(self, X: Features) -> Features:
        numbers, words = self._columns(X)
        if self.fill_numbers:
            gaps = np.isnan(numbers)
            numbers = np.hstack([np.where(gaps, self.medians_, numbers), gaps[:, self.marked_]])
        if not words:
            return numbers
        columns = dict(zip([*self._numeric(), *self._indicator_names()], numbers.T))
        columns |= {name: _coded(words[name], levels) for name, levels in self.categories_.items()}
        return pd.DataFrame({name: columns[name] for name in self.names_after(self.features)})


def _coded(column: pd.Series, levels: _Levels) -> pd.Categorical:
    exact = {level: i for i, level in enumerate(levels.names)}
    spelt_as, spellings = pd.factorize(column)
    found = [exact.get(str(value), levels.for_unseen) for value in spellings]
    return pd.Categorical.from_codes(np.array([*found, levels.for_gaps])[spelt_as], levels.names)
