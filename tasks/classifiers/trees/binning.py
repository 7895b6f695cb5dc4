"""A large training set with each feature cut into bins."""

from typing import NamedTuple

import numpy as np

from skewbench.tasks.classifiers.trees.ranking import BIN_BITS, BINS, Ranked, columns_of
from skewbench.tasks.compiled.kernels import kernel

Array = np.ndarray
SAMPLE_ROWS = 2**15  # of each class, to place the bins


class Binned(NamedTuple):
    ranked: Ranked  # its values are the bins' numbers
    edges: Array  # by feature, the largest value that each bin takes

    def in_values(self, features: Array, cuts: Array) -> Array:
        return np.asarray(self.edges[features, cuts.astype(int)])


def binned(X: Array, y: Array) -> Binned:
    classes = [np.flatnonzero(y == label) for label in np.unique(y)]
    samples = [
        np.sort(columns_of(X[rows[:: -(-len(rows) // SAMPLE_ROWS)]]).columns) for rows in classes
    ]
    edges, counts = np.full((X.shape[1], BINS), np.inf), np.empty(X.shape[1], np.int64)
    for feature, found in enumerate(map(_edges, zip(*samples))):
        edges[feature, : len(found)], counts[feature] = found, len(found) + 1
    ranks = np.empty(X.shape, np.uint16)
    _find_bins(np.ascontiguousarray(X), edges, ranks)
    numbers = np.tile(np.arange(BINS, dtype=np.float32), (X.shape[1], 1))
    return Binned(Ranked(ranks=ranks, distinct=numbers, n_distinct=counts), edges)


def _edges(by_class: tuple[Array, ...]) -> Array:
    """Each class sets its share of the edges, or a rare class's tail would fall in one bin."""
    values = np.unique(np.concatenate(by_class)).astype(np.float64)
    below = np.arange(len(values) - 1)
    if len(values) > BINS:
        shares = np.linspace(0, 1, (BINS - 1) // len(by_class) + 2)[1:-1]
        chosen = [sample[(shares * len(sample)).astype(int)] for sample in by_class]
        quantiles = np.concatenate(chosen)
        below = np.unique(values.searchsorted(quantiles).clip(max=len(values) - 2))
    return np.asarray(values[below] / 2 + values[below + 1] / 2)


@kernel
def _find_bins(X: Array, edges: Array, bins: Array) -> None:
    """A binary search with no branch. The last of each feature's `edges` is infinite."""
    for row in range(len(X)):
        for feature in range(X.shape[1]):
            value, below = np.float32(X[row, feature]), 0
            for level in range(BIN_BITS - 1, -1, -1):
                below += (edges[feature, np.uint64(below + (1 << level) - 1)] < value) << level
            bins[row, feature] = below
