"""Splitting rows so that none is tested by a model that its copy trained.

Copies stay together, unless there are so many that they would skew a fold. Those are spread over
the folds, and left out of the training wherever one of them is tested.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Split

MOST_OF_A_FOLD = 0.5  # of any class
FEWEST_TO_SPREAD = 10


def purged(split: Split, copies: np.ndarray) -> Split:
    return Split(split.train[~np.isin(copies[split.train], copies[split.test])], split.test)


def _by_class(units: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Classes × units, as counts of rows."""
    return np.array([np.bincount(units, y == label) for label in np.unique(y)])


def units_of(y: np.ndarray, copies: np.ndarray, share: float) -> np.ndarray:
    """A number for each set of rows that must stay together, where this share of all is tested."""
    copies = pd.factorize(copies)[0]
    counts = _by_class(copies, y)
    too_many = (counts > MOST_OF_A_FOLD * share * counts.sum(axis=1, keepdims=True)).any(axis=0)
    spread = (too_many & (counts.sum(axis=0) >= FEWEST_TO_SPREAD))[copies]
    return np.asarray(pd.factorize(np.where(spread, len(y) + np.arange(len(y)), copies))[0])


def deal(y: np.ndarray, copies: np.ndarray, shares: Sequence[float], seed: int) -> np.ndarray:
    """Each row's part. Every part gets its share of each class, as nearly as whole units allow."""
    units, random = units_of(y, copies, min(shares)), np.random.default_rng(seed)
    counts = _by_class(units, y).T
    by_size, room = counts.sum(axis=0).argsort(kind="stable"), np.outer(shares, counts.sum(axis=0))
    rarity = (counts[:, by_size] > 0).argmax(axis=1)  # the position of each unit's rarest class
    held, parts = np.zeros(room.shape), np.empty(len(counts), int)
    order = random.permutation(len(counts))
    single = counts[order].sum(axis=1) == 1
    # Units with a rare class go first, while there is most choice. Single rows then even it out.
    for unit in sorted(order[~single], key=rarity.__getitem__):
        label = by_size[rarity[unit]]
        parts[unit] = ((held[:, label] + counts[unit, label] / 2) / room[:, label]).argmin()
        held[parts[unit]] += counts[unit]
    for label in range(counts.shape[1]):
        singles = order[single & (counts[order, label] == 1)]
        most_per_part = min(len(singles), int(room[:, label].max()) + 2)
        turns = (held[:, label] + 0.5 + np.arange(most_per_part)[:, None]) / room[:, label]
        parts[singles] = np.argsort(turns.ravel(), kind="stable")[: len(singles)] % len(shares)
    return np.asarray(parts[units])


def folds_apart(y: np.ndarray, copies: np.ndarray, folds: int, seed: int) -> list[Split]:
    parts = deal(y, copies, [1 / folds] * folds, seed)
    return [
        purged(Split(np.flatnonzero(parts != fold), np.flatnonzero(parts == fold)), copies)
        for fold in range(folds)
    ]
