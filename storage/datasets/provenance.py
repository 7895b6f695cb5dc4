"""Where a data set came from, and how to read it again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skewbench.storage.datasets.alteration import Alteration


class FileLayout(NamedTuple):
    """How a data set's file was read, so that new rows can be read alike."""

    unnamed_columns: int | None = None  # their number, where it has no header
    keys: Mapping[str, Any] = {}  # the read options in `LAYOUT_KEYS`


class TimeColumn(NamedTuple):
    name: str
    by_clock: bool  # whether times are seconds since 1970, or in a unit of their own


class FileNames(NamedTuple):
    """Those that it was read from. A name shows no folder, and is empty for a DataFrame."""

    name: str = ""
    test_name: str | None = None  # where the test rows came apart
    pattern: str | None = None  # where KEEL's files of folds make it up
    other_paths: tuple[str, ...] = ()  # beside its source


@dataclass(frozen=True)
class Request:
    """What the user asked for."""

    keys: dict[str, Any] = field(default_factory=dict)  # of its `Source`, with a name and no paths
    collection: str | None = None
    member: str = ""  # its name there
    whole_collection: bool = False  # and not this member by name
    series: tuple[Alteration, ...] = ()  # one for each variant

    @property
    def name(self) -> str:
        """Variants, and the releases in one file, share it."""
        return str(self.keys["name"])


@dataclass(frozen=True)
class Provenance:
    source: str = ""  # a path, or words for a DataFrame
    files: FileNames = field(default_factory=FileNames)
    request: Request = field(default_factory=Request)
    layout: FileLayout = field(default_factory=FileLayout)
    target: str = ""
    positive: str = ""  # the rule in words, such as "> 0"
    time_column: TimeColumn | None = None
    states_folds: bool = False  # and has not only a column that seems to hold some


class Release(NamedTuple):
    project: str
    version: str | None


class Lineage(NamedTuple):
    """Which release of which project it is."""

    project: str = ""
    version: str | None = None
    states_project: bool = False  # and is not only named as if it were of one
    releases: tuple[Release, ...] = ()  # where a column names them
