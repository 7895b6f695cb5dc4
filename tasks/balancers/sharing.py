"""Work that samplers would repeat: searches for neighbours, and SVM-SMOTE's fit for each class."""

import copy
from typing import Any, Self

import numpy as np
from imblearn.over_sampling import SMOTEN, SMOTENC, SVMSMOTE
from imblearn.under_sampling import NearMiss
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from skewbench.tasks.compiled import neighbours
from skewbench.tasks.methods.memo import Memo, contents_of

Array = np.ndarray
USUAL_MOST = 11  # a row itself and ten others: what any sampler asks for by default


def sharing_work(sampler: Any, memo: Memo, *, compiled: bool) -> Any:
    """The sampler with parts that keep their work in the memo. Only a compiled search is shared."""
    parts: dict[str, _CarriesMemo] = {}
    if isinstance(sampler, SVMSMOTE) and sampler.svm_estimator is None:
        parts["svm_estimator"] = _SharedSVC()
    if compiled and not isinstance(sampler, SMOTENC | SMOTEN):  # these measure in their own ways
        itself = 0 if isinstance(sampler, NearMiss) else 1
        for name in ("k_neighbors", "m_neighbors", "n_neighbors"):
            if isinstance(count := getattr(sampler, name, None), int):
                parts[name] = SharedSearch(n_neighbors=count + itself)
    if not parts:
        return sampler
    sampler = copy.copy(sampler)
    for name, part in parts.items():
        setattr(sampler, name, part.with_memo(memo))
    return sampler


class _CarriesMemo:
    """A sampler clones its parts, and a usual clone would lose the memo."""

    memo: Memo

    def with_memo(self, memo: Memo) -> Self:
        self.memo = memo
        return self

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)


class SharedSearch(_CarriesMemo, NearestNeighbors):
    """What imbalanced-learn's samplers take in place of a number of neighbours."""

    def fit(self, X: Array, y: Any = None) -> Self:
        self.rows_ = X
        return self

    def kneighbors(
        self, X: Array, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        k = n_neighbors or self.n_neighbors
        most = max(k, min(USUAL_MOST, len(self.rows_)))
        key = ("nearest", most, *contents_of(self.rows_, X))
        found = self.memo.once(key, lambda: neighbours.nearest(self.rows_, X, most)).first(k)
        return found if return_distance else found.rows


class _SharedSVC(_CarriesMemo, SVC):
    def fit(self, X: Array, y: Array) -> Self:
        key = ("support", *contents_of(X, y))
        self.support_ = self.memo.once(key, lambda: SVC().fit(X, y).support_)
        return self
