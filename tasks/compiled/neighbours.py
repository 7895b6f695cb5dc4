"""The nearest rows by Euclidean distance."""

from typing import NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors

Array = np.ndarray
# scikit-learn is about as fast by matrix products on wide rows, or by a tree on narrow ones.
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


def warm() -> None:
    nearest(np.eye(2), np.eye(2), 1)
