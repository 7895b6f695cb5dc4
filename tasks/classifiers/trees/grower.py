"""One weighted least-squares tree with exact splits."""

import numpy as np

from skewbench.tasks.classifiers.trees.cuts import (
    CONSTANT,
    histogram_cut,
    line_up,
    random_cut,
    scan,
    sort_few,
    uniform,
)
from skewbench.tasks.classifiers.trees.layout import FEW_ROWS, Nodes, Ranked, Rules, Scratch
from skewbench.tasks.kernels import kernel_part

EPSILON = float(np.finfo(np.float64).eps)


@kernel_part
def grow(data: Ranked, rules: Rules, scratch: Scratch, nodes: Nodes, root: int) -> int:
    """Fit `scratch.target` on the rows that have weight, from node `root` on. Returns the next free node.

    A leaf's value is one Newton step, which is the mean where the curvature is 1.
    """
    n_rows = 0
    for row in range(len(scratch.weight)):
        scratch.rows[0, n_rows] = row
        n_rows += scratch.weight[row] > 0
    stack = scratch.stack
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = root, 0, n_rows, 0
    waiting, free = 1, root + 1
    while waiting:
        waiting -= 1
        node, start, end, depth = stack[waiting, 0], stack[waiting, 1], stack[waiting, 2], stack[waiting, 3]
        rows = scratch.rows[depth & 1][start:end]
        total = summed = curved = 0.0
        for i in range(len(rows)):
            weight = scratch.weight[rows[i]]
            total += weight
            summed += weight * scratch.target[rows[i]]
            curved += weight * scratch.curvature[rows[i]]

        feature, threshold = -1, np.nan
        may_split = depth < rules.max_depth and len(rows) >= rules.min_samples_split
        if may_split and _centre(rows, scratch, summed / total) > EPSILON * total:
            feature, threshold = _best_split(data, rules, scratch, start, end, depth, total)
        nodes.feature[node] = feature
        if feature < 0:
            nodes.number[node] = value = summed / curved if curved >= 1e-150 * total else 0.0
            for i in range(len(rows)):
                scratch.fitted[rows[i]] = value
            continue

        middle = _divide(data, rules, scratch, start, end, depth, feature, threshold)
        nodes.number[node], nodes.left[node] = threshold, free
        for side in range(2):
            stack[waiting, 0], stack[waiting, 3] = free, depth + 1
            stack[waiting, 1], stack[waiting, 2] = (middle, end) if side else (start, middle)
            waiting += 1
            free += 1
    return free


@kernel_part
def _centre(rows: np.ndarray, scratch: Scratch, mean: float) -> float:
    """Set the rows' weighted residuals, and return their sum of squares."""
    squares = 0.0
    for i in range(len(rows)):
        row = rows[i]
        scratch.residual[row] = scratch.weight[row] * (scratch.target[row] - mean)
        squares += scratch.residual[row] * (scratch.target[row] - mean)
    return squares


@kernel_part
def _best_split(
    data: Ranked, rules: Rules, scratch: Scratch, start: int, end: int, depth: int, total: float
) -> tuple[int, float]:
    rows, features, least = scratch.rows[depth & 1][start:end], scratch.features, rules.min_samples_leaf
    chosen, chosen_threshold, best = -1, np.nan, -1.0
    orders = scratch.orders[depth & 1] if depth else data.order
    if rules.random_cuts:
        line_up(rows, scratch)
    varies = False
    for drawn in range(len(features)):
        # As in scikit-learn, drawing goes on while every feature drawn is constant in the node.
        if drawn >= rules.max_features and varies:
            break
        pick = drawn + int(uniform(scratch.random) * (len(features) - drawn))
        feature = features[pick]
        features[pick], features[drawn] = features[drawn], feature
        value = data.columns[feature]
        if rules.random_cuts:
            best, threshold = random_cut(rows, value, scratch, least, total, best)
        elif rules.presorted or len(rows) <= FEW_ROWS:
            if rules.presorted:
                items = orders[feature][start:end]
            else:
                sort_few(rows, data.ranks[feature], scratch)
                items = scratch.items[: len(rows)]
            best, threshold = scan(
                items, scratch.weight, scratch.residual, value, least - 1, len(rows) - least, total, best
            )
        else:
            best, threshold = histogram_cut(rows, data, feature, scratch, least, total, best)
        varies |= threshold != CONSTANT
        if threshold > CONSTANT:
            chosen, chosen_threshold = feature, threshold
    return chosen, chosen_threshold


@kernel_part
def _divide(
    data: Ranked,
    rules: Rules,
    scratch: Scratch,
    start: int,
    end: int,
    depth: int,
    feature: int,
    threshold: float,
) -> int:
    """Hand the node's rows to its children, and return where the right child's begin."""
    rows, value = scratch.rows[depth & 1][start:end], data.columns[feature]
    n_left = 0
    for i in range(len(rows)):
        goes = value[rows[i]] <= threshold
        scratch.goes_left[rows[i]] = goes
        n_left += goes
    below = (depth + 1) & 1
    _partition(rows, scratch.rows[below][start:end], n_left, scratch.goes_left)
    if rules.presorted and depth + 1 < rules.max_depth:
        orders = scratch.orders[depth & 1] if depth else data.order
        for other in range(len(orders)):
            _partition(
                orders[other][start:end], scratch.orders[below, other][start:end], n_left, scratch.goes_left
            )
    return start + n_left


@kernel_part
def _partition(rows: np.ndarray, into: np.ndarray, n_left: int, goes_left: np.ndarray) -> None:
    """Stable, and by arithmetic: a branch here would be mispredicted half of the time."""
    left = 0
    for i in range(len(rows)):
        goes = np.int64(goes_left[rows[i]])
        right = n_left + i - left
        into[np.uint64(right + ((left - right) & -goes))] = rows[i]
        left += int(goes)
