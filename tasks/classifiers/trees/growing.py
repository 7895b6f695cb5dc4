"""Python's side of the grower: any number of fits on one training set, each with its weights."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from skewbench.tasks.classifiers.trees import layout, ranking
from skewbench.tasks.methods.memo import Memo

Array = np.ndarray
EQUAL_CHANCES = np.empty(0)
# Room for the largest trees that could grow. It is touched only as they do.
MOST_SPARE_NODES = 2**24


class Grown(NamedTuple):
    """Some trees, in the order in which they grew."""

    parts: tuple[layout.Nodes, ...]
    votes: Array  # of each tree

    def leaf_sums(self, X: Array) -> Array:
        from skewbench.tasks.classifiers.trees.loops import add_leaves

        rows, width = np.require(X, np.float32, ["C", "W"]), self.parts[0].shares.shape[1]
        sums = np.zeros((len(X), width) if width else len(X))
        reached = np.empty(layout.ROWS_AT_ONCE, np.uint64)
        for nodes in self.parts:
            add_leaves(nodes, rows, sums.ravel(), reached)
        return sums

    def first(self, count: int) -> "Grown":
        starts = np.cumsum([0, *(len(nodes.roots) for nodes in self.parts)])
        parts = (
            nodes._replace(roots=nodes.roots[: max(count - at, 0)])
            for nodes, at in zip(self.parts, starts)
        )
        return Grown(tuple(parts), self.votes[:count])


class Grower:
    def __init__(self, X: Array, y: Array, memo: Memo, rules: layout.Rules) -> None:
        self.y, self.rules, self.threads = y.astype(np.float64), rules, memo.threads
        self.bins = None
        if rules.random_cuts:
            self.ranked = memo.once("columns", lambda: ranking.columns_of(X))
        elif not rules.presorted and len(X) > ranking.BIN_ABOVE_ROWS:
            from skewbench.tasks.classifiers.trees.binning import binned

            self.bins = memo.once("binned", lambda: binned(X, y))
            self.ranked = self.bins.ranked
        else:
            self.ranked = memo.once("ranked", lambda: ranking.rank(X))
        self.new_scratch = partial(layout.make_scratch, self.y, X.shape[1], rules)
        self.scratch = self.new_scratch()

    def grow(self, plan: layout.Planting, n_trees: int, weight: Array | None) -> Grown:
        """A row of no weight is left out."""
        if plan.kind in (layout.GRADIENT, layout.ADAPTIVE) or n_trees == 1:
            return self._grow(plan, range(n_trees), weight, self.scratch)
        # These trees are independent, and each has its own seed, so any split gives the same.
        at_once = max(MOST_SPARE_NODES // (self.rules.n_classes * len(self.y)), 1)
        count = min(max(-(-n_trees // at_once // self.threads), 1) * self.threads, n_trees)
        batches = [
            range(*ends) for ends in pairwise(np.linspace(0, n_trees, count + 1).astype(int))
        ]

        def grow_batch(trees: range) -> Grown:
            scratch = self.scratch if self.threads == 1 else self.new_scratch()
            return self._grow(plan, trees, weight, scratch)

        with ThreadPoolExecutor(self.threads) as pool:
            grown = list((map if self.threads == 1 else pool.map)(grow_batch, batches))
        votes = np.concatenate([batch.votes for batch in grown])
        return Grown(tuple(batch.parts[0] for batch in grown), votes)

    def _grow(
        self, plan: layout.Planting, trees: range, weight: Array | None, scratch: layout.Scratch
    ) -> Grown:
        from skewbench.tasks.classifiers.trees.loops import fit_trees

        scratch.target[:], scratch.weight[:] = self.y, 1.0 if weight is None else weight
        draws = weight is not None and plan.kind == layout.BOOTSTRAP
        chances = np.cumsum(scratch.weight) / scratch.weight.sum() if draws else EQUAL_CHANCES
        room, votes = layout.make_nodes(len(self.y), len(trees), self.rules), np.ones(len(trees))
        many: layout.Many = True if self.rules.n_classes > 2 else None
        n_trees, n_nodes = fit_trees(
            plan, trees.start, self.ranked, self.rules, scratch, room, self.y, chances, votes, many
        )
        feature, left, number = (array[:n_nodes].copy() for array in room[:3])
        if self.bins:
            cuts = feature >= 0
            number[cuts] = self.bins.in_values(feature[cuts], number[cuts])
        shares = room.shares[: scratch.n_shares[0]].copy()
        nodes = layout.Nodes(feature, left, number, room.roots[:n_trees], shares)
        return Grown((nodes,), votes[:n_trees])
