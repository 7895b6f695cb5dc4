"""ReliefF over every row, by Manhattan distance on features scaled to their range."""

from collections.abc import Sequence

import numpy as np

from skewbench.tasks.compiled.distance_kernels import BLOCK, as_columns, insert, measure
from skewbench.tasks.compiled.kernels import kernel

Array = np.ndarray


def relief(X: Array, y: Array, n_neighbors: int, categorical: Sequence[int]) -> Array:
    spread = np.ptp(X, axis=0)
    scaled = (X - X.min(axis=0)) / np.where(spread > 0, spread, 1)
    # Half-height indicators put two different categories at distance 1.
    blocks = [
        0.5 * (X[:, j] == np.unique(X[:, j])[:, None]) if j in categorical else scaled[None, :, j]
        for j in range(X.shape[1])
    ]
    source = np.repeat(np.arange(X.shape[1]), [len(block) for block in blocks])
    columns = as_columns(np.vstack(blocks).T)
    shape = len(X), y.max() + 1, n_neighbors
    distances, nearest = np.full(shape, np.inf), np.zeros(shape, np.int64)
    labels = y.astype(np.int64)
    farthest = np.full(shape[1::-1], np.inf)
    _find_neighbours(columns, labels, distances, nearest, farthest, np.empty(BLOCK))

    counts = np.bincount(y)
    is_hit = np.arange(len(counts)) == y[:, None]
    found = np.minimum(counts - is_hit, n_neighbors)
    miss_shares = counts / np.maximum(len(y) - counts[y], 1)[:, None]
    weight = np.where(is_hit, -1, miss_shares) / np.maximum(found, 1)
    scores = np.zeros(len(columns))
    _add_differences(np.ascontiguousarray(columns.T), nearest, found, weight, scores)
    return np.bincount(source, scores[: len(source)]) / len(X)


@kernel
def _find_neighbours(
    columns: Array, y: Array, distances: Array, nearest: Array, farthest: Array, sums: Array
) -> None:
    # Each pair is measured once. A row still meets the others in order, so the earlier wins a tie.
    for block in range(0, len(y), BLOCK):
        end = min(block + BLOCK, len(y))
        for i in range(end - 1):
            start = max(block, i + 1)
            measure(columns, start, end, columns, i, sums, False)
            label_i = y[i]
            labels, limits = y[start:end], farthest[label_i][start:end]
            for j in range(end - start):
                label, other = np.uint64(labels[j]), start + j
                if sums[j] < farthest[label, i]:
                    farthest[label, i] = insert(
                        distances[i, label], nearest[i, label], sums[j], other
                    )
                if sums[j] < limits[j]:
                    limits[j] = insert(
                        distances[other, label_i], nearest[other, label_i], sums[j], i
                    )


@kernel
def _add_differences(
    rows: Array, nearest: Array, found: Array, weight: Array, scores: Array
) -> None:
    for i in range(len(rows)):
        for label in range(nearest.shape[1]):
            for neighbour in range(found[i, label]):
                row, other, share = rows[i], rows[nearest[i, label, neighbour]], weight[i, label]
                for f in range(len(scores)):
                    scores[f] += share * abs(row[f] - other[f])


def warm() -> None:
    relief(np.eye(2), np.arange(2), 1, ())
