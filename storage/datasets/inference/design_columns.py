"""The columns that place a row: in time, in a project, and in a fold.

Only some schemes need them, so a fault in one that was merely guessed is kept until it matters.
"""

from dataclasses import dataclass, field

import numpy as np

from skewbench.storage.datasets.dataset import Release, Role, Split
from skewbench.storage.datasets.inference import releases, roles, times
from skewbench.storage.datasets.inference.fold_column import likely_fold_column, read_folds
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed


@dataclass
class Placing:
    per_row: dict[Role, np.ndarray] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)  # why these columns are no features
    doubts: dict[Role, str] = field(default_factory=dict)
    when: times.Times | None = None
    time_column: str | None = None
    parts: tuple[Release, ...] = ()
    splits: tuple[Split, ...] = ()


def find_placing(table: RawTable, options: ReadOptions, target: int, *, guess: bool) -> Placing:
    placing = Placing()
    spoken_for = {target} | table.named([*options.ignore, *options.keep, *options.categorical])
    free = [i for i in range(len(table.header)) if guess and i not in spoken_for]
    _add_time(placing, table, options, target, free)
    _add_folds(placing, table, options, target, free)
    if guess:
        _add_releases(placing, table, options, {target} | table.named(options.ignore))
    return placing


def _add_time(
    placing: Placing, table: RawTable, options: ReadOptions, target: int, free: list[int]
) -> None:
    columns = (
        [table.find_one(options.time)] if options.time else times.likely_time_columns(table, free)
    )
    if columns == [target]:
        raise InputError(
            f'{table.origin}: "{options.time}" cannot be both the target and the time.'
        )
    if not columns:
        return
    placing.reasons |= dict.fromkeys(columns, roles.TIME)
    try:
        placing.when = times.the_one_time(table, columns, options)
    except InputError as error:
        if options.time:
            raise
        placing.doubts[Role.TIME] = f"{error}\nTo do without the time, name another --scheme."
        return
    if options.time or np.ptp(placing.when.values):  # one date for all rows is that of the file
        placing.per_row[Role.TIME], placing.time_column = (
            placing.when.values,
            table.header[columns[0]],
        )


def _add_folds(
    placing: Placing, table: RawTable, options: ReadOptions, target: int, free: list[int]
) -> None:
    placing.splits = table.splits
    if table.splits and options.fold_column:
        raise InputError(
            f"{table.origin}: its test rows are given already, so it takes no --fold-column."
        )
    column = (
        table.find_one(options.fold_column)
        if options.fold_column
        else likely_fold_column(table, free)
    )
    if column == target:
        raise InputError(
            f'{table.origin}: "{options.fold_column}" cannot be both the target and the folds.'
        )
    if column is None:
        return
    placing.reasons[column] = roles.FOLDS
    try:
        placing.splits = table.splits or read_folds(table, column)
    except InputError as error:
        if options.fold_column:
            raise
        placing.doubts[Role.FOLD] = str(error)


def _add_releases(
    placing: Placing, table: RawTable, options: ReadOptions, ruled_out: set[int]
) -> None:
    if not (columns := releases.release_columns(table, options.project_column, ruled_out)):
        return
    if options.project_column:
        placing.reasons[columns[0]] = roles.IDENTIFIER
    try:
        placing.per_row[Role.RELEASE], placing.parts = releases.read_releases(table, columns)
    except InputError as error:
        placing.doubts[Role.RELEASE] = str(error)


def on_other_dates(table: RawTable, left_out: list[int]) -> list[str]:
    """A hint, for a table with no time whose left-out columns hold dates."""
    names = listed(f'"{table.header[i]}"' for i in left_out if times.holds_dates(table, i))
    return [
        f"if one of its dates ({names}) tells when each row happened, name it with --time"
    ] * bool(names)
