"""Which data sets a validation scheme can test, and which train for them."""

from collections.abc import Sequence

import numpy as np

from skewbench.experiment.settings import Validation
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, counted, listed
from skewbench.tasks.pooling import matching_columns
from skewbench.tasks.splits import SCHEMES

Design = dict[str, tuple[str, ...]]  # each tested data set, with the others that train for it


def design_of(datasets: Sequence[Dataset], validation: Validation) -> tuple[Design, list[str]]:
    """The design, and a note on each data set that it does not test."""
    if validation.scheme == "cross-version":
        return _across(datasets, _earlier_releases(datasets, validation.train_on), "no earlier release")
    if validation.scheme == "cross-project":
        others = {one.name: sorted(d.name for d in datasets if d.project != one.project) for one in datasets}
        return _across(datasets, others, "no other project")
    problems = {one.name: problem for one in datasets if (problem := _too_small(one, validation))}
    for one in datasets:
        if validation.scheme == "grouped" and one.groups is None:
            raise InputError(
                f"{one.source}: the grouped scheme needs a column of groups. Name it with --group."
            )
        # One tiny member must not make a whole collection unusable.
        if one.name in problems and (not one.from_collection or len(problems) == len(datasets)):
            raise InputError(f"{one.source}: {problems[one.name]}")
    notes = [f"{name} is left out: {problem}" for name, problem in problems.items()]
    return {one.name: () for one in datasets if one.name not in problems}, notes


def _too_small(dataset: Dataset, validation: Validation) -> str | None:
    counts = np.bincount(dataset.y)
    label = int(counts.argmin())
    most, held = int(counts[label]), counted(int(counts[label]), f"{'positive' if label else 'negative'} row")
    if dataset.groups is not None and (groups := len(np.unique(dataset.groups))) < most:
        most, held = groups, counted(groups, "group")
    if most < 2:
        return f"it has only {held}, and training and testing need one each."
    if SCHEMES[validation.scheme].has_folds and most < validation.folds:
        return (
            f"it has only {held}, too few for {validation.folds} folds. At most {most} folds are possible: "
            f"--folds {most}."
        )
    if (
        validation.scheme == "holdout"
        and most * min(validation.test_size, 1 - validation.test_size) < 1 - 1e-9
    ):
        return f"it has only {held}, too few for both sides of a holdout of {validation.test_size:g}."
    return None


def _earlier_releases(datasets: Sequence[Dataset], train_on: str) -> dict[str, list[str]]:
    releases: dict[str, dict[tuple[int, ...], str]] = {}
    for one in datasets:
        if one.version is not None:
            twin = releases.setdefault(one.project, {}).setdefault(_release_order(one), one.name)
            if twin != one.name:
                raise InputError(f"{twin} and {one.name} are the same release. Give each its own `version`.")
    earlier: dict[str, list[str]] = {one.name: [] for one in datasets}
    for project in releases.values():
        names = [project[order] for order in sorted(project)]
        for position, name in enumerate(names):
            earlier[name] = names[:position] if train_on == "all-earlier" else names[:position][-1:]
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


def _across(
    datasets: Sequence[Dataset], trainers: dict[str, list[str]], lack: str
) -> tuple[Design, list[str]]:
    by_name = {one.name: one for one in datasets}
    design = {name: tuple(others) for name, others in trainers.items() if others}
    if not design:
        raise InputError(
            f"Nothing can be tested: each data set has {lack}. Name data sets as project-1.2, "
            "or give each its `project` and `version`."
        )
    for name, others in design.items():
        for other in others:
            if (
                by_name[other].features != by_name[name].features
                or by_name[other].categories
                or by_name[name].categories
            ):
                matching_columns(by_name[name], by_name[other])
    untested = [name for name in trainers if name not in design]
    return design, [f"Not tested, having {lack}: {listed(untested, 40)}."] if untested else []
