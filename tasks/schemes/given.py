"""The scheme whose folds came with the data, or from a user's splitter."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Role, Split
from skewbench.storage.datasets.inference.labels import FEWEST_FOR_NO_SLIP
from skewbench.storage.errors import InputError, counted
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.schemes.scheme import Design, Rows, Scheme


@dataclass(frozen=True)
class Given(Scheme):
    folds: int | None = None  # the data decide it. Where it is stated, they must agree
    splitter: Any = None

    about = "the folds that were given"
    allows_balance_first = False
    repeats_differ = False
    own_roles = frozenset({Role.FOLD})

    @property
    def n_folds(self) -> int:
        assert self.folds
        return self.folds

    def in_words(self) -> str:
        return counted(self.n_folds, "given fold")

    def for_datasets(self, datasets: Sequence[Dataset]) -> Self:
        first = datasets[0]
        for one in datasets:
            if not one.splits:
                lack = (
                    f"{one.source} gives no folds. Name a column with --fold-column, a test file with "
                    "--test-data, or KEEL's tra and tst files together."
                )
                raise InputError(one.doubts.get(Role.FOLD, lack))
            if len(one.splits) != len(first.splits):
                raise InputError(
                    f"{first.name} has {counted(len(first.splits), 'fold')} and {one.name} has "
                    f"{len(one.splits)}, but one run has one number of folds. Run them apart."
                )
        if self.folds not in (None, len(first.splits)):
            raise InputError(
                f"{first.source} gives {counted(len(first.splits), 'fold')}, so `folds` cannot be "
                f"{self.folds}. Leave it out, or draw other folds with --scheme kfold."
            )
        # The data sets hold the splitter's folds by now, so the workers need none of its code.
        return replace(self, folds=len(first.splits), splitter=None)

    def design(self, datasets: Sequence[Dataset]) -> Design:
        notes = [f"Validation: {self.in_words()}."]
        for one in datasets:
            rows = Rows(one.y, one.roles, given=one.splits)
            splits = self.splits(rows, 0)
            for fold, split in enumerate(splits):
                if not len(split.test) or not rows.has_two_classes(split.train):
                    raise InputError(
                        f"{one.source}: fold {fold} tests no row, or trains on one class only."
                    )
            _check_for_a_slip(one)
            if dropped := sum(
                len(given.train) - len(own.train) for given, own in zip(one.splits, splits)
            ):
                cause = (
                    "in a tested row's group"
                    if one.groups is not None
                    else "copies of a tested row"
                )
                way_out = " --duplicates keep trains on them." * (one.groups is None)
                notes.append(
                    f"{one.name}: training rows that are {cause} stay out ({dropped:,}).{way_out}"
                )
        return Design({one.name: () for one in datasets}, notes)

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        return rows.without_tested_groups(rows.without_copies(list(rows.given)))

    def final_rows(self, rows: Rows) -> np.ndarray:
        from sklearn.model_selection import TimeSeriesSplit

        if not isinstance(self.splitter, TimeSeriesSplit):
            return super().final_rows(rows)
        known = np.arange(len(rows.y) - self.splitter.gap)
        return known[-(self.splitter.max_train_size or len(known)) :]


def _check_for_a_slip(dataset: Dataset) -> None:
    """A label that is misspelt in a test file would otherwise be one more class."""
    trained = np.concatenate([dataset.y[split.train] for split in dataset.splits])
    for label in np.setdiff1d(dataset.y, trained).tolist():
        if (size := dataset.class_sizes[label]) < FEWEST_FOR_NO_SLIP:
            raise InputError(
                f'{dataset.source}: the label "{dataset.classes[label]}" is on {counted(size, "test row")} '
                "and no training row. Correct it, or remove those rows."
            )


def split_by(splitter: Any, dataset: Dataset, seed: int) -> Dataset:
    """With a scikit-learn splitter's folds. One that shuffles with no seed of its own gets one."""
    splitter, name = copy.deepcopy(splitter), type(splitter).__name__
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter.random_state = seed_for(seed, dataset.name, "splitter")
    rows, groups = np.arange(len(dataset.y)), [] if dataset.groups is None else [dataset.groups]
    try:
        splits = tuple(
            Split(rows[train], rows[test])
            for train, test in splitter.split(dataset.table, dataset.y, *groups)
        )
    except Exception as error:
        raise InputError(f"{dataset.source}: {name} cannot split it: {error}") from error
    if any(np.isin(split.test, split.train).any() for split in splits):
        raise InputError(f"{dataset.source}: {name} tests rows that it also trains on.")
    return replace(dataset, splits=splits)
