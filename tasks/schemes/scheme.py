"""What every validation scheme must tell."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.tasks.schemes.folds import Split, inner_folds


@dataclass(frozen=True)
class Rows:
    """The rows to split. Those from `n_own` on belong to other data sets."""

    y: np.ndarray
    roles: Mapping[Role, np.ndarray] = field(default_factory=dict)
    n_own: int | None = None

    @property
    def groups(self) -> np.ndarray | None:
        return self.roles.get(Role.GROUP)


class Design(NamedTuple):
    trainers: dict[str, tuple[str, ...]]  # each tested data set, with the others that train for it
    notes: list[str]  # on the data sets that are not tested


@dataclass(frozen=True)
class Scheme(ABC):
    """Its fields are the keys of `[validation]`. Each scheme reads those that apply to it."""

    folds: int = 10
    test_size: float | None = None
    train_on: str = "all-earlier"

    about: ClassVar[str]
    usual_repeats: ClassVar[int] = 1
    allows_balance_first: ClassVar[bool] = True
    # Where it does not, repeats share one test set and tell nothing of sampling error.
    draws_test_rows: ClassVar[bool] = True

    @property
    def n_folds(self) -> int:
        return 1

    @property
    def held_out(self) -> float | None:
        """The test share, if the results depend on it."""
        return None

    def test_to_train(self, tested: float, trained: float) -> float:
        """The ratio in Nadeau and Bengio's correction, from the rows that cells tested and trained on."""
        return tested / trained

    def in_words(self) -> str:
        return self.about

    @abstractmethod
    def design(self, datasets: Sequence[Dataset]) -> Design:
        """Which data sets it tests. It raises `InputError` for one that it cannot."""

    @abstractmethod
    def splits(self, rows: Rows, seed: int) -> list[Split]:
        """One repeat's folds."""

    def inner_splits(self, rows: Rows, folds: int, seed: int) -> list[Split]:
        """Folds within a training set, which keep apart what the outer ones keep apart."""
        return inner_folds(rows.y, rows.groups, folds, seed)
