"""Compiled searches for the nearest rows. The earlier wins a tie, on every processor."""

import numpy as np

from skewbench.tasks.compiled.kernels import kernel, kernel_part

Array = np.ndarray
BLOCK = 512  # rows whose features stay in the cache while all queries pass over them


def as_columns(X: Array) -> Array:
    """One feature per row, and zeros up to a multiple of four."""
    columns = np.zeros((-(-X.shape[1] // 4) * 4, len(X)))
    columns[: X.shape[1]] = X.T
    return columns


@kernel_part
def insert(distances: Array, nearest: Array, distance: float, row: int) -> float:
    """Put a row in a sorted list of neighbours, after any as near. Returns the largest distance."""
    at = len(distances) - 1
    while at > 0 and distances[at - 1] > distance:
        distances[at], nearest[at] = distances[at - 1], nearest[at - 1]
        at -= 1
    distances[at], nearest[at] = distance, row
    return float(distances[len(distances) - 1])


@kernel_part
def _size(gap: float, squared: bool) -> float:
    return gap * gap if squared else abs(gap)


@kernel_part
def measure(
    columns: Array, start: int, end: int, queries: Array, i: int, sums: Array, squared: bool
) -> None:
    """Set `sums` to the distances of some rows from query `i`: squared Euclidean, or Manhattan."""
    for j in range(end - start):
        sums[j] = 0.0
    for f in range(0, len(columns), 4):
        a, b = columns[f][start:end], columns[f + 1][start:end]
        c, d = columns[f + 2][start:end], columns[f + 3][start:end]
        ai, bi, ci, di = queries[f, i], queries[f + 1, i], queries[f + 2, i], queries[f + 3, i]
        for j in range(end - start):
            two = sums[j] + _size(a[j] - ai, squared) + _size(b[j] - bi, squared)
            sums[j] = two + _size(c[j] - ci, squared) + _size(d[j] - di, squared)


@kernel
def search(columns: Array, queries: Array, distances: Array, nearest: Array, sums: Array) -> None:
    for start in range(0, columns.shape[1], BLOCK):
        end = min(start + BLOCK, columns.shape[1])
        for i in range(len(distances)):
            measure(columns, start, end, queries, i, sums, True)
            farthest = distances[i, distances.shape[1] - 1]
            for j in range(end - start):
                if sums[j] < farthest:
                    farthest = insert(distances[i], nearest[i], sums[j], start + j)
