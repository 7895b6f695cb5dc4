"""The nearest rows by Euclidean distance, searched once for every method and every k that asks."""

import copy
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.neighbors import NearestNeighbors

from skewbench.tasks.methods.memo import Memo, contents_of

Array = np.ndarray
USUAL_MOST = 11  # a row itself and ten others: what any sampler asks for by default
# scikit-learn is about as fast where it can use matrix products on wide rows, or a tree on narrow ones.
LARGE_PAIRS, NARROW, WIDE = 10**7, 6, 40


class Neighbours(NamedTuple):
    """For each query, the nearest first. Any smaller search is the start of it."""

    distances: Array
    rows: Array

    def first(self, k: int) -> "Neighbours":
        return Neighbours(self.distances[:, :k], self.rows[:, :k])


def nearest(X: Array, queries: Array, k: int) -> Neighbours:
    from skewbench.tasks.compiled.distance_kernels import BLOCK, as_columns, search

    if k > len(X):
        raise ValueError(f"{k} neighbours were asked for, but there are only {len(X)} rows")
    if len(X) * len(queries) > LARGE_PAIRS and not NARROW < X.shape[1] < WIDE:
        return Neighbours(*NearestNeighbors(n_neighbors=k).fit(X).kneighbors(queries))
    squares, rows = np.full((len(queries), k), np.inf), np.zeros((len(queries), k), np.int64)
    search(as_columns(X), as_columns(queries), squares, rows, np.empty(BLOCK))
    return Neighbours(np.sqrt(squares), rows)


class SharedSearch(NearestNeighbors):
    """What imbalanced-learn's samplers take in place of a number of neighbours."""

    memo: Memo

    @classmethod
    def of(cls, n_neighbors: int, memo: Memo) -> Self:
        search = cls(n_neighbors=n_neighbors)
        search.memo = memo
        return search

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def fit(self, X: Array, y: Any = None) -> Self:
        self.rows_ = X
        return self

    def kneighbors(
        self, X: Array, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        k = n_neighbors or self.n_neighbors
        most = max(k, min(USUAL_MOST, len(self.rows_)))
        key = ("nearest", most, *contents_of(self.rows_, X))
        found = self.memo.once(key, lambda: nearest(self.rows_, X, most)).first(k)
        return found if return_distance else found.rows


def warm() -> None:
    nearest(np.eye(2), np.eye(2), 1)
