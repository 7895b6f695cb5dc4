"""Which column is the target. It is guessed only where one reading is plausible."""

import re
from pathlib import PurePath

import pyarrow.compute as pc

from skewbench.storage.datasets.readers.cells import words
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.readers.target_names import GENERAL_NAMES, names_defects
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

EVENT_NAME = re.compile(
    r"(is|has)?(churn|attrition|fraud|default|exit|surviv|readmitt?|fail|bankrupt)(ed|ure|al)?"
)
TELLING = {"buggy": 1, "clean": 0, "positive": 1, "negative": 0, "defective": 1, "nondefective": 0}
ANSWERS = {"y": 1, "n": 0, "yes": 1, "no": 0, "true": 1, "false": 0, "t": 1, "f": 0}
MOST_LABELS_TO_GUESS, SAMPLE_ROWS = 20, 10_000


class _Columns:
    """Those that the user has not ruled out, by position."""

    def __init__(self, table: RawTable, options: ReadOptions) -> None:
        self.table, self.positive = table, set(map(plain, options.positive))
        ruled_out = table.named([*options.ignore, *options.keep])
        self.names = {i: name for i, name in enumerate(table.header) if name and i not in ruled_out}

    def levels(self, column: int) -> set[str]:
        """Its labels in plain form, or none if it has too many to be a target."""
        cells = self.table.columns[column].slice(0, SAMPLE_ROWS)
        if pc.count_distinct(cells).as_py() > 3 * MOST_LABELS_TO_GUESS:
            return set()
        found = words(cells, declared=column in self.table.nominal).levels
        if len(found) > MOST_LABELS_TO_GUESS:
            return set()
        return {text if text == "-1" else plain(text) for text in found}

    def holds_labels(self, column: int) -> bool:
        levels = self.levels(column)
        known = levels <= {*TELLING, *ANSWERS} or levels in ({"0", "1"}, {"-1", "1"})
        return len(levels) > 1 and (self.positive <= levels if self.positive else known)

    def by_name(self) -> list[int]:
        defects = [i for i, name in self.names.items() if names_defects(name)]
        # A column called "class" often holds the names of Java classes.
        general = [
            i for i, name in self.names.items() if plain(name) in GENERAL_NAMES and self.levels(i)
        ]
        named = defects + list(filter(self.holds_labels, general)) if defects else general
        if named:
            if not defects and not self.positive and all(len(self.levels(i)) > 2 for i in named):
                return named + self._events()  # a passenger's class, beside whether they survived
            return [i for i in named if self.positive and self.holds_labels(i)] or named
        return found if len(found := self._events()) == 1 else []

    def _events(self) -> list[int]:
        subject = plain(PurePath(self.table.origin).name.partition(".")[0])
        events = [
            i
            for i, name in self.names.items()
            if plain(name) == subject or EVENT_NAME.fullmatch(plain(name))
        ]
        return list(filter(self.holds_labels, events))

    def by_content(self) -> list[int]:
        """Where there is no header, the target is by custom at one end."""
        asked = list(self.names)
        if not self.table.has_header:
            asked = sorted({min(asked), max(asked)})
        telling = [i for i in asked if self.holds_labels(i) and self.levels(i) <= TELLING.keys()]
        if telling:
            return telling
        return [
            i
            for i in asked
            if self.holds_labels(i) or (not self.table.has_header and len(self.levels(i)) == 2)
        ]

    def shares(self, column: int) -> str:
        found = self.table.words(column)
        count, label = min(
            (int((found.codes == code).sum()), spellings[0])
            for code, spellings in enumerate(found.spellings)
        )
        return f'"{self.names[column]}" ({count / len(found.codes):.0%} {label})'


def likely_targets(table: RawTable, options: ReadOptions) -> list[int]:
    """Several only where their names say so, and then they must agree."""
    columns = _Columns(table, options)
    if not columns.names:
        raise InputError(f"{table.origin}: no column is left to be the target.")
    if named := columns.by_name():
        return named
    candidates, last = columns.by_content(), max(columns.names)
    if candidates == [last] or (
        len(candidates) == 1 and columns.levels(candidates[0]) <= TELLING.keys()
    ):
        return candidates
    if candidates:
        choice = f"It could be {listed(map(columns.shares, candidates), 12)}."
    else:
        choice = f"The columns are {listed(columns.names.values(), 12)}."
    if len(columns.levels(last)) == 2 and last not in candidates:
        first, second = (spellings[0] for spellings in table.words(last).spellings[:2])
        choice += (
            f'\nThe last column holds "{first}" and "{second}": for it, give '
            f'--target "{columns.names[last]}" and --positive "{first}" or --positive "{second}".'
        )
    raise InputError(
        f"{table.origin}: cannot tell which column is the target. Name it with --target. {choice}"
    )
