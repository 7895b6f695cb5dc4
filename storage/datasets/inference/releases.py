"""Which project and release a data set is: by its name, or by a column that says so."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from packaging.version import InvalidVersion, Version

from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.datasets.provenance import Release
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.errors import InputError

NAMED = (
    re.compile(
        r"(.+?)[-_ ]+(?:release[-_ ]?|rel[-_ ]?|version[-_ ]?|v|r)?(\d.*|init)", re.IGNORECASE
    ),
    # CM1 and PC1 are projects, but ant1.7 is not.
    re.compile(r"(.+?[a-z])(\d+[._]\d.*)", re.IGNORECASE),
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
    lineage = dataset.lineage
    text = str(lineage.version).casefold()
    if text == "init":
        return Version("0.dev0")
    for pattern, spelling in RESPELLINGS.items():
        text = re.sub(pattern, spelling, text)
    # 1.0a comes before 1.0 in some projects, and after it in others.
    if not re.search(r"\d[a-z]$", text):
        with suppress(InvalidVersion):
            return Version(text)
    raise InputError(
        f'{dataset.name}: it is unclear where "{lineage.version}" comes among the releases of '
        f'{lineage.project}. Give it a `version` such as "1.10" or "2.0-beta1", or rename its '
        "file so."
    )


def check_projects_are_clear(datasets: Sequence[Dataset]) -> None:
    """Taken for another project, a release would train for its own successor."""
    by_project = {dataset.lineage.project: dataset for dataset in datasets}
    for first, second in itertools.combinations(by_project.values(), 2):
        both_stated = first.lineage.states_project and second.lineage.states_project
        if not both_stated and _may_be_the_same(first.lineage.project, second.lineage.project):
            raise InputError(
                f"It is unclear whether {first.name} and {second.name} are of one project. "
                'Give each its `project`, as in { path = "...", project = "..." }, or name the '
                "files as project-1.2."
            )


def _may_be_the_same(first: str, second: str) -> bool:
    def stem(project: str) -> list[str]:
        words = re.split(r"[-_ .()]+", re.sub(r"(?<=[a-z]{3})\d{2,}$", "", project))
        telling = [word for word in words if word and not re.fullmatch(rf"({STAGE})\d*", word)]
        return telling or words

    shorter, longer = sorted(map(stem, (first, second)), key=len)
    return longer[: len(shorter)] == shorter or plain(first) == plain(second)


def release_columns(table: RawTable, named: str | None, ruled_out: set[int]) -> list[int]:
    """That of the project and, if there is one too, that of the version."""

    def called(names: tuple[str, ...]) -> list[int]:
        found = [i for i, name in enumerate(table.header) if plain(name) in names]
        return [i for i in found if i not in ruled_out][:1]

    project = [table.find_one(named)] if named else called(PROJECT_NAMES)
    return project and project + called(VERSION_NAMES)


def read_releases(table: RawTable, columns: list[int]) -> tuple[np.ndarray, tuple[Release, ...]]:
    """Each row's release, as a position among those that there are."""
    by_column = [table.words(column) for column in columns]
    for column, words in zip(columns, by_column):
        if words.codes.min() < 0:
            raise table.error(
                int(words.codes.argmin()),
                column,
                "tells the project or release, but this cell is empty.\n"
                "Fill it in, or remove the row.",
            )
    by_row = np.column_stack([words.codes for words in by_column])
    distinct, codes = np.unique(by_row, axis=0, return_inverse=True)
    rows = [[words.levels[code] for words, code in zip(by_column, row)] for row in distinct]
    releases = tuple(Release(*cells) if len(cells) > 1 else _in_cell(cells[0]) for cells in rows)
    return codes.ravel(), releases


def _in_cell(project: str) -> Release:
    """In a column, team-1 and team-2 are two projects, but ant-1.6 and ant-1.7 are not."""
    release = release_in(project)
    return Release(project, None) if (release.version or "").isdecimal() else release


def split_by_release(datasets: Sequence[Dataset]) -> list[Dataset]:
    """A file with a column of projects becomes a data set for each of them, or for each release."""
    parts = [(whole, part) for whole in datasets for part in _parts(whole)]
    uses = Counter(part.name for _, part in parts)
    return [
        replace(part, name=f"{whole.name}:{part.name}")
        if uses[part.name] > 1 and len(whole.lineage.releases) > 1
        else part
        for whole, part in parts
    ]


def _parts(dataset: Dataset) -> list[Dataset]:
    if doubt := dataset.findings.doubts.get(Role.RELEASE):
        raise InputError(doubt)
    if len(dataset.lineage.releases) < 2:
        return [dataset]
    parts = []
    for code, release in enumerate(dataset.lineage.releases):
        part = dataset.take(np.flatnonzero(dataset.roles[Role.RELEASE] == code))
        lineage = dataset.lineage._replace(
            project=release.project.casefold(), version=release.version, states_project=True
        )
        name = "-".join(filter(None, release))
        parts.append(replace(part, name=name, lineage=lineage).with_copies_note(None))
    return parts
