"""The size of a difference, and how sure it is."""

import numpy as np
from scipy.special import stdtr, stdtrit

Array = np.ndarray


def cliffs_delta(a: Array, b: Array) -> float:
    """P(a > b) - P(a < b) over all pairs of one value from each."""
    a, b = a.round(12), np.sort(b.round(12))
    doubled_wins = (np.searchsorted(b, a, "left") + np.searchsorted(b, a, "right")).sum()
    return float(doubled_wins / (len(a) * len(b)) - 1)


def magnitude(delta: float) -> str:
    """Romano and others' (2006) words for Cliff's delta."""
    step = int(np.searchsorted([0.147, 0.33, 0.474], abs(delta), "right"))
    return ("negligible", "small", "medium", "large")[step]


def squared_error(values: Array, test_to_train: float = 0.0) -> Array:
    """The variance of each column's mean. Folds overlap, so they add Nadeau and Bengio's term."""
    if len(values) < 2:
        return np.full(values.shape[1:], np.nan)
    return np.asarray(values.var(axis=0, ddof=1) * (1 / len(values) + test_to_train))


def margin(variance: Array, n: int, alpha: float) -> Array:
    """Half the width of a t interval."""
    return np.asarray(stdtrit(max(n - 1, 1), 1 - alpha / 2) * np.sqrt(variance))


def level_by_t(merit: Array, best: int, test_to_train: float, alpha: float) -> Array:
    """Which columns are not behind, by one-sided paired t-tests with Holm's correction."""
    gaps = merit[:, [best]] - merit
    level = gaps.mean(axis=0) <= 1e-12
    behind = gaps[:, ~level]
    t = behind.mean(axis=0) / np.sqrt(np.maximum(squared_error(behind, test_to_train), 1e-30))
    level[~level] = holm(stdtr(len(gaps) - 1, -t)) >= alpha
    return np.asarray(level)


def holm(p: Array) -> Array:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted
