"""Remarks that a reader of a table must not miss."""

import logging
from enum import Enum, auto
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger("skewbench")


class Concern(Enum):
    LEFT_OUT = auto()
    PARTIAL = auto()
    SHUFFLED = auto()
    PROTOCOL = auto()
    SAW_TESTED = auto()


class Caveat(str):
    """A note that knows its kind. All other notes only explain, and are plain text."""

    concern: Concern

    def __new__(cls, text: str, concern: Concern = Concern.LEFT_OUT) -> Self:
        caveat = super().__new__(cls, text)
        caveat.concern = concern
        return caveat


def prefixed(prefix: str, note: str) -> str:
    return Caveat(prefix + note, note.concern) if isinstance(note, Caveat) else prefix + note


def log_caveats(table: "pd.DataFrame") -> "pd.DataFrame":
    """A DataFrame does not show its notes, so those on what it leaves out are logged."""
    for note in dict.fromkeys(table.attrs["notes"]):
        if isinstance(note, Caveat):
            log.warning(note)
    return table
