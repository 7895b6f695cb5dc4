"""The schemes in which other data sets train for the tested one."""

import itertools
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Split
from skewbench.storage.datasets.inference.releases import (
    check_projects_are_clear,
    release_order,
    split_by_release,
)
from skewbench.storage.errors import InputError, counted, listed
from skewbench.tasks.schemes.pooling import matching_columns
from skewbench.tasks.schemes.scheme import Design, Rows, Scheme


class Across(Scheme):
    allows_balance_first = False
    draws_test_rows = False
    lack: ClassVar[str]  # what a data set has that cannot be tested

    @abstractmethod
    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]: ...

    def prepare(self, datasets: Sequence[Dataset]) -> list[Dataset]:
        return super().prepare(split_by_release(datasets))

    def design(self, datasets: Sequence[Dataset]) -> Design:
        check_projects_are_clear(datasets)
        by_name = {dataset.name: dataset for dataset in datasets}
        candidates = self._trainers(datasets)
        trainers = {name: tuple(others) for name, others in candidates.items() if others}
        if not trainers:
            raise InputError(
                f"Nothing can be tested: each data set has {self.lack}. Name data sets as "
                "project-1.2, or give each its `project` and `version`."
            )
        for name, others in trainers.items():
            tested = by_name[name]
            for other in map(by_name.__getitem__, others):
                if other.classes != tested.classes:
                    raise InputError(
                        f"{other.name} cannot train for {tested.name}: its classes are "
                        f"{listed(other.classes)}, and not {listed(tested.classes)}."
                    )
                if other.features != tested.features or other.categories or tested.categories:
                    matching_columns(tested, other)
        untested = [name for name in candidates if name not in trainers]
        notes = [f"Not tested, having {self.lack}: {listed(untested, 40)}."] if untested else []
        return Design(trainers, [self._overview(datasets), *notes])

    def _in_order(self, releases: list[Dataset]) -> list[Dataset]:
        """Those of one project. Only a scheme that goes by their order may insist on one."""
        with suppress(InputError):
            return sorted(releases, key=release_order)
        return releases

    def _overview(self, datasets: Sequence[Dataset]) -> str:
        lines = []
        for project, releases in _by_project(datasets).items():
            names = [
                dataset.lineage.version or dataset.name for dataset in self._in_order(releases)
            ]
            lines.append(f"  {project}: {', '.join(names)}")
        heading = f"{counted(len(lines), 'project')}, with their releases in order:"
        return "\n".join([heading, *lines])

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        assert rows.n_tested
        return [Split(np.arange(rows.n_tested, len(rows.y)), np.arange(rows.n_tested))]

    def splits(self, rows: Rows, seed: int) -> list[Split]:
        """Another data set trains whole: a module that did not change is still its past."""
        return self.draw(rows, seed)


class CrossProject(Across):
    about = "training on all other projects"
    lack = "no other project"

    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]:
        return {
            tested.name: sorted(
                other.name for other in datasets if other.lineage.project != tested.lineage.project
            )
            for tested in datasets
        }


@dataclass(frozen=True)
class CrossVersion(Across):
    train_on: str = "all-earlier"

    about = "training on earlier releases and testing on the next"
    lack = "no earlier release"

    def final_trainers(self, trainers: Sequence[str]) -> Sequence[str]:
        # The tested release is the previous one of the next.
        return trainers if self.train_on == "all-earlier" else ()

    def _trainers(self, datasets: Sequence[Dataset]) -> dict[str, list[str]]:
        earlier: dict[str, list[str]] = {dataset.name: [] for dataset in datasets}
        versioned = [dataset for dataset in datasets if dataset.lineage.version is not None]
        for releases in _by_project(versioned).values():
            if len(releases) == 1:
                continue
            ordered = sorted(releases, key=release_order)
            for position, (before, release) in enumerate(itertools.pairwise(ordered)):
                if release_order(before) == release_order(release):
                    raise InputError(
                        f"{before.name} and {release.name} are the same release. "
                        "Give each its own `version`."
                    )
                first = 0 if self.train_on == "all-earlier" else position
                earlier[release.name] = [other.name for other in ordered[first : position + 1]]
        return earlier


def _by_project(datasets: Sequence[Dataset]) -> dict[str, list[Dataset]]:
    projects: dict[str, list[Dataset]] = {}
    for dataset in datasets:
        projects.setdefault(dataset.lineage.project, []).append(dataset)
    return projects
