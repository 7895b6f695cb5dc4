"""Features that give the label away. Only their owner can tell whether they are known before it."""

import itertools
import math
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError

NEAR_PERFECT_AUC = 0.99
OUTSTANDING_AUC = 0.97  # enough, where every other feature errs several times as often
LEAD = 5
# Of a flag: the share of its rows in the rare class, and of that class in it.
PURITY, COVERAGE = 0.98, 0.1
LUCK = 1e-4  # the chance of a false alarm, over all of a table's features
ROWS_PER_CLASS, COLUMNS_AT_ONCE = 3000, 2000


class Suspect(NamedTuple):
    feature: str
    evidence: str


def check_for_leaks(dataset: Dataset) -> None:
    vouched, target = dataset.findings.vouched, dataset.provenance.target
    if vouched.issuperset(dataset.features):
        return
    if found := [suspect for suspect in suspects(dataset) if suspect.feature not in vouched]:
        flags = {
            flag: " ".join(f"{flag} {shlex.quote(suspect.feature)}" for suspect in found)
            for flag in ("--ignore", "--keep")
        }
        raise InputError(
            f'{dataset.source}: some features seem to give away the target "{target}".\n'
            + "".join(f'- "{feature}": {evidence}.\n' for feature, evidence in found)
            + f"Leave out each that is known only once the label is: {flags['--ignore']}\n"
            + f"Keep each that would be known in time for a prediction: {flags['--keep']}"
        )


def suspects(dataset: Dataset) -> list[Suspect]:
    by_class = [_spread(np.flatnonzero(dataset.y == label)) for label in range(dataset.n_classes)]
    rows = np.concatenate(by_class)
    found = dict(_flags(dataset, dataset.X[rows], dataset.y[rows]))
    found.update(_separators(dataset, by_class))
    return [
        Suspect(dataset.features[column], evidence) for column, evidence in sorted(found.items())
    ]


def _spread(rows: np.ndarray) -> np.ndarray:
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), ROWS_PER_CLASS)).astype(int)]


def _separators(dataset: Dataset, by_class: list[np.ndarray]) -> Iterator[tuple[int, str]]:
    """Features that tell every two classes apart. That some two lie far apart is only usual."""
    aucs = np.ones(len(dataset.features))
    for pair in itertools.combinations(by_class, 2):
        if (aucs := np.minimum(aucs, _between(dataset, *pair))).max() < OUTSTANDING_AUC:
            return
    runner_up = np.sort(np.r_[0.5, aucs])[-2]
    stands_out = (aucs >= OUTSTANDING_AUC) & (LEAD * (1 - aucs) <= 1 - runner_up)
    high = (aucs >= NEAR_PERFECT_AUC) | stands_out
    if high.sum() > max(len(aucs) / 2, 2) or 1 < len(aucs) == high.sum():
        return  # when most features tell the classes apart, the classes are just far apart
    *_, second, largest = sorted(map(len, by_class))
    spread = math.sqrt((second + largest + 1) / (12 * second * largest))
    for column in np.flatnonzero(high).tolist():
        if math.erfc((aucs[column] - 0.5) / spread / math.sqrt(2)) * len(aucs) < LUCK:
            between = " or more between any two classes" if dataset.is_multiclass else ""
            yield column, f"alone it has an AUC of {aucs[column]:.3f}{between}"


def _between(dataset: Dataset, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each feature's AUC for two sets of rows, whichever way it points."""
    X, y = dataset.X[np.r_[first, second]], np.repeat([0, 1], [len(first), len(second)])
    for name in dataset.categories:
        column = dataset.features.index(name)
        X[:, column] = _share_of_positives(np.nan_to_num(X[:, column], nan=-1).astype(int) + 1, y)
    aucs = np.concatenate(
        [_aucs(X[:, i : i + COLUMNS_AT_ONCE], y) for i in range(0, X.shape[1], COLUMNS_AT_ONCE)]
    )
    return np.where(
        np.isin(dataset.features, list(dataset.categories)), aucs, np.maximum(aucs, 1 - aucs)
    )


def _share_of_positives(levels: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of positives at each row's level. One too rare to tell gets the overall share."""
    counts, positives = np.bincount(levels), np.bincount(levels, y)
    return np.asarray(np.where(counts >= 5, positives / np.maximum(counts, 1), y.mean())[levels])


def _aucs(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of each column, with its gaps at the median."""
    ranks = pd.DataFrame(X).rank().to_numpy()
    known = ~np.isnan(ranks)
    middle, gaps = (known.sum(axis=0) + 1) / 2, (~known).sum(axis=0)
    ranks = np.where(known, ranks + gaps * (np.sign(ranks - middle) + 1) / 2, middle + gaps / 2)
    positives = y.sum()
    return np.asarray(
        (y @ ranks - positives * (positives + 1) / 2) / (positives * (len(y) - positives))
    )


def _flags(dataset: Dataset, X: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, str]]:
    """Values that mark much of the rare class and little else, as a kind of failure does."""
    rare = dataset.n_classes - 1 - int(dataset.class_sizes[::-1].argmin())
    ordered = np.sort(X[y != rare], axis=0)
    usual = ordered[len(ordered) // 2]  # a flag is off in nearly all of the other class
    same = (ordered == usual) | (np.isnan(ordered) & np.isnan(usual))
    for column in np.flatnonzero(same.mean(axis=0) > 0.9).tolist():
        values = dataset.X[:, column]
        marked = ~np.isnan(values) if np.isnan(usual[column]) else values != usual[column]
        yield from _if_pure(dataset, column, marked, rare, "depart from its usual value")
    for column in np.flatnonzero(np.isnan(X[y == rare]).mean(axis=0) >= COVERAGE / 2).tolist():
        yield from _if_pure(dataset, column, np.isnan(dataset.X[:, column]), rare, "lack it")
    for name, levels in dataset.categories.items():
        column = dataset.features.index(name)
        codes = np.nan_to_num(X[y == rare, column], nan=len(levels)).astype(int)
        counts = np.bincount(codes)[: len(levels)]
        for level in np.flatnonzero(counts >= COVERAGE / 2 * (y == rare).sum()):
            marked = dataset.X[:, column] == level
            yield from _if_pure(dataset, column, marked, rare, f'hold "{levels[level]}"')


def _if_pure(
    dataset: Dataset, column: int, marked: np.ndarray, rare: int, how: str
) -> Iterator[tuple[int, str]]:
    in_class = dataset.y == rare
    hits, count = int(in_class[marked].sum()), int(marked.sum())
    if (
        hits >= max(PURITY * count, COVERAGE * in_class.sum())
        and in_class.mean() ** hits * len(dataset.features) < LUCK
    ):
        evidence = f"{count:,} rows {how}, and {hits:,} of them are {dataset.classes[rare]}"
        yield column, f"{evidence} ({in_class.mean():.0%} of all rows are)"
