"""The schemes that train and test within one data set."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Split
from skewbench.storage.errors import InputError, counted
from skewbench.tasks.schemes.copies import deal, units_of
from skewbench.tasks.schemes.scheme import Design, Rows, Scheme

MOST_DRAWS = 1000


class Within(Scheme):
    def design(self, datasets: Sequence[Dataset]) -> Design:
        problems = {
            dataset.name: problem for dataset in datasets if (problem := self._too_small(dataset))
        }
        for dataset in datasets:
            # One tiny member must not make a whole collection unusable.
            can_go = dataset.provenance.request.whole_collection and len(problems) < len(datasets)
            if dataset.name in problems and not can_go:
                raise InputError(f"{dataset.source}: {problems[dataset.name]}")
        notes = [f"{name} is left out: {problem}" for name, problem in problems.items()]
        tested = [dataset.name for dataset in datasets if dataset.name not in problems]
        return Design(dict.fromkeys(tested, ()), notes)

    def _too_small(self, dataset: Dataset) -> str | None:
        units = int(dataset.class_sizes.min())
        rarest = dataset.classes[dataset.class_sizes.argmin()]
        has, others = f"it has only {counted(units, f'{rarest} row')}", ""
        if dataset.groups is not None and (groups := len(np.unique(dataset.groups))) < units:
            units, has = groups, f"it has only {counted(groups, 'group')}"
        elif dataset.is_multiclass:
            has = f'class "{rarest}" has only {counted(units, "row")}'
            others = (
                " You can merge that class with another, remove its rows, or make two with "
                "--positive."
            )
        lack = "and training and testing need one each." if units < 2 else self._lack(units)
        return lack and f"{has}, {lack}{others}"

    def _lack(self, units: int) -> str | None:
        """Why so many minority rows, or groups, are too few."""
        return None


@dataclass(frozen=True)
class KFold(Within):
    folds: int = 10

    about = "stratified k-fold cross-validation"

    @property
    def n_folds(self) -> int:
        return self.folds

    def in_words(self) -> str:
        return self.about.replace("k-fold", f"{self.folds}-fold")

    def _lack(self, units: int) -> str | None:
        if units >= self.folds:
            return None
        return (
            f"too few for {self.folds} folds. At most {units} folds are possible: --folds {units}."
        )

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        return rows.folds(self.folds, seed)


@dataclass(frozen=True)
class FiveByTwo(Within):
    folds: int = 2

    about = "5 × 2 cross-validation"
    usual_repeats, fixed_repeats, usual_test = 5, True, "5x2"

    def __post_init__(self) -> None:
        if self.folds != 2:
            raise InputError(f'The scheme "5x2" has 2 folds, and not {self.folds}.', "folds")

    @property
    def n_folds(self) -> int:
        return self.folds

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        return rows.folds(self.n_folds, seed)


class GroupedKFold(KFold):
    about = "stratified k-fold cross-validation with each group in one fold"
    allows_balance_first = False

    def design(self, datasets: Sequence[Dataset]) -> Design:
        for dataset in datasets:
            if dataset.groups is None:
                raise InputError(
                    f"{dataset.source}: the grouped scheme needs a column of groups. "
                    "Name it with --group."
                )
        return super().design(datasets)


@dataclass(frozen=True)
class Holdout(Within):
    test_size: float = 0.3

    about = "stratified holdout"

    def in_words(self) -> str:
        return f"{self.about} of {self.test_size:.0%}"

    def _lack(self, units: int) -> str | None:
        if units * min(self.test_size, 1 - self.test_size) >= 1 - 1e-9:
            return None
        return f"too few for both sides of a holdout of {self.test_size:g}."

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        from sklearn.model_selection import GroupShuffleSplit, StratifiedShuffleSplit

        if rows.groups is None and rows.copies is not None:
            parts = deal(rows.y, rows.copies, [1 - self.test_size, self.test_size], seed)
            return [Split(np.flatnonzero(parts == 0), np.flatnonzero(parts == 1))]
        kind = StratifiedShuffleSplit if rows.groups is None else GroupShuffleSplit
        train, test = next(
            kind(1, test_size=self.test_size, random_state=seed).split(rows.y, rows.y, rows.groups)
        )
        return [Split(np.sort(train), np.sort(test))]


class Bootstrap(Within):
    about = "out-of-sample bootstrap"
    usual_repeats = 100

    def test_to_train(self, tested: float, trained: float) -> float:
        # Of distinct rows: a sample misses a share of 1/e, however many rows it draws twice.
        return 1 / (math.e - 1)

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        """Train on a sample with replacement, and test on the rest. Each side needs two classes."""
        random = np.random.default_rng(seed)
        units = np.arange(len(rows.y))
        if rows.groups is not None:
            units = np.unique(rows.groups, return_inverse=True)[1]
        elif rows.copies is not None:
            units = units_of(rows.y, rows.copies, 1 / math.e)
        count = units.max() + 1
        for _ in range(MOST_DRAWS):
            draws = np.bincount(random.integers(count, size=count), minlength=count)[units]
            (split,) = rows.without_copies(
                [Split(np.repeat(np.arange(len(units)), draws), np.flatnonzero(draws == 0))]
            )
            if all(map(rows.has_two_classes, split)):
                return [split]
        raise ValueError("no bootstrap sample leaves both classes on both sides")
