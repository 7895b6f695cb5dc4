"""One table from a tested data set and those that train for it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import LOCAL_ROLES, Dataset, Role
from skewbench.storage.datasets.inference.copies import row_patterns
from skewbench.storage.datasets.inference.duplicates import with_copies_marked
from skewbench.storage.datasets.readers.raw import plain
from skewbench.storage.errors import InputError, listed


def matching_columns(tested: Dataset, other: Dataset) -> list[int]:
    """Where the other data set keeps each feature of the tested one."""
    wanted, offered = _positions(tested), _positions(other)
    are_distinct = len(tested.features) == len(wanted) == len(other.features)
    if wanted.keys() != offered.keys() or not are_distinct:
        differing = sorted({name for name, _ in wanted.keys() ^ offered.keys()})
        raise InputError(
            f"{other.name} cannot train for {tested.name}: their features differ in name or kind "
            f"({listed(differing)}). --ignore leaves a column out."
        )
    return [offered[key] for key in wanted]


def _positions(dataset: Dataset) -> dict[tuple[str, bool], int]:
    """Of the features, by their plain name and whether they are categorical."""
    return {(plain(name), name in dataset.categories): i for i, name in enumerate(dataset.features)}


def pooled(datasets: Sequence[Dataset], *, all_train: bool = False) -> Dataset:
    """The tested data set's rows first, then the others' in its columns.

    With `all_train`, as for a final model, the first data set's rows train too.
    """
    tested = datasets[0]
    if len(datasets) == 1:
        return tested
    orders = [matching_columns(tested, part) for part in datasets]
    blocks = [part.X[:, order] for part, order in zip(datasets, orders)]
    categories = {}
    for name in tested.categories:
        column = tested.features.index(name)
        spelled = [
            part.categories[part.features[order[column]]] for part, order in zip(datasets, orders)
        ]
        categories[name] = levels = tuple(sorted(set().union(*spelled)))
        for block, part_levels in zip(blocks, spelled):
            recoded = np.array([*map(levels.index, part_levels), np.nan])
            block[:, column] = recoded[np.nan_to_num(block[:, column], nan=-1).astype(int)]
    X = np.ascontiguousarray(np.vstack(blocks))
    y = np.concatenate([part.y for part in datasets])
    roles = {
        role: np.concatenate(
            [part.roles.get(role, np.full(len(part.y), np.nan)) for part in datasets]
        )
        for role in tested.roles.keys() - LOCAL_ROLES
    }
    roles[Role.RELEASE] = np.repeat(np.arange(len(datasets)), [len(part.y) for part in datasets])
    if any(part.groups is not None for part in datasets):
        roles[Role.GROUP] = _groups(datasets)
    rows = np.concatenate([part.rows for part in datasets])
    whole = replace(tested, X=X, y=y, rows=rows, categories=categories, roles=roles)
    if not tested.copies_apart:
        return whole
    # For inner folds. A module that an earlier release had too is the past, so it may train.
    n_tested = 0 if all_train else len(tested.y)
    training = replace(tested, X=X[n_tested:], y=y[n_tested:], roles={})
    copies = with_copies_marked(training, row_patterns(training.X)).roles.get(Role.COPY)
    if copies is None:
        return whole
    return replace(whole, roles=roles | {Role.COPY: np.r_[-1 - np.arange(n_tested), copies]})


def _groups(datasets: Sequence[Dataset]) -> np.ndarray:
    """For inner folds. Each data set has its own groups, and a row with none is one by itself."""
    numbered, taken = [], 0
    for part in [*datasets[1:], datasets[0]]:  # the tested rows' groups shift no other's number
        groups = np.arange(len(part.y)) if part.groups is None else pd.factorize(part.groups)[0]
        numbered.append(taken + groups)
        taken += groups.max() + 1
    return np.concatenate([numbered[-1], *numbered[:-1]])
