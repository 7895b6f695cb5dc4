"""The column that tells when each row happened, and the columns that are made from it."""

import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from skewbench.storage.datasets.readers.cells import DATE, matches
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.schema.columns import read_columns
from skewbench.storage.datasets.schema.numbers import holds_numbers, plain_numbers, trimmed
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

EVENT = (
    r"(commit(t?er|ted)?|author(ed)?|change|creat(ed|ion|e)|event|record(ed)?|trans(action)?|tx|txn"
    r"|order|purchase|sale|invoice|report(ed)?|open(ed)?|submi(t|tted|ssion)|observ(ed|ation)"
    r"|measure(d|ment)|visit|admi(t|tted|ssion)|application|build|merged?|log(ged)?|unix|epoch"
    r"|posted)"
)
WHEN = r"(date|time|timestamp|datetime|datum|ts|dt|day|when|at|on)"
# A date of birth, or of the last change, is no time of the row itself.
PLAIN_NAME = re.compile(
    rf"({EVENT}|{EVENT}?{WHEN}{{1,2}}|{WHEN}(of)?{EVENT})(utc|unix|unixtimestamp|ms)?"
)
# A "time" of small numbers is more often how long it took.
NO_DURATION = re.compile(r"date|timestamp")
MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
DATE_LIKE = rf"(?i)^({DATE.pattern}|\d{{4}}-\d\d$|.*\b({MONTH}).*\d\d)"
DAY_AND_MONTH = r"^(\d\d?)([./-])(\d\d?)[./-]\d\d"
EPOCH_SECONDS = (3e8, 4.2e9)  # 1979 to 2103
SAMPLE_ROWS = 200
FEWEST_CHANGED = 5  # rows that differ from the rest, for a steady rise to be no chance


