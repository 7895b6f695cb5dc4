"""Validation schemes: which rows train and which test."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = np.ndarray
Split = tuple[Array, Array]


@dataclass(frozen=True)
class Population:
    """The rows to split. Those from `n_own` on belong to other data sets."""

    y: Array
    groups: Array | None
    n_own: int


@dataclass(frozen=True)
class Splitting:
    scheme: str
    folds: int
    test_size: float


def _folds(y: Array, groups: Array | None, folds: int, seed: Any) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    if groups is None:
        return list(StratifiedKFold(folds, shuffle=True, random_state=seed).split(y, y))
    # The groups are renumbered at random because the splitter's own shuffle upsets its stratification.
    renumbered = np.random.default_rng(seed).permutation(groups.max() + 1)[groups]
    return list(StratifiedGroupKFold(folds).split(y, y, renumbered))


def kfold(rows: Population, how: Splitting, seed: int) -> list[Split]:
    return _folds(rows.y, rows.groups, how.folds, seed)


def holdout(rows: Population, how: Splitting, seed: int) -> list[Split]:
    from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

    splitter = StratifiedShuffleSplit if rows.groups is None else GroupShuffleSplit
    train, test = next(
        splitter(1, test_size=how.test_size, random_state=seed).split(rows.y, rows.y, rows.groups)
    )
    return [(np.sort(train), np.sort(test))]


def bootstrap(rows: Population, how: Splitting, seed: int) -> list[Split]:
    """Train on a sample with replacement and test on the rows it missed. Both must hold both classes."""
    random = np.random.default_rng(seed)
    units = np.arange(len(rows.y)) if rows.groups is None else np.unique(rows.groups, return_inverse=True)[1]
    count = units.max() + 1
    for _ in range(1000):
        copies = np.bincount(random.integers(count, size=count), minlength=count)[units]
        split = np.repeat(np.arange(len(units)), copies), np.flatnonzero(copies == 0)
        if all(0 < rows.y[side].sum() < len(side) for side in split):
            return [split]
    raise ValueError("no bootstrap sample leaves both classes on both sides")


def other_datasets(rows: Population, how: Splitting, seed: int) -> list[Split]:
    return [(np.arange(rows.n_own, len(rows.y)), np.arange(rows.n_own))]


@dataclass(frozen=True)
class Scheme:
    about: str
    split: Callable[[Population, Splitting, int], list[Split]]
    has_folds: bool = False
    repeats: int = 1


SCHEMES = {
    "kfold": Scheme("stratified k-fold cross-validation", kfold, has_folds=True),
    "holdout": Scheme("stratified holdout", holdout),
    "grouped": Scheme(
        "stratified k-fold cross-validation with each group in one fold", kfold, has_folds=True
    ),
    "bootstrap": Scheme("out-of-sample bootstrap", bootstrap, repeats=100),
    "cross-version": Scheme("training on earlier releases and testing on the next", other_datasets),
    "cross-project": Scheme("training on all other projects", other_datasets),
}


def inner_splits(y: Array, groups: Array | None, folds: int, seed: Any) -> list[Split]:
    """Folds within a training set: as many of `folds` as give both sides both classes."""
    y = np.unique(y, return_inverse=True)[1]
    most = min(
        np.sum(y == label) if groups is None else len(np.unique(groups[y == label])) for label in (0, 1)
    )
    if most < 2:
        raise ValueError("by its definition, an inner cross-validation needs two rows of each class")
    splits = _folds(y, groups, min(folds, int(most)), seed)
    return [split for split in splits if all(len(np.unique(y[side])) > 1 for side in split)]
