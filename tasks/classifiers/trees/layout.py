"""The arrays that the tree kernels work on."""

from typing import Literal, NamedTuple

import numpy as np

from skewbench.tasks.classifiers.trees.ranking import BIN_ABOVE_ROWS

FEW_ROWS = 16  # a node this small is sorted outright
FEATURES_AT_ONCE = 4
ROWS_AT_ONCE = 16  # that walk down a tree together, so that none waits for the memory alone
WHOLE, BOOTSTRAP, GRADIENT, ADAPTIVE = range(4)  # what each tree of an ensemble is fitted to
# True with more than two classes. numba drops branches on None, so two classes never compile them.
Many = Literal[True] | None


class Planting(NamedTuple):
    kind: int
    seed: int
    rate: float = 1.0
    start: float = 0.0  # the log odds that gradient boosting sets out from


class Rules(NamedTuple):
    max_depth: int
    min_samples_split: int
    min_samples_leaf: int
    max_features: int
    random_cuts: bool
    presorted: bool  # keep every feature's rows in order through the splits
    n_classes: int = 2


class Nodes(NamedTuple):
    feature: np.ndarray  # -1 in a leaf
    left: np.ndarray  # the right child is next to it. A leaf names itself
    number: np.ndarray  # the threshold, or a leaf's value
    roots: np.ndarray
    # With more than two classes, a leaf's value is a row of this. Those of pure leaves come first.
    shares: np.ndarray


class Scratch(NamedTuple):
    rows: np.ndarray  # two copies, used by odd and even depths in turn
    orders: np.ndarray  # likewise, per feature. A third copy is the root's
    active: np.ndarray  # the rows that have weight
    weight: np.ndarray
    target: np.ndarray
    curvature: np.ndarray
    residual: np.ndarray
    fitted: np.ndarray
    total: np.ndarray
    goes_left: np.ndarray
    lined: np.ndarray  # a node's weights and residuals, in the order of its rows
    slots: np.ndarray  # their sums, by feature and rank, side by side in a complex number
    slot_weight: np.ndarray  # its two parts
    slot_residual: np.ndarray
    slot_rows: np.ndarray
    bits: np.ndarray
    items: np.ndarray
    keys: np.ndarray
    values: np.ndarray
    features: np.ndarray
    stack: np.ndarray
    random: np.ndarray
    by_class: np.ndarray  # all rows. This and the rest serve more than two classes
    run_class: np.ndarray
    run_end: np.ndarray
    n_runs: np.ndarray
    tallies: np.ndarray  # by run: its share of the node, and its weight left of a cut
    cells: np.ndarray  # the weights of a feature's ranks by run, and their runs
    ordered: np.ndarray
    n_shares: np.ndarray  # the rows of `Nodes.shares` that are in use


def make_nodes(n_rows: int, n_trees: int, rules: Rules) -> Nodes:
    most, width = n_trees * min(2 * n_rows, 2 ** (min(rules.max_depth, 40) + 1)), rules.n_classes
    shares = np.empty((0, 0))
    if width > 2:
        most_mixed = n_trees * (n_rows // 2)  # a mixed leaf has two rows at least
        shares = np.empty((width + most_mixed, width))
        shares[:width] = np.eye(width)
    kinds = np.int32, np.uint32, np.float64
    return Nodes(*(np.empty(most, kind) for kind in kinds), np.empty(n_trees, np.uint32), shares)  # type: ignore[call-arg]


def make_scratch(y: np.ndarray, n_features: int, rules: Rules) -> Scratch:
    n_rows = len(y)
    of_many = n_rows if rules.n_classes > 2 else 0
    slots = np.zeros((FEATURES_AT_ONCE, min(n_rows, BIN_ABOVE_ROWS)), complex)
    return Scratch(
        rows=np.empty((2, n_rows + 1), np.uint32),
        orders=np.empty((3, n_features if rules.presorted else 0, n_rows + 1), np.uint32),
        active=np.empty(n_rows + 1, np.uint32),
        weight=np.empty(n_rows),
        target=np.empty(n_rows),
        curvature=np.ones(n_rows),
        residual=np.empty(n_rows),
        fitted=np.empty(n_rows),
        total=np.empty(n_rows),
        goes_left=np.empty(n_rows, np.uint8),
        lined=np.empty((2, n_rows)),
        slots=slots,
        slot_weight=slots.real,
        slot_residual=slots.imag,
        slot_rows=np.zeros(n_rows, np.uint32),
        bits=np.zeros(n_rows // 64 + 1, np.uint64),
        items=np.empty(n_rows + 1, np.uint32),
        keys=np.empty(FEW_ROWS, np.uint32),
        values=np.empty(n_rows, np.float32),
        features=np.arange(n_features),
        stack=np.empty((n_rows + 1, 4), np.int64),
        random=np.empty(1, np.uint64),
        by_class=np.argsort(y[:of_many], kind="stable").astype(np.uint32),
        run_class=np.empty(rules.n_classes, np.uint32),
        run_end=np.empty(rules.n_classes, np.int64),
        n_runs=np.empty(1, np.int64),
        tallies=np.empty((2, rules.n_classes)),
        cells=np.zeros((3, of_many)),
        ordered=np.empty(of_many, np.uint32),
        n_shares=np.empty(1, np.int64),
    )
