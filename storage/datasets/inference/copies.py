"""Rows with equal features."""

import numpy as np
import pandas as pd

FIRST_COLUMNS = 6


def row_patterns(X: np.ndarray) -> np.ndarray:
    """A number per row, equal for rows whose features are equal, and counted in row order."""
    hashes = _hashes(X[:, :FIRST_COLUMNS], np.zeros(len(X), np.uint64))
    # Most rows differ in their first columns already, and need no look at the rest.
    if np.diff(np.sort(hashes)).all():
        return np.arange(len(X))
    alike = pd.Series(hashes).duplicated(keep=False).to_numpy()
    hashes[alike] = _hashes(X[alike, FIRST_COLUMNS:], hashes[alike])
    return np.asarray(pd.factorize(hashes)[0])


def _hashes(X: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    for column in X.T:
        canonical = np.where(np.isnan(column), np.nan, column + 0.0)  # one zero, and one NaN
        hashes = pd.util.hash_array(hashes ^ canonical.view(np.uint64))
    return hashes


def count_repeats(patterns: np.ndarray) -> int:
    return len(patterns) - int(patterns.max()) - 1


def chance_explains(X: np.ndarray, patterns: np.ndarray) -> bool:
    """Whether the features are so coarse that shuffling each leaves half as many equal rows."""
    shuffled = np.random.default_rng(0).permuted(X, axis=0)
    return 2 * count_repeats(row_patterns(shuffled)) >= count_repeats(patterns)
