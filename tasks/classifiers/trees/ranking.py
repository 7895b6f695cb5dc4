"""A training set in the form that the grower reads. All trees on those rows share it."""

from typing import NamedTuple

import numpy as np

Array = np.ndarray
BIN_ABOVE_ROWS = 20_000  # it also keeps every rank within 16 bits
BIN_BITS = 8
BINS = 2**BIN_BITS


class Ranked(NamedTuple):
    """Each way of finding cuts reads only some of these, and the others may be empty."""

    # By feature, in float32 as scikit-learn compares them.
    columns: Array = np.empty((0, 0), np.float32)
    order: Array = np.empty((0, 0), np.uint32)  # by feature, the rows by ascending value
    ranks: Array = np.empty((0, 0), np.uint16)  # by row, so that one fetch serves all features
    distinct: Array = np.empty((0, 0), np.float32)  # by feature, the value of each rank
    n_distinct: Array = np.empty(0, np.int64)


def columns_of(X: Array) -> Ranked:
    return Ranked(np.array(X.T, dtype=np.float32, order="C"))


def rank(X: Array) -> Ranked:
    columns = columns_of(X).columns
    # Ties go by row, so that sums run in one order on every processor.
    bits = (columns + np.float32(0)).view(np.int32)
    keys = ((bits & 0x7FFFFFFF) * np.sign(bits)).astype(np.int64) << 32 | np.arange(len(X))
    keys.sort()
    order = keys.astype(np.uint32)
    if len(X) > BIN_ABOVE_ROWS:
        return Ranked(columns, order)
    keys >>= 32
    ordered_ranks = np.zeros(columns.shape, np.uint16)
    np.cumsum(keys[:, 1:] != keys[:, :-1], axis=1, dtype=np.uint16, out=ordered_ranks[:, 1:])
    ranks, distinct = np.empty_like(ordered_ranks), np.empty_like(columns)
    offsets = np.arange(len(columns))[:, None] * len(X)
    ranks.ravel()[order + offsets] = ordered_ranks
    distinct.ravel()[ranks + offsets] = columns
    n_distinct = ordered_ranks[:, -1].astype(np.int64) + 1
    return Ranked(columns, order, ranks.T.copy(), distinct, n_distinct)
