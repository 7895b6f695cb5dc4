"""The loops over trees: bagging, gradient boosting, AdaBoost, and prediction."""

import math

import numpy as np

from skewbench.tasks.classifiers.trees.cuts import uniform
from skewbench.tasks.classifiers.trees.grower import EPSILON, grow
from skewbench.tasks.classifiers.trees.layout import (
    ADAPTIVE,
    BOOTSTRAP,
    GRADIENT,
    Nodes,
    Ranked,
    Rules,
    Scratch,
)
from skewbench.tasks.kernels import kernel, kernel_part

Array = np.ndarray


@kernel
def fit_trees(
    kind: int,
    data: Ranked,
    rules: Rules,
    scratch: Scratch,
    nodes: Nodes,
    y: Array,
    weight: Array,
    rate: float,
) -> tuple[int, int, float]:
    """Grow an ensemble. Returns its numbers of trees and nodes, and the sum of its trees' votes.

    One loop serves every kind, so that the grower is compiled once.
    """
    free, votes = 0, 0.0
    for tree in range(len(nodes.roots)):
        if kind == BOOTSTRAP:
            _draw_rows(scratch, weight)
        elif kind == GRADIENT:
            _set_gradients(scratch, y)
        nodes.roots[tree] = root = free
        free = grow(data, rules, scratch, nodes, root)
        if kind == GRADIENT:
            for row in range(len(y)):
                scratch.total[row] += rate * scratch.fitted[row]
        if kind != ADAPTIVE:
            votes += 1
            continue
        error = _error(scratch, y)
        if error >= 0.5:
            return tree, root, votes
        vote = rate * math.log((1 - error) / error) if error > 0 else 1.0
        votes += vote
        for node in range(root, free):
            if nodes.feature[node] < 0:
                nodes.number[node] = vote if nodes.number[node] > 0.5 else -vote
        if error <= 0 or not _reweigh(scratch, y, math.exp(vote)):
            return tree + 1, free, votes
    return len(nodes.roots), free, votes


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
        scratch.weight[row] += 1.0


@kernel_part
def _set_gradients(scratch: Scratch, y: Array) -> None:
    for row in range(len(y)):
        probability = 1 / (1 + math.exp(-scratch.total[row]))
        scratch.target[row] = y[row] - probability
        scratch.curvature[row] = probability * (1 - probability)


@kernel_part
def _error(scratch: Scratch, y: Array) -> float:
    wrong = total = 0.0
    for row in range(len(y)):
        wrong += scratch.weight[row] * ((scratch.fitted[row] > 0.5) != (y[row] > 0.5))
        total += scratch.weight[row]
    return wrong / total


@kernel_part
def _reweigh(scratch: Scratch, y: Array, factor: float) -> bool:
    total = 0.0
    for row in range(len(y)):
        scratch.weight[row] *= factor if (scratch.fitted[row] > 0.5) != (y[row] > 0.5) else 1.0
        total += scratch.weight[row]
    for row in range(len(y)):
        scratch.weight[row] = max(scratch.weight[row] / total, EPSILON)
    return total < np.inf


@kernel
def add_leaves(nodes: Nodes, X: Array, out: Array) -> None:
    """Add to `out` the value of each row's leaf in every tree."""
    for tree in range(len(nodes.roots)):
        for row in range(len(X)):
            node = np.uint64(nodes.roots[tree])
            while nodes.feature[node] >= 0:
                right = X[row, np.uint64(nodes.feature[node])] > nodes.number[node]
                node = np.uint64(nodes.left[node]) + np.uint64(right)
            out[row] += nodes.number[node]
