"""A test set under many resamplings at once: what the metrics' weighted forms are built from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Array = np.ndarray
# From how often each row is drawn (rows × resamplings) to the metric (pipelines × resamplings).
Weighted = Callable[[Array], Array]


@dataclass(frozen=True)
class TestSet:
    """Rows that every pipeline was tested on."""

    repeat: int
    units: Array  # rows with one number are drawn together
    label: Array
    size: Array
    score: Array  # pipelines × rows, and × classes where there are more than two
    predicted: Array

    def joined(self, *others: "TestSet") -> "TestSet":
        names = ("units", "label", "size", "score", "predicted")
        columns = (np.hstack([getattr(test, name) for test in (self, *others)]) for name in names)
        return TestSet(self.repeat, *columns)


def sums_by_bin(bins: Array, n_bins: int, values: Array | np.float32) -> Weighted:
    """Sums of the drawn `values` by pipeline and bin. `bins` is pipelines × rows."""
    from scipy import sparse

    pipelines, rows = bins.shape
    slots = (bins + n_bins * np.arange(pipelines)[:, None]).ravel()
    sources = np.tile(np.arange(rows), pipelines)
    entries = np.broadcast_to(values, bins.shape).ravel()
    matrix = sparse.csr_array((entries, (slots, sources)), (pipelines * n_bins, rows))
    return lambda draws: (matrix @ draws).reshape(pipelines, n_bins, -1)


class Ranking:
    """Each pipeline's positives by falling score, and where the negatives stand among them."""

    def __init__(self, test: TestSet) -> None:
        self.positives = np.flatnonzero(test.label == 1)
        self.negatives = np.flatnonzero(test.label == 0)
        self.order = self.positives[np.argsort(-test.score[:, self.positives], axis=1)]
        self.keys = -np.take_along_axis(test.score, self.order, axis=1)
        self.slots = len(self.positives) + 1
        keys_of_negatives = -test.score[:, self.negatives]
        self.above = self.positions(keys_of_negatives, "left")
        self.level_or_above = self.positions(keys_of_negatives, "right")

    def positions(self, keys: Array, side: str) -> Array:
        pipelines = zip(self.keys, keys)
        return np.array([ranked.searchsorted(asked, side) for ranked, asked in pipelines])

    def found(self, draws: Array) -> Array:
        """The drawn positives among the first 0, 1, 2 and so on."""
        found = np.zeros((len(self.order), self.slots, draws.shape[1]), np.float32)
        # Several times as fast as `cumsum` along this axis.
        for slot, rows in enumerate(self.order.T):
            np.add(found[:, slot], draws[rows], out=found[:, slot + 1])
        return found
