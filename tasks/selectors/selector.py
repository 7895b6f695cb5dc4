"""Any selector as a pipeline step that keeps or drops a categorical feature whole."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.methods.memo import Memo, SharesWork, fit_sharing
from skewbench.tasks.methods.numbering import numbered_for
from skewbench.tasks.preprocessing.encoding import OneHot, category_columns, codes


class Selector(SharesWork, TransformerMixin, BaseEstimator):
    def __init__(self, selector: Any, copies_apart: bool = False) -> None:
        self.selector = selector
        self.copies_apart = copies_apart

    def fit(self, X: Features, y: Any, memo: Memo | None = None) -> "Selector":
        self.selector_ = selector = copy.deepcopy(self.selector)
        if hasattr(selector, "copies_apart"):
            selector.copies_apart = self.copies_apart
        source = np.arange(X.shape[1])
        if categorical := category_columns(X):
            if hasattr(selector, "categorical_features"):
                selector.categorical_features, X = categorical, codes(X)
            else:
                encoder = OneHot().fit(X)
                source, X, memo = encoder.source_, encoder.transform(X), None
        fit_sharing(selector, np.asarray(X, dtype=np.float64), numbered_for(selector, y), memo)
        self.kept_ = np.unique(source[selector.get_support()])
        if not len(self.kept_):
            raise ValueError("the selector kept no feature")
        return self

    def names_after(self, names: Sequence[str]) -> tuple[str, ...]:
        return tuple(names[column] for column in self.kept_)

    def transform(self, X: Features) -> Features:
        return X.iloc[:, self.kept_] if isinstance(X, pd.DataFrame) else X.take(self.kept_, axis=1)
