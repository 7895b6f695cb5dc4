"""ReliefF over every row, by Manhattan distance on features scaled to their range."""

from collections.abc import Sequence

import numpy as np

from skewbench.tasks.kernels import kernel, kernel_part

Array = np.ndarray
BLOCK = 512  # rows whose features stay in the cache while all earlier rows pass over them


def relief(X: Array, y: Array, n_neighbors: int, categorical: Sequence[int]) -> Array:
    spread = np.ptp(X, axis=0)
    scaled = (X - X.min(axis=0)) / np.where(spread > 0, spread, 1)
    # Half-height indicators put two different categories at distance 1.
    blocks = [
        0.5 * (X[:, j] == np.unique(X[:, j])[:, None]) if j in categorical else scaled[None, :, j]
        for j in range(X.shape[1])
    ]
    source = np.repeat(np.arange(X.shape[1]), [len(block) for block in blocks])
    columns = np.ascontiguousarray(np.vstack([*blocks, np.zeros((-len(source) % 4, len(X)))]))
    shape = len(X), y.max() + 1, n_neighbors
    distances, nearest = np.full(shape, np.inf), np.zeros(shape, np.int64)
    labels = y.astype(np.int64)
    _find_neighbours(columns, labels, distances, nearest, np.full(shape[1::-1], np.inf), np.empty(BLOCK))

    counts = np.bincount(y)
    own = np.arange(len(counts)) == y[:, None]
    found = np.minimum(counts - own, n_neighbors)
    weight = np.where(own, -1, counts / np.maximum(len(y) - counts[y], 1)[:, None]) / np.maximum(found, 1)
    scores = np.zeros(len(columns))
    _add_differences(np.ascontiguousarray(columns.T), nearest, found, weight, scores)
    return np.bincount(source, scores[: len(source)]) / len(X)


@kernel_part
def _insert(distances: Array, nearest: Array, distance: float, row: int) -> float:
    """Put a row in a sorted list of neighbours, after any at the same distance. Returns the farthest."""
    at = len(distances) - 1
    while at > 0 and distances[at - 1] > distance:
        distances[at], nearest[at] = distances[at - 1], nearest[at - 1]
        at -= 1
    distances[at], nearest[at] = distance, row
    return float(distances[len(distances) - 1])


@kernel
def _find_neighbours(
    columns: Array, y: Array, distances: Array, nearest: Array, farthest: Array, sums: Array
) -> None:
    # Each pair is measured once, and each row still meets the others in order: the earlier wins a tie.
    for block in range(0, len(y), BLOCK):
        end = min(block + BLOCK, len(y))
        for i in range(end - 1):
            start = max(block, i + 1)
            for j in range(end - start):
                sums[j] = 0.0
            for f in range(0, len(columns), 4):
                a, b = columns[f][start:end], columns[f + 1][start:end]
                c, d = columns[f + 2][start:end], columns[f + 3][start:end]
                ai, bi, ci, di = columns[f, i], columns[f + 1, i], columns[f + 2, i], columns[f + 3, i]
                for j in range(end - start):
                    sums[j] = sums[j] + abs(a[j] - ai) + abs(b[j] - bi) + abs(c[j] - ci) + abs(d[j] - di)
            own = y[i]
            labels, limits = y[start:end], farthest[own][start:end]
            for j in range(end - start):
                label, other = np.uint64(labels[j]), start + j
                if sums[j] < farthest[label, i]:
                    farthest[label, i] = _insert(distances[i, label], nearest[i, label], sums[j], other)
                if sums[j] < limits[j]:
                    limits[j] = _insert(distances[other, own], nearest[other, own], sums[j], i)


@kernel
def _add_differences(rows: Array, nearest: Array, found: Array, weight: Array, scores: Array) -> None:
    for i in range(len(rows)):
        for label in range(nearest.shape[1]):
            for neighbour in range(found[i, label]):
                own, other, share = rows[i], rows[nearest[i, label, neighbour]], weight[i, label]
                for f in range(len(scores)):
                    scores[f] += share * abs(own[f] - other[f])


def warm() -> None:
    relief(np.eye(2), np.arange(2), 1, ())
