"""The schemes in which other data sets train for the tested one."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, listed
from skewbench.tasks.pooling import matching_columns
from skewbench.tasks.schemes.folds import Split
from skewbench.tasks.schemes.scheme import Design, Rows, Scheme


class _Across(Scheme):
    allows_balance_first = False
    draws_test_rows = False
    lack: ClassVar[str]  # what a data set has that cannot be tested

    @abstractmethod
    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]: ...

    def design(self, datasets: Sequence[Dataset]) -> Design:
        by_name, candidates = {one.name: one for one in datasets}, self._trainers(datasets)
        trainers = {name: tuple(others) for name, others in candidates.items() if others}
        if not trainers:
            raise InputError(
                f"Nothing can be tested: each data set has {self.lack}. Name data sets as project-1.2, "
                "or give each its `project` and `version`."
            )
        for name, others in trainers.items():
            tested = by_name[name]
            for other in map(by_name.__getitem__, others):
                if other.features != tested.features or other.categories or tested.categories:
                    matching_columns(tested, other)
        untested = [name for name in candidates if name not in trainers]
        notes = [f"Not tested, having {self.lack}: {listed(untested, 40)}."] if untested else []
        return Design(trainers, notes)

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        assert rows.n_own
        return [Split(np.arange(rows.n_own, len(rows.y)), np.arange(rows.n_own))]


class CrossProject(_Across):
    about = "training on all other projects"
    lack = "no other project"

    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]:
        return {
            one.name: sorted(other.name for other in datasets if other.project != one.project)
            for one in datasets
        }


class CrossVersion(_Across):
    about = "training on earlier releases and testing on the next"
    lack = "no earlier release"

    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]:
        releases: dict[str, dict[tuple[int, ...], str]] = {}
        for one in datasets:
            if one.version is not None:
                twin = releases.setdefault(one.project, {}).setdefault(_release_order(one), one.name)
                if twin != one.name:
                    raise InputError(
                        f"{twin} and {one.name} are the same release. Give each its own `version`."
                    )
        earlier: dict[str, list[str]] = {one.name: [] for one in datasets}
        for project in releases.values():
            names = [project[order] for order in sorted(project)]
            for position, name in enumerate(names):
                earlier[name] = names[:position] if self.train_on == "all-earlier" else names[:position][-1:]
        return earlier


def _release_order(dataset: Dataset) -> tuple[int, ...]:
    if str(dataset.version).casefold() == "init":
        return ()
    try:
        return tuple(int(part) for part in str(dataset.version).split("."))
    except ValueError:
        raise InputError(
            f'{dataset.name}: a version is numbers with dots, such as "1.10", not "{dataset.version}".'
        ) from None
