"""The loops over trees: bagging, gradient boosting, AdaBoost and prediction."""

import math

import numpy as np

from skewbench.tasks.classifiers.trees.cuts import uniform
from skewbench.tasks.classifiers.trees.grower import EPSILON, grow
from skewbench.tasks.classifiers.trees.layout import (
    ADAPTIVE,
    BOOTSTRAP,
    GRADIENT,
    ROWS_AT_ONCE,
    Many,
    Nodes,
    Planting,
    Rules,
    Scratch,
)
from skewbench.tasks.classifiers.trees.ranking import Ranked
from skewbench.tasks.compiled.kernels import kernel, kernel_part

Array = np.ndarray


@kernel
def fit_trees(
    plan: Planting,
    first_tree: int,
    data: Ranked,
    rules: Rules,
    scratch: Scratch,
    nodes: Nodes,
    y: Array,
    chances: Array,
    votes: Array,
    many: Many,
) -> tuple[int, int]:
    """Grow an ensemble, and return its numbers of trees and nodes. AdaBoost also sets `votes`.

    One loop serves every kind, so that the grower is compiled once.
    """
    free, rows = 0, scratch.active[:0]
    scratch.n_shares[0] = len(nodes.shares) and rules.n_classes
    for tree in range(len(nodes.roots)):
        _seed(scratch, plan.seed, first_tree + tree)
        if plan.kind == BOOTSTRAP:
            _draw_rows(scratch, chances)
        if plan.kind == BOOTSTRAP or not tree:
            rows = scratch.active[: _take_active(data, scratch, many)]
        if plan.kind == GRADIENT:
            _set_gradients(scratch, y, plan, tree)
        nodes.roots[tree] = root = free
        free = grow(data, rules, scratch, nodes, root, len(rows), many)
        if plan.kind != ADAPTIVE:
            continue
        error = _error(rows, scratch, y)
        if error >= 0.5:
            return tree, root
        votes[tree] = vote = plan.rate * math.log((1 - error) / error) if error > 0 else 1.0
        for node in range(root, free):
            if nodes.feature[node] < 0:
                nodes.number[node] = vote if nodes.number[node] > 0.5 else -vote
        if error <= 0 or not _reweigh(rows, scratch, y, math.exp(vote)):
            return tree + 1, free
    return len(nodes.roots), free


@kernel_part
def _seed(scratch: Scratch, seed: int, tree: int) -> None:
    """Each tree starts afresh, far from the others in the stream of random numbers."""
    scratch.random[0] = (np.uint64(seed) << np.uint64(32)) + np.uint64(tree)
    scratch.random[0] = np.uint64(uniform(scratch.random) * 2.0**53)
    for feature in range(len(scratch.features)):
        scratch.features[feature] = feature


@kernel_part
def _take_active(data: Ranked, scratch: Scratch, many: Many) -> int:
    """List and count the rows that have weight, and put them in the root's presorted orders."""
    count = 0
    for i in range(len(scratch.weight)):
        row = np.uint32(i) if many is None else scratch.by_class[i]
        scratch.active[np.uint64(count)] = row
        count += scratch.weight[row] > 0
    for feature in range(scratch.orders.shape[1]):
        order, kept, position = data.order[feature], scratch.orders[2, feature], 0
        for i in range(len(order)):
            kept[np.uint64(position)] = order[i]
            position += scratch.weight[order[i]] > 0
    return count


@kernel_part
def _draw_rows(scratch: Scratch, cumulative: Array) -> None:
    """A bootstrap sample, as counts. `cumulative` is empty where rows are equally likely."""
    n_rows = len(scratch.weight)
    for row in range(n_rows):
        scratch.weight[row] = 0.0
    for _ in range(n_rows):
        chance = uniform(scratch.random)
        row = int(chance * n_rows)
        if len(cumulative):
            row, last = 0, n_rows - 1
            while row < last:
                middle = (row + last) // 2
                row, last = (middle + 1, last) if cumulative[middle] <= chance else (row, middle)
        scratch.weight[np.uint64(row)] += 1.0


@kernel_part
def _set_gradients(scratch: Scratch, y: Array, plan: Planting, tree: int) -> None:
    for row in range(len(y)):
        scratch.total[row] = (
            scratch.total[row] + plan.rate * scratch.fitted[row] if tree else plan.start
        )
        probability = 1 / (1 + math.exp(-scratch.total[row]))
        scratch.target[row] = y[row] - probability
        scratch.curvature[row] = probability * (1 - probability)


@kernel_part
def _error(rows: Array, scratch: Scratch, y: Array) -> float:
    wrong = total = 0.0
    for i in range(len(rows)):
        row = rows[i]
        wrong += scratch.weight[row] * ((scratch.fitted[row] > 0.5) != (y[row] > 0.5))
        total += scratch.weight[row]
    return wrong / total


@kernel_part
def _reweigh(rows: Array, scratch: Scratch, y: Array, factor: float) -> bool:
    total = 0.0
    for i in range(len(rows)):
        row = rows[i]
        scratch.weight[row] *= factor if (scratch.fitted[row] > 0.5) != (y[row] > 0.5) else 1.0
        total += scratch.weight[row]
    for i in range(len(rows)):
        scratch.weight[rows[i]] = max(scratch.weight[rows[i]] / total, EPSILON)
    return total < np.inf


@kernel
def add_leaves(nodes: Nodes, X: Array, out: Array, reached: Array) -> None:
    """Add to `out` the value of each row's leaf in every tree, or else its shares, row by row."""
    width = nodes.shares.shape[1]
    for tree in range(len(nodes.roots)):
        for start in range(0, len(X), ROWS_AT_ONCE):
            rows = X[start : start + ROWS_AT_ONCE]
            for i in range(len(rows)):
                reached[i] = nodes.roots[tree]
            moving = True
            while moving:
                moving = False
                for i in range(len(rows)):
                    # By arithmetic, for a branch would be mispredicted. A row stays in its leaf.
                    node = reached[i]
                    inside = nodes.feature[node] >= 0
                    right = rows[i, np.uint64(nodes.feature[node] * inside)] > nodes.number[node]
                    reached[i] = np.uint64(nodes.left[node]) + np.uint64(right & inside)
                    moving |= inside
            for i in range(len(rows)):
                if not width:
                    out[np.uint64(start + i)] += nodes.number[reached[i]]
                for label in range(width):
                    share = nodes.shares[np.uint64(nodes.number[reached[i]]), label]
                    out[np.uint64((start + i) * width + label)] += share