class Times:
    """One number per row: seconds since 1970 if `by_clock`, or else in the column's own unit."""

    def __init__(self, values: np.ndarray, by_clock: bool) -> None:
        self.values, self.by_clock = values, by_clock

    @cached_property
    def _order(self) -> np.ndarray:
        return np.argsort(self.values, kind="stable")

    def sorts_like(self, other: "Times") -> bool:
        ours, theirs = (np.unique(times.values, return_inverse=True)[1] for times in (self, other))
        return np.array_equal(ours, theirs)

    def explains(self, values: np.ndarray) -> bool:
        """Whether a column follows from the time alone, like a year, a weekday or a day count."""
        # A real feature fails on a few rows, and so costs no pass over a large table.
        sample = self._sample
        if not self._explains(values[sample], self._sample_calendar, self.values[sample]):
            return False
        changed = len(values) - np.unique(values, return_counts=True)[1].max()
        return changed >= FEWEST_CHANGED and self._explains(
            values[self._order], self._whole_calendar, self.values[self._order]
        )

    @cached_property
    def _sample(self) -> np.ndarray:
        return self._order[:: -(-len(self.values) // SAMPLE_ROWS)]

    @cached_property
    def _sample_calendar(self) -> list[np.ndarray]:
        return self._calendar(self._sample)

    @cached_property
    def _whole_calendar(self) -> list[np.ndarray]:
        return self._calendar(self._order)

    def _calendar(self, rows: np.ndarray) -> list[np.ndarray]:
        """The year, and then the other parts of each date."""
        if not self.by_clock:
            return []
        at = pd.to_datetime(self.values[rows].astype(np.int64), unit="s")
        parts = [
            at.year,
            at.quarter,
            at.month,
            at.isocalendar().week,
            at.day,
            at.day_of_year,
            at.day_of_week,
            at.day_of_week >= 5,
            at.hour,
            at.minute,
            12 * at.year + at.month,
            4 * at.year + at.quarter,
        ]
        return [np.asarray(part, dtype=int) for part in parts]

    @staticmethod
    def _explains(values: np.ndarray, calendar: list[np.ndarray], times: np.ndarray) -> bool:
        steps = np.diff(values)
        if ((steps >= 0).all() or (steps <= 0).all()) and not steps[np.diff(times) == 0].any():
            return True
        # The year turns at another hour elsewhere.
        if calendar and (values == calendar[0]).mean() >= 0.99:
            return True
        levels = pd.factorize(values)[0]
        return any(np.array_equal(levels, pd.factorize(part)[0]) for part in calendar)


def likely_time_columns(table: RawTable, among: Iterable[int]) -> list[int]:
    return [
        i for i in among if PLAIN_NAME.fullmatch(plain(table.header[i])) and _holds_times(table, i)
    ]


def holds_dates(table: RawTable, column: int) -> bool:
    sample = table.columns[column].slice(0, SAMPLE_ROWS)
    if plain_numbers(sample) is not None:
        return column in table.dates
    return len(text := trimmed(sample).drop_null()) > 0 and matches(text, DATE_LIKE).mean() > 0.5


def _holds_times(table: RawTable, column: int) -> bool:
    if holds_dates(table, column):
        return True
    cells = pd.to_numeric(table.columns[column].slice(0, SAMPLE_ROWS).to_pandas(), errors="coerce")
    if 2 * cells.count() <= len(cells):
        return False
    values, name = cells.dropna().to_numpy(float), plain(table.header[column])
    if not re.search(WHEN, name):
        return epoch_seconds(values) is not None and name.endswith("ed")
    return epoch_seconds(values) is not None or bool(NO_DURATION.search(name) and values.min() > 31)


def the_one_time(table: RawTable, columns: list[int], options: ReadOptions) -> Times:
    first, *others = (read_times(table, column, options) for column in columns)
    if not all(map(first.sorts_like, others)):
        names = listed(f'"{table.header[column]}"' for column in columns)
        raise InputError(
            f"{table.origin}: {names} could each be the time of a row. Choose one with --time."
        )
    return first


def read_times(table: RawTable, column: int, options: ReadOptions) -> Times:
    cells = table.columns[column]
    if options.time_format is None and (plain_numbers(cells) is not None or holds_numbers(cells)):
        as_numbers = replace(table, numeric={column}, nominal=set(), textual=set())
        numbers = read_columns(as_numbers, [column], ReadOptions(decimal=options.decimal))
        times = _of_numbers(numbers[column].values)
    else:
        times = Times(_of_text(table, column, options.time_format), by_clock=True)
    if (unknown := np.isnan(times.values)).any():
        cell = str(cells[row := int(unknown.argmax())].as_py() or "").strip()[:60]
        problem = f'holds "{cell}", which is no date' if cell not in ("", "nan") else "is empty"
        raise table.error(
            row,
            column,
            f"is the time, but this cell {problem}.\nCorrect it, or give --time-format.",
        )
    return times


def epoch_seconds(values: np.ndarray) -> np.ndarray | None:
    """From seconds, milliseconds or finer. None if the values are no such times."""
    if not (least := np.fmin.reduce(values)) >= EPOCH_SECONDS[0]:
        return None
    seconds = values / 1000.0 ** np.floor(np.log10(least / EPOCH_SECONDS[0]) / 3)
    return seconds if np.nanmax(seconds) <= EPOCH_SECONDS[1] else None


def _of_numbers(values: np.ndarray) -> Times:
    if (seconds := epoch_seconds(values)) is not None:
        return Times(seconds, by_clock=True)
    for layout, digits in (("%Y%m%d", 8), ("%Y%m%d%H%M%S", 14)):
        if ((values >= 19 * 10 ** (digits - 2)) & (values < 22 * 10 ** (digits - 2))).all():
            seconds = _seconds(pd.Series(values.astype(np.int64).astype(str)), format=layout)
            if not np.isnan(seconds).any():
                return Times(seconds, by_clock=True)
    return Times(values, by_clock=False)


def _of_text(table: RawTable, column: int, layout: str | None) -> np.ndarray:
    codes, levels = pd.factorize(trimmed(table.columns[column].cast("string")).to_pandas())
    texts = pd.Series(levels)
    if layout:
        try:
            seconds = _seconds(texts, format=layout)
        except ValueError as error:
            raise InputError(f"{table.origin}: --time-format: {error}") from error
    else:
        seconds = _seconds(texts, format="ISO8601")
        # A date with no year would fall in this one.
        rest = np.isnan(seconds) & texts.str.match(DATE_LIKE).to_numpy(bool)
        if rest.any():
            day_first = _day_comes_first(table, column, texts[rest])
            seconds[rest] = _seconds(texts[rest], format="mixed", dayfirst=day_first)
    return np.asarray(np.r_[seconds, np.nan][codes])


def _day_comes_first(table: RawTable, column: int, texts: pd.Series) -> bool:
    parts = texts.str.extract(DAY_AND_MONTH).dropna()
    if parts.empty:
        return False
    first_is_day, second_is_day = (bool((parts[i].astype(int) > 12).any()) for i in (0, 2))
    if first_is_day != second_is_day or (not first_is_day and (parts[1] == ".").all()):
        return not second_is_day
    raise InputError(
        f'{table.origin}: column "{table.header[column]}" is the time, but it does not tell '
        f'whether the day or the month comes first, as in "{texts[parts.index[0]]}".\n'
        'Say which, as in --time-format "%d/%m/%Y" or --time-format "%m/%d/%Y %H:%M".'
    )


def _seconds(texts: pd.Series, **how: object) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # of the formats that it tried
        moments = pd.to_datetime(texts, utc=True, errors="coerce", **how)
    return np.array((moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds(), dtype=float)
