"""What becomes of rows with equal features."""

from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.datasets.inference.copies import chance_explains, count_repeats, row_patterns
from skewbench.storage.errors import InputError, counted


def settle_duplicates(dataset: Dataset, how: str) -> Dataset:
    if how == "keep":
        return dataset
    patterns = row_patterns(dataset.X)
    if how == "group":
        if dataset.groups is not None:
            raise InputError(
                f'{dataset.source}: give either a group column or duplicates = "group".'
            )
        return replace(dataset, roles=dataset.roles | {Role.GROUP: patterns})
    if how == "drop":
        repeated = pd.Series(dataset.n_classes * patterns + dataset.y).duplicated().to_numpy()
        return dataset.take(np.flatnonzero(~repeated)).noting(
            f"{counted(int(repeated.sum()), 'duplicate row')} dropped"
        )
    return with_copies_marked(replace(dataset, copies_apart=True), patterns)


def with_copies_marked(dataset: Dataset, patterns: np.ndarray) -> Dataset:
    if not (repeats := count_repeats(patterns)):
        return dataset
    lead = f"{counted(repeats, 'row')} with the features of an earlier one"
    if chance_explains(dataset.X, patterns):
        return dataset.with_copies_note(
            f"{lead}: with features this coarse that is chance, so they are no copies"
        )
    if min(len(np.unique(patterns[dataset.y == label])) for label in range(dataset.n_classes)) < 2:
        return dataset.with_copies_note(
            f"{lead}: one class is all copies of one row, so its scores say nothing of new rows"
        )
    marked = replace(dataset, roles=dataset.roles | {Role.COPY: patterns})
    return marked.with_copies_note(f"{lead}: no copy trains a model that tests another")
