"""The arrays that the tree kernels work on."""

from typing import NamedTuple

import numpy as np

FEW_ROWS = 16  # a node this small is sorted outright
WHOLE, BOOTSTRAP, GRADIENT, ADAPTIVE = range(4)  # what each tree of an ensemble is fitted to


class Ranked(NamedTuple):
    """A training set, one feature per row of each array. All trees of a task share it."""

    columns: np.ndarray  # float32, as scikit-learn compares them
    order: np.ndarray  # rows by ascending value
    ranks: np.ndarray  # each row's rank among the distinct values
    distinct: np.ndarray  # the value of each rank
    n_distinct: np.ndarray


class Rules(NamedTuple):
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    random_cuts: bool
    presorted: bool  # keep every feature's rows in order through the splits


class Nodes(NamedTuple):
    feature: np.ndarray  # -1 in a leaf
    left: np.ndarray  # the right child is next to it
    number: np.ndarray  # the threshold, or a leaf's value
    roots: np.ndarray


class Scratch(NamedTuple):
    rows: np.ndarray  # two copies, used by odd and even depths in turn
    orders: np.ndarray  # likewise, per feature
    weight: np.ndarray
    target: np.ndarray
    curvature: np.ndarray
    residual: np.ndarray
    fitted: np.ndarray
    total: np.ndarray
    goes_left: np.ndarray
    slot_weight: np.ndarray
    slot_residual: np.ndarray
    slot_rows: np.ndarray
    bits: np.ndarray
    items: np.ndarray
    keys: np.ndarray
    values: np.ndarray
    features: np.ndarray
    stack: np.ndarray
    random: np.ndarray


def rank(X: np.ndarray) -> Ranked:
    columns = np.array(X.T, dtype=np.float32, order="C")
    # Ties go by row, so that sums run in one order on every processor.
    bits = (columns + np.float32(0)).view(np.int32).astype(np.int64)
    keys = np.sort(np.where(bits < 0, -(bits & 0x7FFFFFFF), bits) << 32 | np.arange(len(X)))
    order = (keys & 0xFFFFFFFF).astype(np.uint32)
    ordered_ranks = np.zeros(columns.shape, np.uint32)
    np.cumsum(np.diff(keys >> 32) > 0, axis=1, out=ordered_ranks[:, 1:])
    ranks, distinct = np.empty_like(ordered_ranks), np.empty_like(columns)
    offsets = np.arange(len(columns))[:, None] * len(X)
    ranks.ravel()[order + offsets] = ordered_ranks
    distinct.ravel()[ranks + offsets] = columns
    return Ranked(columns, order, ranks, distinct, ordered_ranks[:, -1].astype(np.int64) + 1)


def make_nodes(n_rows: int, n_trees: int, max_depth: int) -> Nodes:
    most = n_trees * min(2 * n_rows, 2 ** (min(max_depth, 40) + 1))
    return Nodes(
        np.empty(most, np.int32), np.empty(most, np.uint32), np.empty(most), np.empty(n_trees, np.uint32)
    )


def make_scratch(n_features: int, n_rows: int, rules: Rules, seed: int) -> Scratch:
    return Scratch(
        rows=np.empty((2, n_rows + 1), np.uint32),
        orders=np.empty((2, n_features if rules.presorted else 0, n_rows), np.uint32),
        weight=np.empty(n_rows),
        target=np.empty(n_rows),
        curvature=np.ones(n_rows),
        residual=np.empty(n_rows),
        fitted=np.empty(n_rows),
        total=np.empty(n_rows),
        goes_left=np.empty(n_rows, np.uint8),
        slot_weight=np.zeros(n_rows),
        slot_residual=np.zeros(n_rows),
        slot_rows=np.zeros(n_rows, np.uint32),
        bits=np.zeros(n_rows // 64 + 1, np.uint64),
        items=np.empty(n_rows + 1, np.uint32),
        keys=np.empty(FEW_ROWS, np.uint32),
        values=np.empty(n_rows, np.float32),
        features=np.arange(n_features),
        stack=np.empty((n_rows + 1, 4), np.int64),
        random=np.array([seed], np.uint64),
    )
