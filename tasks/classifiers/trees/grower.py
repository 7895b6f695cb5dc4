"""One weighted least-squares tree with exact splits."""

import numpy as np

from skewbench.tasks.classifiers.trees.class_cuts import class_cut, class_leaf, tally
from skewbench.tasks.classifiers.trees.cuts import (
    CONSTANT,
    fill_slots,
    histogram_cut,
    random_cut,
    scan,
    sort_few,
    uniform,
)
from skewbench.tasks.classifiers.trees.layout import (
    FEATURES_AT_ONCE,
    FEW_ROWS,
    Many,
    Nodes,
    Rules,
    Scratch,
)
from skewbench.tasks.classifiers.trees.ranking import Ranked
from skewbench.tasks.compiled.kernels import kernel_part, vector_part

EPSILON = float(np.finfo(np.float64).eps)


@kernel_part
def grow(
    data: Ranked, rules: Rules, scratch: Scratch, nodes: Nodes, root: int, n_rows: int, many: Many
) -> int:
    """Fit `scratch.target` on the first `n_rows` active rows, from node `root` on.

    Gives the next free node. A leaf's value is one Newton step, which is the mean where the
    curvature is 1. With more than two classes the target is a class's number, and a leaf holds
    their shares.
    """
    for i in range(n_rows):
        scratch.rows[0, i] = scratch.active[i]
    stack = scratch.stack
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = root, 0, n_rows, 0
    waiting, free = 1, root + 1
    while waiting:
        waiting -= 1
        node, depth = stack[waiting, 0], stack[waiting, 3]
        start, end = stack[waiting, 1], stack[waiting, 2]
        rows = scratch.rows[depth & 1][start:end]
        total = summed = 0.0
        for i in range(len(rows)):
            weight, target = scratch.weight[rows[i]], scratch.target[rows[i]]
            scratch.lined[0, i], scratch.lined[1, i] = weight, target
            total += weight
            summed += weight * target

        feature, threshold = -1, np.nan
        may_split = depth < rules.max_depth and len(rows) >= rules.min_samples_split
        if many is not None:
            mixed = tally(len(rows), scratch, total)
        else:
            weights = scratch.lined[0][: len(rows)]
            mixed = (
                may_split and _centre(weights, scratch.lined[1], summed / total) > EPSILON * total
            )
        if may_split and mixed:
            feature, threshold = _best_split(data, rules, scratch, start, end, depth, total, many)
        nodes.feature[node] = feature
        if feature < 0:
            if many is not None:
                nodes.number[node] = class_leaf(scratch, nodes)
            else:
                nodes.number[node] = _leaf(rows, scratch, summed, total)
            nodes.left[node] = node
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
def _leaf(rows: np.ndarray, scratch: Scratch, summed: float, total: float) -> float:
    curved = 0.0
    for i in range(len(rows)):
        curved += scratch.lined[0, i] * scratch.curvature[rows[i]]
    value = summed / curved if curved >= 1e-150 * total else 0.0
    for i in range(len(rows)):
        scratch.fitted[rows[i]] = value
    return value


@vector_part
def _centre(weight: np.ndarray, target: np.ndarray, mean: float) -> float:
    """Turn the targets into weighted residuals, and return their sum of squares."""
    squares = 0.0
    for i in range(len(weight)):
        residual = target[i] - mean
        target[i] = weight[i] * residual
        squares += target[i] * residual
    return squares


@kernel_part
def _best_split(
    data: Ranked,
    rules: Rules,
    scratch: Scratch,
    start: int,
    end: int,
    depth: int,
    total: float,
    many: Many,
) -> tuple[int, float]:
    rows = scratch.rows[depth & 1][start:end]
    features, least = scratch.features, rules.min_samples_leaf
    chosen, chosen_threshold, best = -1, np.nan, -1.0
    orders = scratch.orders[depth & 1 if depth else 2]
    if rules.presorted:
        for i in range(len(rows)):
            scratch.residual[rows[i]] = scratch.lined[1, i]
    by_histogram = (
        many is None and not (rules.random_cuts or rules.presorted) and len(rows) > FEW_ROWS
    )
    varies, first, drawn = False, 0, 0
    for turn in range(len(features)):
        # As in scikit-learn, drawing goes on while every feature drawn is constant in the node.
        if turn >= rules.max_features and varies:
            break
        if turn == drawn:
            still_wanted = min(rules.max_features, len(features)) - turn
            first, drawn = turn, turn + max(min(FEATURES_AT_ONCE, still_wanted), 1)
            _draw_features(scratch, first, drawn)
            if by_histogram:
                fill_slots(rows, data, features[first:drawn], scratch)
        feature = features[turn]
        if many is not None:
            best, threshold = class_cut(
                rows, start, orders, data, feature, rules, scratch, total, best
            )
        elif rules.random_cuts:
            best, threshold = random_cut(rows, data.columns[feature], scratch, least, total, best)
        elif not by_histogram:
            if rules.presorted:
                items, value = orders[feature][start:end], data.columns[feature]
                weight, residual = scratch.weight, scratch.residual
            else:
                sort_few(rows, data, feature, scratch)
                items, value = scratch.items[: len(rows)], scratch.values
                weight, residual = scratch.lined[0], scratch.lined[1]
            best, threshold = scan(
                items, weight, residual, value, least - 1, len(rows) - least, total, best
            )
        else:
            best, threshold = histogram_cut(
                rows, data, feature, turn - first, scratch, least, total, best
            )
        varies |= threshold != CONSTANT
        if threshold > CONSTANT:
            chosen, chosen_threshold = feature, threshold
    return chosen, chosen_threshold


@kernel_part
def _draw_features(scratch: Scratch, first: int, stop: int) -> None:
    features = scratch.features
    for position in range(first, stop):
        pick = position + int(uniform(scratch.random) * (len(features) - position))
        features[pick], features[position] = features[position], features[pick]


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
    rows, below = scratch.rows[depth & 1][start:end], (depth + 1) & 1
    by_rank, column, n_left = not (rules.presorted or rules.random_cuts), np.uint64(feature), 0
    for i in range(len(rows)):
        value = (
            data.distinct[column, data.ranks[rows[i], column]]
            if by_rank
            else data.columns[column, rows[i]]
        )
        scratch.goes_left[rows[i]] = goes = value <= threshold
        n_left += goes
    _partition(rows, scratch.rows[below][start:end], n_left, scratch.goes_left)
    if rules.presorted and depth + 1 < rules.max_depth:
        orders = scratch.orders[depth & 1 if depth else 2]
        for other in range(len(orders)):
            _partition(
                orders[other][start:end],
                scratch.orders[below, other][start:end],
                n_left,
                scratch.goes_left,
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
