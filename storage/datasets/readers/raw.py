"""A table as a reader found it, before any column has a role."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from skewbench.storage.datasets.dataset import Split
from skewbench.storage.datasets.readers.cells import Words, words
from skewbench.storage.errors import InputError, unknown

MOST_NAMES = 2**17


@lru_cache(maxsize=MOST_NAMES)
def plain(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


class Declared(NamedTuple):
    """The columns of a collection's files."""

    targets: tuple[str, ...] = ()  # each file has one of these, unless its format names it
    not_features: tuple[str, ...] = ()
    time: str | None = None
    size: str | None = None
    target_is_last: bool = False


@dataclass
class RawTable:
    origin: str
    header: list[str]
    columns: list[pa.Array]  # text, or float64 where the format has numbers of its own
    address_of: Callable[[int], str]  # where a data row is, in the user's terms
    nominal: set[int] = field(default_factory=set)  # columns that the format declares categorical
    numeric: set[int] = field(default_factory=set)  # and those that it declares numeric
    textual: set[int] = field(default_factory=set)  # or text, dates included
    dates: set[int] = field(default_factory=set)
    not_features: set[int] = field(default_factory=set)  # as a collection declares
    has_header: bool = True
    target: str | None = None
    inputs: list[str] | None = None
    points_may_group_digits: bool = False
    notes: list[str] = field(default_factory=list)
    splits: tuple[Split, ...] = ()  # where it was joined from training and test files
    origin_of: Callable[[int], str] | None = None  # and there, each row's file
    # Where the source has types: its columns at these positions, untouched and with all its rows.
    originals: Callable[[list[int]], pd.DataFrame] | None = None

    def full_address(self, row: int) -> str:
        origin = self.origin_of(row) if self.origin_of else self.origin
        return f"{origin}, {self.address_of(row)}"

    def error(self, row: int, column: int, problem: str) -> InputError:
        return InputError(f'{self.full_address(row)}: column "{self.header[column]}" {problem}')

    def check_has_rows(self) -> None:
        if not self.columns or not len(self.columns[0]):
            raise InputError(f"{self.origin}: the table has no data rows.")

    def find(self, name: str) -> list[int]:
        """The columns with this name, preferring an exact spelling."""
        if not self.has_header and re.fullmatch(r"-\d+", name):  # counted from the end
            name = str(len(self.header) + 1 + int(name))
        found = [i for i, text in enumerate(self.header) if text == name]
        found = found or [i for i, text in enumerate(self.header) if plain(text) == plain(name)]
        if not found:
            raise InputError(f"{self.origin}: {unknown('column', name, self.header)}")
        return found

    def named(self, names: Iterable[str]) -> set[int]:
        return {column for name in names for column in self.find(name)}

    def words(self, column: int) -> Words:
        return words(self.columns[column], declared=column in self.nominal)

    def take(self, rows: np.ndarray) -> "RawTable":
        columns = [column.take(rows) for column in self.columns]
        taken = replace(self, columns=columns)
        taken.address_of = lambda row: self.address_of(int(rows[row]))
        if origin_of := self.origin_of:
            taken.origin_of = lambda row: origin_of(int(rows[row]))
        return taken

    def declaring(self, declared: Declared) -> "RawTable":
        targets = self.header[-1:] if declared.target_is_last else declared.targets
        target = self.target or next((name for name in targets if name in self.header), None)
        others = {
            i for i, name in enumerate(self.header) if name in (target, *declared.not_features)
        }
        return replace(self, target=target, not_features=others)

    def find_one(self, name: str) -> int:
        found = self.find(name)
        if len(found) > 1:
            raise InputError(
                f'{self.origin}: {len(found)} columns are named "{name}". Rename all but one.'
            )
        return found[0]
