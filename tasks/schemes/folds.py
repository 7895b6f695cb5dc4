"""Stratified folds, for a data set or within a training set."""

from typing import Any, NamedTuple

import numpy as np


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def stratified_folds(y: np.ndarray, groups: np.ndarray | None, folds: int, seed: Any) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        return list(map(Split._make, StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y)))
    # The groups are renumbered at random because the splitter's own shuffle upsets its stratification.
    renumbered = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    return list(map(Split._make, StratifiedGroupKFold(folds).split(y, y, renumbered)))


def inner_folds(y: np.ndarray, groups: np.ndarray | None, folds: int, seed: Any) -> list[Split]:
    """As many of `folds` as give both sides both classes."""
    y = np.unique(y, return_inverse=True)[1]
    most = min(
        np.sum(y == label) if groups is None else len(np.unique(groups[y == label])) for label in (0, 1)
    )
    if most < 2:
        raise ValueError("by its definition, an inner cross-validation needs two rows of each class")
    splits = stratified_folds(y, groups, min(folds, int(most)), seed)
    return [split for split in splits if all(len(np.unique(y[side])) > 1 for side in split)]
