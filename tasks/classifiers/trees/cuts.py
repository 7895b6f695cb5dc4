"""The best cut of one feature in one node.

For two classes, Gini and least squares prefer the same cut: the one with the largest s² / (wl · wr),
where s sums the left side's weighted residuals and wl and wr are the two sides' weights.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from skewbench.tasks.classifiers.trees.layout import FEW_ROWS, Ranked, Scratch
from skewbench.tasks.kernels import kernel_part, vector_part

Array = np.ndarray
Cut = tuple[float, float]  # the gain to beat from now on, and the threshold: NaN if it was not beaten
SAME_VALUE = np.float32(1e-7)  # scikit-learn makes no cut between closer values
MARGIN = 1 + 1e-11  # rounding must not decide between equal cuts: the first one tried wins
NOISE = 1e-28  # nor between cuts that gain nothing
CONSTANT = -np.inf  # in place of a threshold
ONE = np.uint64(1)


@kernel_part
def uniform(state: Array) -> float:
    """SplitMix64, scaled to [0, 1)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64((z ^ (z >> np.uint64(31))) >> np.uint64(11))) / 2.0**53


@kernel_part
def scan(
    items: Array,
    weight: Array,
    residual: Array,
    value: Array,
    first: int,
    stop: int,
    total: float,
    best: float,
) -> Cut:
    """Try the cuts after items `first` to `stop - 1`. Items are rows or ranks, by ascending value."""
    if value[items[len(items) - 1]] <= value[items[0]] + SAME_VALUE:
        return best, CONSTANT
    threshold = np.nan
    left = summed = 0.0
    for position in range(stop):
        item = items[np.uint64(position)]
        left += weight[item]
        summed += residual[item]
        # Multiplying first keeps the division, and all else, off the common path.
        if summed * summed > best * (left * (total - left)):
            low, high = value[item], value[items[np.uint64(position + 1)]]
            if high > low + SAME_VALUE and position >= first and left < total:
                best = summed * summed / (left * (total - left)) * MARGIN + NOISE
                threshold = np.float64(low) / 2 + np.float64(high) / 2
    return best, threshold


@kernel_part
def sort_few(rows: Array, ranks: Array, scratch: Scratch) -> None:
    """Put the rows in `scratch.items` by rank. Counting the smaller keys has no branch to mispredict."""
    keys = scratch.keys
    for i in range(FEW_ROWS):
        keys[i] = 0xFFFFFFFF
    for i in range(len(rows)):
        keys[i] = ranks[rows[i]] * FEW_ROWS + i
    for i in range(len(rows)):
        smaller = np.uint32(0)
        for j in range(FEW_ROWS):
            smaller = np.uint32(smaller + (keys[j] < keys[i]))
        scratch.items[smaller] = rows[i]


@kernel_part
def fill_slots(rows: Array, ranks: Array, n_ranks: int, scratch: Scratch) -> int:
    """Sum the rows into the slots of their ranks, list those ranks in `scratch.items`, and count them."""
    dense = n_ranks <= 2 * len(rows)
    for i in range(len(rows)):
        row = rows[i]
        rank = ranks[row]
        scratch.slot_weight[rank] += scratch.weight[row]
        scratch.slot_residual[rank] += scratch.residual[row]
        if not dense:
            scratch.bits[np.uint64(rank) >> np.uint64(6)] |= ONE << (np.uint64(rank) & np.uint64(63))
    found = np.uint64(0)
    if dense:
        for rank in range(n_ranks):
            scratch.items[found] = rank
            found += np.uint64(scratch.slot_weight[rank] > 0)
    else:
        for index in range((n_ranks + 63) // 64):
            word = scratch.bits[index]
            scratch.bits[index] = 0
            while word:
                scratch.items[found] = np.uint64(64 * index) + trailing_zeros(word)  # type: ignore[call-arg]
                found += ONE
                word &= word - ONE
    return np.int64(found)  # type: ignore[return-value]


@kernel_part
def histogram_cut(
    rows: Array, data: Ranked, feature: int, scratch: Scratch, least: int, total: float, best: float
) -> Cut:
    ranks = data.ranks[feature]
    present = scratch.items[: fill_slots(rows, ranks, data.n_distinct[feature], scratch)]
    first, stop = 0, len(present) - 1
    if least > 1:
        for i in range(len(rows)):
            scratch.slot_rows[ranks[rows[i]]] += 1
        below = stop = 0
        for i in range(len(present)):
            below += scratch.slot_rows[present[i]]
            scratch.slot_rows[present[i]] = 0
            first += below < least
            stop += len(rows) - below >= least
    cut: Cut = scan(
        present, scratch.slot_weight, scratch.slot_residual, data.distinct[feature], first, stop, total, best
    )
    for i in range(len(present)):
        scratch.slot_weight[present[i]] = scratch.slot_residual[present[i]] = 0.0
    return cut


@kernel_part
def line_up(rows: Array, scratch: Scratch) -> None:
    """Copy the rows' weights and residuals side by side, for `random_cut` to sum with vector code."""
    for i in range(len(rows)):
        scratch.slot_weight[i], scratch.slot_residual[i] = scratch.weight[rows[i]], scratch.residual[rows[i]]


@vector_part
def _left_sums(values: Array, threshold: float, weight: Array, residual: Array) -> tuple[int, float, float]:
    count, left, summed = 0, 0.0, 0.0
    for i in range(len(values)):
        goes = values[i] <= threshold
        count += goes
        left += weight[i] * np.float64(goes)
        summed += residual[i] * np.float64(goes)
    return count, left, summed


@kernel_part
def random_cut(rows: Array, value: Array, scratch: Scratch, least: int, total: float, best: float) -> Cut:
    values = scratch.values[: len(rows)]
    low = high = other_low = other_high = value[rows[0]]
    for i in range(len(rows)):
        values[i] = own = value[rows[i]]
        # Two running extremes take turns, so that neither waits on itself.
        low, other_low = other_low, own if own < low else low
        high, other_high = other_high, own if own > high else high
    low, high = min(low, other_low), max(high, other_high)
    if high <= low + SAME_VALUE:
        return best, CONSTANT
    threshold = low + (np.float64(high) - low) * uniform(scratch.random)
    threshold = threshold if threshold < high else np.float64(low)
    count, left, summed = _left_sums(values, threshold, scratch.slot_weight, scratch.slot_residual)
    gain = summed * summed / (left * (total - left))
    if gain > best and least <= count <= len(rows) - least:
        return gain * MARGIN + NOISE, threshold
    return best, np.nan
