"""A table as a reader found it, before any column has a role."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import pyarrow as pa

from skewbench.storage.errors import InputError, unknown

MOST_NAMES = 2**17


@lru_cache(maxsize=MOST_NAMES)
def plain(name: str) -> str:
    """A column's name without the case, spacing and punctuation that people vary."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass
class RawTable:
    origin: str
    header: list[str]
    columns: list[pa.Array]  # text, or float64 where the format has numbers of its own
    place: Callable[[int], str]  # where a data row is, in the user's terms
    nominal: set[int] = field(default_factory=set)  # columns that the format declares categorical
    numeric: set[int] = field(default_factory=set)  # and those that it declares numeric
    target: str | None = None
    inputs: list[str] | None = None
    points_may_group_digits: bool = False
    notes: list[str] = field(default_factory=list)

    def error(self, row: int, column: int, problem: str) -> InputError:
        return InputError(f'{self.origin}, {self.place(row)}: column "{self.header[column]}" {problem}')

    def find(self, name: str) -> list[int]:
        """The columns with this name, preferring an exact spelling."""
        found = [i for i, own in enumerate(self.header) if own == name]
        found = found or [i for i, own in enumerate(self.header) if plain(own) == plain(name)]
        if not found:
            raise InputError(f"{self.origin}: {unknown('column', name, self.header)}")
        return found

    def find_one(self, name: str) -> int:
        found = self.find(name)
        if len(found) > 1:
            raise InputError(f'{self.origin}: {len(found)} columns are named "{name}". Rename all but one.')
        return found[0]
