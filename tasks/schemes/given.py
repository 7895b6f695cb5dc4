"""The scheme whose folds came with the data, or from a user's splitter."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Role, Split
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
    needed_roles = frozenset({Role.FOLD})

    @property
    def n_folds(self) -> int:
        assert self.folds
        return self.folds

    def in_words(self) -> str:
        return counted(self.n_folds, "given fold")

    def for_datasets(self, datasets: Sequence[Dataset]) -> Self:
        first = datasets[0]
        for dataset in datasets:
            if not dataset.splits:
                lack = (
                    f"{dataset.source} gives no folds. Name a column with --fold-column, a test "
                    "file with --test-data, or KEEL's tra and tst files together."
                )
                raise InputError(dataset.findings.doubts.get(Role.FOLD, lack))
            if len(dataset.splits) != len(first.splits):
                raise InputError(
                    f"{first.name} has {counted(len(first.splits), 'fold')} and {dataset.name} has "
                    f"{len(dataset.splits)}, but one run has one number of folds. Run them apart."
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
        for dataset in datasets:
            rows = Rows(dataset.y, dataset.roles, given=dataset.splits)
            splits = self.splits(rows, 0)
            for fold, split in enumerate(splits):
                if not len(split.test) or not rows.has_two_classes(split.train):
                    raise InputError(
                        f"{dataset.source}: fold {fold} tests no row, or trains on one class only."
                    )
            notes += _on_purged_rows(dataset, splits)
        return Design({dataset.name: () for dataset in datasets}, notes)

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        return list(rows.given)

    def final_rows(self, rows: Rows) -> np.ndarray:
        from sklearn.model_selection import TimeSeriesSplit

        if not isinstance(self.splitter, TimeSeriesSplit):
            return super().final_rows(rows)
        known = np.arange(len(rows.y) - self.splitter.gap)
        return known[-(self.splitter.max_train_size or len(known)) :]


def _on_purged_rows(dataset: Dataset, splits: list[Split]) -> list[str]:
    purged = sum(len(given.train) - len(used.train) for given, used in zip(dataset.splits, splits))
    if not purged:
        return []
    lead = f"{dataset.name}: training rows that are"
    if dataset.groups is not None:
        return [f"{lead} in a tested row's group stay out ({purged:,})."]
    return [
        f"{lead} copies of a tested row stay out ({purged:,}). --duplicates keep trains on them."
    ]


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
