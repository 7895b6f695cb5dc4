"""Which project and release a data set is: by its name, or by a column that says so."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from packaging.version import InvalidVersion, Version

from skewbench.storage.datasets.dataset import Dataset, Release, Role
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.errors import InputError

NAMED = (
    re.compile(
        r"(.+?)[-_ ]+(?:release[-_ ]?|rel[-_ ]?|version[-_ ]?|v|r)?(\d.*|init)", re.IGNORECASE
    ),
    re.compile(
        r"(.+?[a-z])(\d+[._]\d.*)", re.IGNORECASE
    ),  # CM1 and PC1 are projects, but ant1.7 is not
)
PROJECT_NAMES, VERSION_NAMES = ("project", "projectname"), ("version", "release")
# What makes a release's name differ from one that PEP 440 can order.
RESPELLINGS = {
    r"[-_. ]*(incubating|final|ga|release)": "",
    r"(?<=\d)[-_ ](?=\d)": ".",
    r"snapshot": "dev",
    r"(?<![a-z])(milestone|m)(?=[-_.]?\d)": "alpha",
    r" ": "-",
}
STAGE = (
    r"old|new|final|latest|alpha|beta|rc|snapshot|trunk|master|main|dev|head|stable|train|test|copy"
)


def release_in(name: str) -> Release:
    found = next(filter(None, (pattern.fullmatch(name) for pattern in NAMED)), None)
    if found is None:
        return Release(name, None)
    # PROMISE's prop-1 and prop-4 are numbered projects of one company, not releases.
    return Release(found[1], None if found[1] == "prop" else found[2])


def release_order(dataset: Dataset) -> Version:
    text = str(dataset.version).casefold()
    if text == "init":
        return Version("0.dev0")
    for pattern, spelling in RESPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    try:
        if not re.search(
            r"\d[a-z]$", text
        ):  # 1.0a comes before 1.0 in some projects, and after it in others
            return Version(text)
    except InvalidVersion:
        pass
    raise InputError(
        f'{dataset.name}: it is unclear where "{dataset.version}" comes among the releases of '
        f'{dataset.project}. Give it a `version` such as "1.10" or "2.0-beta1", or rename its file so.'
    )


def check_projects_are_clear(datasets: Sequence[Dataset]) -> None:
    """Taken for another project, a release would train for its own successor."""
    by_project = {one.project: one for one in datasets}
    for one, other in itertools.combinations(by_project.values(), 2):
        if not (one.states_project and other.states_project) and _may_be_one(
            one.project, other.project
        ):
            raise InputError(
                f"It is unclear whether {one.name} and {other.name} are of one project. Give each its "
                '`project`, as in { path = "...", project = "..." }, or name the files as project-1.2.'
            )


def _may_be_one(first: str, second: str) -> bool:
    def stem(project: str) -> list[str]:
        words = re.split(r"[-_ .()]+", re.sub(r"(?<=[a-z]{3})\d{2,}$", "", project))
        return [
            word for word in words if word and not re.fullmatch(rf"({STAGE})\d*", word)
        ] or words

    shorter, longer = sorted(map(stem, (first, second)), key=len)
    return longer[: len(shorter)] == shorter or plain(first) == plain(second)


def release_columns(table: RawTable, named: str | None, ruled_out: set[int]) -> list[int]:
    """That of the project and, if there is one too, that of the version."""

    def called(names: tuple[str, ...]) -> list[int]:
        return [
            i for i, name in enumerate(table.header) if plain(name) in names and i not in ruled_out
        ][:1]

    project = [table.find_one(named)] if named else called(PROJECT_NAMES)
    return project and project + called(VERSION_NAMES)


def read_releases(table: RawTable, columns: list[int]) -> tuple[np.ndarray, tuple[Release, ...]]:
    """Each row's release, as a position among those that there are."""
    words = [table.words(column) for column in columns]
    for column, own in zip(columns, words):
        if own.codes.min() < 0:
            problem = "tells the project or release, but this cell is empty.\nFill it in, or remove the row."
            raise table.error(int(own.codes.argmin()), column, problem)
    pairs, codes = np.unique(
        np.column_stack([own.codes for own in words]), axis=0, return_inverse=True
    )
    names = [[own.levels[code] for own, code in zip(words, pair)] for pair in pairs]
    return codes.ravel(), tuple(
        Release(*own) if len(own) > 1 else _in_cell(own[0]) for own in names
    )


def _in_cell(project: str) -> Release:
    """In a column of projects, team-1 and team-2 are two of them, but ant-1.6 and ant-1.7 are not."""
    release = release_in(project)
    return Release(project, None) if (release.version or "").isdecimal() else release


def split_by_release(datasets: Sequence[Dataset]) -> list[Dataset]:
    """A file with a column of projects becomes a data set for each of them, or for each release."""
    parts = [(whole, part) for whole in datasets for part in _parts(whole)]
    uses = Counter(part.name for _, part in parts)
    return [
        replace(part, name=f"{whole.name}:{part.name}")
        if uses[part.name] > 1 and len(whole.releases) > 1
        else part
        for whole, part in parts
    ]


def _parts(dataset: Dataset) -> list[Dataset]:
    if Role.RELEASE in dataset.doubts:
        raise InputError(dataset.doubts[Role.RELEASE])
    if len(dataset.releases) < 2:
        return [dataset]
    return [
        replace(
            dataset.take(np.flatnonzero(dataset.roles[Role.RELEASE] == code)),
            name="-".join(filter(None, release)),
            project=release.project.casefold(),
            version=release.version,
            states_project=True,
            copies_note=None,
        )
        for code, release in enumerate(dataset.releases)
    ]
