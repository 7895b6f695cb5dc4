"""One table from a tested data set and those that train for it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.datasets.inference.copies import row_patterns
from skewbench.storage.datasets.inference.duplicates import with_copies_marked
from skewbench.storage.datasets.readers.raw import plain
from skewbench.storage.errors import InputError, listed


def matching_columns(tested: Dataset, other: Dataset) -> list[int]:
    """Where the other data set keeps each feature of the tested one."""
    own, theirs = (
        {(plain(name), name in one.categories): i for i, name in enumerate(one.features)}
        for one in (tested, other)
    )
    if own.keys() != theirs.keys() or not len(tested.features) == len(own) == len(other.features):
        raise InputError(
            f"{other.name} cannot train for {tested.name}: their features differ in name or kind "
            f"({listed(sorted({name for name, _ in own.keys() ^ theirs.keys()}))}). --ignore leaves a "
            "column out."
        )
    return [theirs[key] for key in own]


def pooled(datasets: Sequence[Dataset], *, all_train: bool = False) -> Dataset:
    """The tested data set's rows first, then the others' in its columns.

    With `all_train`, as for a final model, the first data set's rows train too.
    """
    tested = datasets[0]
    if len(datasets) == 1:
        return tested
    orders = [matching_columns(tested, one) for one in datasets]
    blocks = [one.X[:, order] for one, order in zip(datasets, orders)]
    categories = {}
    for name in tested.categories:
        column = tested.features.index(name)
        spelled = [
            one.categories[one.features[order[column]]] for one, order in zip(datasets, orders)
        ]
        categories[name] = levels = tuple(sorted(set().union(*spelled)))
        for block, own in zip(blocks, spelled):
            recoded = np.array([*map(levels.index, own), np.nan])
            block[:, column] = recoded[np.nan_to_num(block[:, column], nan=-1).astype(int)]
    X, y = np.ascontiguousarray(np.vstack(blocks)), np.concatenate([one.y for one in datasets])
    roles = {
        role: np.concatenate([one.roles.get(role, np.full(len(one.y), np.nan)) for one in datasets])
        for role in tested.roles.keys() - {Role.GROUP, Role.COPY}  # each data set numbers its own
    }
    roles[Role.RELEASE] = np.repeat(np.arange(len(datasets)), [len(one.y) for one in datasets])
    rows = np.concatenate([one.rows for one in datasets])
    whole = replace(tested, X=X, y=y, rows=rows, categories=categories, roles=roles)
    if not tested.copies_apart:
        return whole
    # For inner folds. A module that an earlier release had too is the past, so it may train for this one.
    n_tested = 0 if all_train else len(tested.y)
    training = replace(tested, X=X[n_tested:], y=y[n_tested:], roles={})
    copies = with_copies_marked(training, row_patterns(training.X)).roles.get(Role.COPY)
    if copies is None:
        return whole
    return replace(whole, roles=roles | {Role.COPY: np.r_[-1 - np.arange(n_tested), copies]})
