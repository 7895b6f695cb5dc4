"""Fayyad and Irani's supervised discretisation, as WEKA does it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import xlogy

from skewbench.tasks.compiled.kernels import kernel, kernel_part

Array = np.ndarray


def discretize(X: Array, y: Array, categorical: Sequence[int]) -> Array:
    """Each row's bin, one feature per row of the result. Each category is a bin."""
    columns = np.ascontiguousarray(X.T)
    order = np.argsort(columns, axis=1)
    values = np.take_along_axis(columns, order, axis=1)
    counts = np.arange(len(y) + 1.0)
    starts_bin = np.zeros(columns.shape, np.int64)
    tallies = np.empty((3, y.max() + 1), np.int64)
    stack = np.empty((len(y) + 1, 2), np.int64)
    xlogx = xlogy(counts, counts) / math.log(2)
    _cut(values, y.astype(np.int64)[order], xlogx, starts_bin, tallies, stack)
    starts_bin[list(categorical), 1:] = np.diff(values[list(categorical)]) > 0
    bins = np.empty_like(starts_bin)
    np.put_along_axis(bins, order, starts_bin.cumsum(axis=1), axis=1)
    return bins


@kernel_part
def _information(tally: Array, xlogx: Array) -> tuple[float, int]:
    """The entropy in bits times the number of rows, and the number of classes present."""
    rows = classes = 0
    summed = 0.0
    for label in range(len(tally)):
        rows += tally[label]
        classes += tally[label] > 0
        summed += xlogx[tally[label]]
    return xlogx[rows] - summed, classes


@kernel
def _cut(
    values: Array, labels: Array, xlogx: Array, starts_bin: Array, tallies: Array, stack: Array
) -> None:
    whole, left, right = tallies[0], tallies[1], tallies[2]
    for feature in range(len(values)):
        stack[0, 0], stack[0, 1] = 0, values.shape[1]
        waiting = 1
        while waiting:
            waiting -= 1
            start, end = stack[waiting, 0], stack[waiting, 1]
            for label in range(len(whole)):
                whole[label] = left[label] = right[label] = 0
            for i in range(start, end):
                whole[labels[feature, i]] += 1
                right[labels[feature, i]] += 1
            before, classes = _information(whole, xlogx)
            best, best_at, candidates, sides = before, 0, 0, 0.0
            for i in range(start + 1, end):
                left[labels[feature, i - 1]] += 1
                right[labels[feature, i - 1]] -= 1
                if values[feature, i] > values[feature, i - 1]:
                    candidates += 1
                    below, k_below = _information(left, xlogx)
                    above, k_above = _information(right, xlogx)
                    if below + above < best - 1e-9:  # the first of equal cuts wins
                        best, best_at = below + above, i
                        sides = k_below * below / (i - start) + k_above * above / (end - i)
            if not best_at:
                continue
            # WEKA charges for the candidate cuts, where the textbook charges for all N - 1 gaps.
            price = (
                math.log2(candidates)
                + math.log2(3.0**classes - 2)
                - classes * before / (end - start)
                + sides
            )
            if before - best > price:
                starts_bin[feature, best_at] = 1
                stack[waiting, 1] = best_at
                stack[waiting + 1, 0], stack[waiting + 1, 1] = best_at, end
                waiting += 2


def warm() -> None:
    discretize(np.eye(2), np.arange(2), ())
