"""The best cut of one feature in one node.

For two classes, Gini and least squares prefer the same cut: the one with the largest
s² / (wl · wr), where s sums the left side's weighted residuals and wl and wr are the two sides'
weights.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from skewbench.tasks.classifiers.trees.layout import FEW_ROWS, Scratch
from skewbench.tasks.classifiers.trees.prefetching import fetch_ahead, looking_ahead
from skewbench.tasks.classifiers.trees.ranking import Ranked
from skewbench.tasks.compiled.kernels import kernel_part, vector_part

Array = np.ndarray
# The gain to beat from now on, and the threshold: NaN if it was not beaten.
Cut = tuple[float, float]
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
    """Try the cuts after items `first` to `stop - 1`: rows or ranks, by ascending value."""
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
def sort_few(rows: Array, data: Ranked, feature: int, scratch: Scratch) -> None:
    """Put the rows' positions in `scratch.items` by rank, and their values in `scratch.values`.

    Counting the smaller keys has no branch to mispredict.
    """
    keys, distinct = scratch.keys, data.distinct[feature]
    for i in range(FEW_ROWS):
        keys[i] = 0xFFFFFFFF
    for i in range(len(rows)):
        rank = data.ranks[rows[i], np.uint64(feature)]
        keys[i], scratch.values[i] = rank * FEW_ROWS + i, distinct[rank]
    for i in range(len(rows)):
        smaller = np.uint32(0)
        for j in range(FEW_ROWS):
            smaller = np.uint32(smaller + (keys[j] < keys[i]))
        scratch.items[smaller] = i


@kernel_part
def fill_slots(rows: Array, data: Ranked, features: Array, scratch: Scratch) -> None:
    """Sum the rows into the slots of their ranks, for up to four features in one pass.

    Rows often share a rank, and then each sum waits for the last. Several features' sums wait
    together.
    """
    last = len(features) - 1
    a, b = np.uint64(features[0]), np.uint64(features[min(1, last)])
    c, d = np.uint64(features[min(2, last)]), np.uint64(features[min(3, last)])
    early = looking_ahead(rows, data.ranks)
    for i in range(len(rows)):
        if i < early:
            fetch_ahead(data.ranks, rows, i, a)
            fetch_ahead(data.ranks, rows, i, b)
            fetch_ahead(data.ranks, rows, i, c)
            fetch_ahead(data.ranks, rows, i, d)
        ranks, weight, residual = data.ranks[rows[i]], scratch.lined[0, i], scratch.lined[1, i]
        _add(scratch.slots[0], ranks[a], weight, residual)
        if last > 0:
            _add(scratch.slots[1], ranks[b], weight, residual)
        if last > 1:
            _add(scratch.slots[2], ranks[c], weight, residual)
        if last > 2:
            _add(scratch.slots[3], ranks[d], weight, residual)


@kernel_part
def _add(slots: Array, rank: int, weight: float, residual: float) -> None:
    slots[rank] += complex(weight, residual)


@kernel_part
def list_ranks(rows: Array, data: Ranked, feature: int, slots: Array, scratch: Scratch) -> int:
    """Put the ranks that the rows have in `scratch.items`, and count them."""
    n_ranks, column = data.n_distinct[feature], np.uint64(feature)
    found = np.uint64(0)
    if n_ranks <= 2 * len(rows):
        for rank in range(n_ranks):
            scratch.items[found] = rank
            found += np.uint64(slots[rank].real > 0)
    else:
        for i in range(len(rows)):
            row_rank = np.uint64(data.ranks[rows[i], column])
            scratch.bits[row_rank >> np.uint64(6)] |= ONE << (row_rank & np.uint64(63))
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
    rows: Array,
    data: Ranked,
    feature: int,
    turn: int,
    scratch: Scratch,
    least: int,
    total: float,
    best: float,
) -> Cut:
    """`turn` is the feature's position among those that `fill_slots` has just taken."""
    slots = scratch.slots[turn]
    present = scratch.items[: list_ranks(rows, data, feature, slots, scratch)]
    weight, residual = scratch.slot_weight[turn], scratch.slot_residual[turn]
    first, stop = 0, len(present) - 1
    if least > 1:
        for i in range(len(rows)):
            scratch.slot_rows[data.ranks[rows[i], feature]] += 1
        below = stop = 0
        for i in range(len(present)):
            below += scratch.slot_rows[present[i]]
            scratch.slot_rows[present[i]] = 0
            first += below < least
            stop += len(rows) - below >= least
    cut: Cut = scan(present, weight, residual, data.distinct[feature], first, stop, total, best)
    for i in range(len(present)):
        slots[present[i]] = 0
    return cut


@vector_part
def _left_sums(
    values: Array, threshold: float, weight: Array, residual: Array
) -> tuple[int, float, float]:
    count, left, summed = 0, 0.0, 0.0
    for i in range(len(values)):
        goes = values[i] <= threshold
        count += goes
        left += weight[i] * np.float64(goes)
        summed += residual[i] * np.float64(goes)
    return count, left, summed


@kernel_part
def draw_threshold(rows: Array, value: Array, scratch: Scratch) -> float:
    """Between the rows' extremes. It leaves their values in `scratch.values`."""
    values = scratch.values[: len(rows)]
    low = high = other_low = other_high = value[rows[0]]
    for i in range(len(rows)):
        values[i] = seen = value[rows[i]]
        # Two running extremes take turns, so that neither waits on itself.
        low, other_low = other_low, seen if seen < low else low
        high, other_high = other_high, seen if seen > high else high
    low, high = min(low, other_low), max(high, other_high)
    if high <= low + SAME_VALUE:
        return CONSTANT
    threshold = low + (np.float64(high) - low) * uniform(scratch.random)
    return float(threshold if threshold < high else np.float64(low))


@kernel_part
def random_cut(
    rows: Array, value: Array, scratch: Scratch, least: int, total: float, best: float
) -> Cut:
    threshold, values = draw_threshold(rows, value, scratch), scratch.values[: len(rows)]
    if threshold == CONSTANT:
        return best, CONSTANT
    count, left, summed = _left_sums(values, threshold, scratch.lined[0], scratch.lined[1])
    gain = summed * summed / (left * (total - left))
    if gain > best and least <= count <= len(rows) - least:
        return gain * MARGIN + NOISE, threshold
    return best, np.nan
