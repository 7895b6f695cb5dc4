"""The best cut of one feature among more than two classes.

Gini's gain is that of least squares, summed over an indicator for each class: Σ s² / (wl · wr).
A node's rows are in order of class, so each class that it has is one *run* of them. Most nodes
have few classes, and the work is by run, not by class.
"""

import numpy as np

from skewbench.tasks.classifiers.trees.cuts import (
    CONSTANT,
    MARGIN,
    NOISE,
    ONE,
    SAME_VALUE,
    Cut,
    draw_threshold,
    list_ranks,
    sort_few,
)
from skewbench.tasks.classifiers.trees.layout import FEW_ROWS, Nodes, Rules, Scratch
from skewbench.tasks.classifiers.trees.ranking import Ranked
from skewbench.tasks.compiled.kernels import kernel_part, vector_part

Array = np.ndarray


@kernel_part
def tally(n_rows: int, scratch: Scratch, total: float) -> bool:
    """Find the runs of the lined-up rows, and label each by its run. True if there are several."""
    weight, labels = scratch.lined[0], scratch.lined[1]
    run = end = np.uint64(0)
    while end < np.uint64(n_rows):
        label, summed = labels[end], 0.0
        while end < np.uint64(n_rows) and labels[end] == label:
            summed += weight[end]
            labels[end] = run
            end += ONE
        scratch.run_class[run], scratch.run_end[run] = label, end
        scratch.tallies[0, run] = summed / total
        run += ONE
    scratch.n_runs[0] = run
    return bool(run > ONE)


@kernel_part
def class_leaf(scratch: Scratch, nodes: Nodes) -> float:
    if scratch.n_runs[0] == 1:
        return float(scratch.run_class[0])
    leaf = scratch.n_shares[0]
    for label in range(nodes.shares.shape[1]):
        nodes.shares[leaf, label] = 0.0
    for run in range(scratch.n_runs[0]):
        nodes.shares[leaf, scratch.run_class[run]] = scratch.tallies[0, run]
    scratch.n_shares[0] += 1
    return float(leaf)


@kernel_part
def _squares(tallies: Array, n_runs: int, left: float) -> float:
    squares = 0.0
    for run in range(n_runs):
        residual = tallies[1, run] - left * tallies[0, run]
        squares += residual * residual
    return squares


@kernel_part
def _scan(
    items: Array,
    weight: Array,
    labels: Array,
    value: Array,
    least: int,
    scratch: Scratch,
    total: float,
    best: float,
) -> Cut:
    """Items are rows, or a rank's rows of one class, by ascending value."""
    if value[items[len(items) - 1]] <= value[items[0]] + SAME_VALUE:
        return best, CONSTANT
    threshold, left, tallies, n_runs = np.nan, 0.0, scratch.tallies, scratch.n_runs[0]
    for run in range(n_runs):
        tallies[1, run] = 0.0
    for position in range(len(items) - least):
        item = items[np.uint64(position)]
        left += weight[item]
        tallies[1, np.uint64(labels[item])] += weight[item]
        low, high = value[item], value[items[np.uint64(position + 1)]]
        if high > low + SAME_VALUE and position >= least - 1 and left < total:
            squares = _squares(tallies, n_runs, left)
            if squares > best * (left * (total - left)):
                best = squares / (left * (total - left)) * MARGIN + NOISE
                threshold = np.float64(low) / 2 + np.float64(high) / 2
    return best, threshold


@kernel_part
def _sum_by_rank(rows: Array, data: Ranked, feature: int, scratch: Scratch) -> int:
    """Make one item of each rank's rows of one class, and count the items."""
    sums, width, count = scratch.cells[2], scratch.n_runs[0], 0
    for i in range(len(rows)):
        row_rank = np.int64(data.ranks[rows[i], np.uint64(feature)])
        cell = row_rank * width + np.int64(scratch.lined[1, i])
        sums[np.uint64(cell)] += scratch.lined[0, i]
    for rank in range(data.n_distinct[feature]):
        for label in range(width):
            weight = sums[np.uint64(rank * width + label)]
            if weight > 0:
                scratch.cells[0, count], scratch.cells[1, count] = weight, label
                scratch.ordered[count], scratch.values[count] = count, data.distinct[feature, rank]
                sums[np.uint64(rank * width + label)] = 0.0
                count += 1
    return count


@kernel_part
def _sort_by_rank(rows: Array, data: Ranked, feature: int, scratch: Scratch) -> None:
    """A counting sort of the rows' positions."""
    counts, next_free, column = scratch.slots[0], scratch.slot_rows, np.uint64(feature)
    for i in range(len(rows)):
        counts[data.ranks[rows[i], column]] += 1
    present, position = scratch.items[: list_ranks(rows, data, feature, counts, scratch)], 0
    for i in range(len(present)):
        next_free[present[i]] = position
        position += int(counts[present[i]].real)
        counts[present[i]] = 0
    for i in range(len(rows)):
        rank = data.ranks[rows[i], column]
        scratch.ordered[next_free[rank]], scratch.values[i] = i, data.distinct[column, rank]
        next_free[rank] += 1
    for i in range(len(present)):
        next_free[present[i]] = 0


@vector_part
def _left_weight(values: Array, threshold: float, weight: Array) -> tuple[int, float]:
    count, left = 0, 0.0
    for i in range(len(values)):
        goes = values[i] <= threshold
        count += goes
        left += weight[i] * np.float64(goes)
    return count, left


@kernel_part
def _random_cut(
    rows: Array, value: Array, scratch: Scratch, least: int, total: float, best: float
) -> Cut:
    threshold, weight = draw_threshold(rows, value, scratch), scratch.lined[0]
    if threshold == CONSTANT:
        return best, CONSTANT
    count, left, start = 0, 0.0, 0
    for run in range(scratch.n_runs[0]):
        end = scratch.run_end[run]
        n_left, run_left = _left_weight(scratch.values[start:end], threshold, weight[start:end])
        scratch.tallies[1, run] = run_left
        count, left, start = count + n_left, left + run_left, end
    gain = _squares(scratch.tallies, scratch.n_runs[0], left) / (left * (total - left))
    if gain > best and least <= count <= len(rows) - least:
        return gain * MARGIN + NOISE, threshold
    return best, np.nan


@kernel_part
def class_cut(
    rows: Array,
    start: int,
    orders: Array,
    data: Ranked,
    feature: int,
    rules: Rules,
    scratch: Scratch,
    total: float,
    best: float,
) -> Cut:
    least, value = rules.min_samples_leaf, scratch.values
    weight, labels = scratch.lined[0], scratch.lined[1]
    cut: Cut
    if rules.random_cuts:
        cut = _random_cut(rows, data.columns[feature], scratch, least, total, best)
        return cut
    if rules.presorted:
        items, value = orders[feature][start : start + len(rows)], data.columns[feature]
        weight, labels = scratch.weight, scratch.residual
    elif len(rows) <= FEW_ROWS:
        sort_few(rows, data, feature, scratch)
        items = scratch.items[: len(rows)]
    elif least == 1 and data.n_distinct[feature] * scratch.n_runs[0] <= len(rows):
        items = scratch.ordered[: _sum_by_rank(rows, data, feature, scratch)]
        weight, labels = scratch.cells[0], scratch.cells[1]
    else:
        _sort_by_rank(rows, data, feature, scratch)
        items = scratch.ordered[: len(rows)]
    cut = _scan(items, weight, labels, value, least, scratch, total, best)
    return cut
