"""What every validation scheme must tell."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from skewbench.storage.datasets.dataset import SCHEME_ROLES, Dataset, Role, Split
from skewbench.tasks.schemes.copies import folds_apart, purged
from skewbench.tasks.schemes.folds import stratified_folds


@dataclass(frozen=True)
class Rows:
    """The rows to split. Those from `n_tested` on belong to other data sets."""

    y: np.ndarray
    roles: Mapping[Role, np.ndarray] = field(default_factory=dict)
    n_tested: int | None = None
    given: tuple[Split, ...] = ()  # the folds that came with them

    @property
    def groups(self) -> np.ndarray | None:
        return self.roles.get(Role.GROUP)

    @property
    def copies(self) -> np.ndarray | None:
        return self.roles.get(Role.COPY)

    def has_two_classes(self, rows: np.ndarray) -> bool:
        return bool(np.count_nonzero(np.bincount(self.y[rows])) > 1)

    def folds(self, count: int, seed: int) -> list[Split]:
        """Stratified, with groups whole and copies apart."""
        if self.groups is None and self.copies is not None:
            return folds_apart(self.y, self.copies, count, seed)
        return self.without_copies(stratified_folds(self.y, self.groups, count, seed))

    def inner_folds(self, count: int, seed: int) -> list[Split]:
        """As many of `count` as give both sides two classes at least."""
        rows = replace(self, y=np.unique(self.y, return_inverse=True)[1])
        units = self.copies if self.groups is None else self.groups
        if units is None:
            units = np.arange(len(self.y))
        labels = range(max(rows.y.max(), 1) + 1)
        sizes = sorted(len(np.unique(units[rows.y == label])) for label in labels)
        if (most := sizes[-2]) < 2:
            raise ValueError(
                "by its definition, an inner cross-validation needs two rows of each class"
            )
        splits = rows.folds(min(count, most), seed)
        return [split for split in splits if all(map(rows.has_two_classes, split))]

    def without_copies(self, splits: list[Split]) -> list[Split]:
        return splits if self.copies is None else [purged(split, self.copies) for split in splits]

    def without_tested_groups(self, splits: list[Split]) -> list[Split]:
        return splits if self.groups is None else [purged(split, self.groups) for split in splits]


class Design(NamedTuple):
    trainers: dict[str, tuple[str, ...]]  # each tested data set, with the others that train for it
    notes: list[str]


@dataclass(frozen=True)
class Scheme(ABC):
    """A scheme's fields are the keys of `[validation]` that it takes. It refuses all others."""

    about: ClassVar[str]
    usual_repeats: ClassVar[int] = 1
    allows_balance_first: ClassVar[bool] = True
    # Where it does not, repeats share one test set and tell nothing of sampling error.
    draws_test_rows: ClassVar[bool] = True
    repeats_differ: ClassVar[bool] = True  # in their folds, and not only in the methods' seeds
    fixed_repeats: ClassVar[bool] = False
    usual_test: ClassVar[str] = "corrected-t"  # for the folds of one data set
    needed_roles: ClassVar[frozenset[Role]] = frozenset()  # of those that only some schemes use

    @classmethod
    def key_names(cls) -> list[str]:
        return [key.name for key in fields(cls)]

    @classmethod
    def takes(cls, keys: Collection[str]) -> bool:
        """Whether all of these can take effect together."""
        return set(keys) <= set(cls.key_names())

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """The scheme as a store recorded it."""
        return cls(**{key: settings[key] for key in cls.key_names() if key in settings})

    def settings(self) -> dict[str, Any]:
        """The values of its keys."""
        return {key: getattr(self, key) for key in self.key_names()}

    @property
    def n_folds(self) -> int:
        return 1

    def test_to_train(self, tested: float, trained: float) -> float:
        """The ratio in Nadeau and Bengio's correction, from the cells' test and training rows."""
        return tested / trained

    def in_words(self) -> str:
        return self.about

    def prepare(self, datasets: Sequence[Dataset]) -> list[Dataset]:
        """The data sets as it takes them. A role that it ignores must not count as content."""
        kept = [dataset.without(SCHEME_ROLES - self.needed_roles) for dataset in datasets]
        if Role.FOLD in self.needed_roles:
            return kept
        return [replace(dataset, splits=()) for dataset in kept]

    def for_datasets(self, datasets: Sequence[Dataset]) -> Self:
        """With whatever the prepared data sets decide of it."""
        return self

    @abstractmethod
    def design(self, datasets: Sequence[Dataset]) -> Design:
        """Which data sets it tests. It raises `InputError` for one that it cannot."""

    @abstractmethod
    def draw(self, rows: Rows, seed: int) -> list[Split]:
        """One repeat's folds."""

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        """As drawn, less the training rows that copy a tested row or share its group."""
        return rows.without_tested_groups(rows.without_copies(self.draw(rows, seed)))

    def inner_splits(self, rows: Rows, folds: int, seed: int) -> list[Split]:
        """Folds within a training set, which keep apart what the outer ones keep apart."""
        return rows.inner_folds(folds, seed)

    def final_trainers(self, trainers: Sequence[str]) -> Sequence[str]:
        """Of the data sets that trained for a tested one, those that join it for a final model."""
        return trainers

    def final_rows(self, rows: Rows) -> np.ndarray:
        """The rows that would train if new rows were the next fold."""
        return np.arange(len(rows.y))
