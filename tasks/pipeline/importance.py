"""Permutation importance: how much AUC a fitted pipeline loses when one feature is shuffled."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.metrics.many_classes import aucs
from skewbench.tasks.metrics.two_classes import Scored
from skewbench.tasks.preprocessing.encoding import codes, from_codes, take_rows

SHUFFLES = 5
VALUES_AT_ONCE = 2**21  # asking a model about many copies at once saves most of the time


def importances(
    prepare: Callable[[Features], Features],
    score: Callable[[Features], np.ndarray],
    X: Features,
    test: Scored,
    names: Sequence[str],
    seed: int,
    *,
    row_by_row: bool,
) -> dict[str, np.ndarray]:
    """`X` are the test rows before any step, so a category, or a number and its gaps, moves whole.

    A model that answers `row_by_row` is not asked again about a row that reaches it unchanged.
    """
    rows, usual, orders = codes(X), codes(prepare(X)), _orders(len(X), seed)
    shuffles = [(column, order) for column in range(X.shape[1]) for order in orders]
    at_once, left = max(1, VALUES_AT_ONCE // rows.size), list[float]()
    for start in range(0, len(shuffles), at_once):
        batch = shuffles[start : start + at_once]
        copies = np.repeat(rows[None], len(batch), axis=0)
        for copy, (column, order) in zip(copies, batch):
            copy[:, column] = rows[order, column]
        stacked = copies.reshape(-1, X.shape[1])
        prepared = prepare(from_codes(stacked, X) if isinstance(X, pd.DataFrame) else stacked)
        changed = (codes(prepared).reshape(len(batch), *usual.shape) != usual).any(axis=2) | (
            not row_by_row
        )
        scores = np.repeat(test.score[None], len(batch), axis=0)
        if changed.any():
            scores[changed] = score(take_rows(prepared, np.flatnonzero(changed)))
        left.extend(aucs(test.y, scores))
    lost = aucs(test.y, test.score[None]) - np.reshape(left, (-1, SHUFFLES))
    return {
        "feature": np.array(names, dtype=object),
        "importance": lost.mean(axis=1),
        "sd": lost.std(axis=1),
    }


def _orders(rows: int, seed: int) -> list[np.ndarray]:
    """The very shuffles of scikit-learn's `permutation_importance`, so that it can check these."""
    random = np.random.RandomState(np.random.RandomState(seed).randint(2**31))
    shuffle, orders = np.arange(rows), [np.arange(rows)]
    for _ in range(SHUFFLES):
        random.shuffle(shuffle)
        orders.append(orders[-1][shuffle])
    return orders[1:]
