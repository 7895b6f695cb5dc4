"""Reading the columns that have a role: a row's time, fold, release, size and group.

Only some schemes need the first three, so a fault in one that was merely guessed is kept until it
matters.
"""

from dataclasses import dataclass, field

import numpy as np

from skewbench.storage.datasets.dataset import NAMING_ROLES, Role, Split
from skewbench.storage.datasets.inference import left_out, times
from skewbench.storage.datasets.inference.fold_column import likely_fold_column, read_folds
from skewbench.storage.datasets.inference.releases import read_releases, release_columns
from skewbench.storage.datasets.provenance import Release, TimeColumn
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.schema.columns import Column, read_columns
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

# Why such a column is no feature.
THE_TIME, THE_FOLDS = "the time", "the given folds"
SIZE_NAMES = ("loc", "loctotal", "sloc", "linesofcode", "countlinecode")


@dataclass
class RoleColumns:
    per_row: dict[Role, np.ndarray] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)  # why these columns are no features
    doubts: dict[Role, str] = field(default_factory=dict)
    when: times.Times | None = None
    time_column: TimeColumn | None = None
    releases: tuple[Release, ...] = ()
    size_parts: tuple[str, ...] = ()
    splits: tuple[Split, ...] = ()


def find_role_columns(
    table: RawTable, options: ReadOptions, target: int, *, guess: bool
) -> RoleColumns:
    """Those that must be known before the features are chosen."""
    found = RoleColumns()
    spoken_for = {target} | table.named([*options.ignore, *options.keep, *options.categorical])
    free = [i for i in range(len(table.header)) if guess and i not in spoken_for]
    _add_time(found, table, options, target, free)
    _add_folds(found, table, options, target, free)
    if guess:
        _add_releases(found, table, options, {target} | table.named(options.ignore))
    return found


def _add_time(
    found: RoleColumns, table: RawTable, options: ReadOptions, target: int, free: list[int]
) -> None:
    if options.time:
        columns = [table.find_one(options.time)]
    else:
        columns = times.likely_time_columns(table, free)
    if columns == [target]:
        raise InputError(
            f'{table.origin}: "{options.time}" cannot be both the target and the time.'
        )
    if not columns:
        return
    found.reasons |= dict.fromkeys(columns, THE_TIME)
    try:
        found.when = times.the_one_time(table, columns, options)
    except InputError as error:
        if options.time:
            raise
        found.doubts[Role.TIME] = f"{error}\nTo do without the time, name another --scheme."
        return
    if options.time or np.ptp(found.when.values):  # one date for all rows is that of the file
        found.per_row[Role.TIME] = found.when.values
        found.time_column = TimeColumn(table.header[columns[0]], found.when.by_clock)


def _add_folds(
    found: RoleColumns, table: RawTable, options: ReadOptions, target: int, free: list[int]
) -> None:
    found.splits = table.splits
    if table.splits and options.fold_column:
        raise InputError(
            f"{table.origin}: its test rows are given already, so it takes no --fold-column."
        )
    named = options.fold_column
    column = table.find_one(named) if named else likely_fold_column(table, free)
    if column == target:
        raise InputError(
            f'{table.origin}: "{options.fold_column}" cannot be both the target and the folds.'
        )
    if column is None:
        return
    found.reasons[column] = THE_FOLDS
    try:
        found.splits = table.splits or read_folds(table, column)
    except InputError as error:
        if options.fold_column:
            raise
        found.doubts[Role.FOLD] = str(error)


def _add_releases(
    found: RoleColumns, table: RawTable, options: ReadOptions, ruled_out: set[int]
) -> None:
    if not (columns := release_columns(table, options.project_column, ruled_out)):
        return
    if options.project_column:
        found.reasons[columns[0]] = left_out.IDENTIFIER
    try:
        found.per_row[Role.RELEASE], found.releases = read_releases(table, columns)
    except InputError as error:
        found.doubts[Role.RELEASE] = str(error)


def add_size(
    found: RoleColumns, table: RawTable, options: ReadOptions, features: dict[int, Column]
) -> None:
    """The sum of the columns that the user names, or else a feature with a usual name."""
    if options.size is None:
        for index, (values, words) in features.items():
            if plain(table.header[index]) in SIZE_NAMES and not words and (values >= 0).all():
                found.size_parts, found.per_row[Role.SIZE] = (table.header[index],), values
                break
        return
    names = [options.size] if options.size in table.header else options.size.split("+")
    parts = {}
    for index in (table.find_one(name.strip()) for name in names):
        column = features.get(index) or read_columns(table, [index], options)[index]
        if not (valid := (column.values >= 0) & (column.words is None)).all():
            problem = "is the module size, so it needs a number from 0 up."
            raise table.error(int(valid.argmin()), index, problem)
        parts[table.header[index]] = column.values
    found.size_parts, found.per_row[Role.SIZE] = tuple(parts), np.sum(list(parts.values()), axis=0)


def naming_columns(options: ReadOptions) -> dict[Role, str]:
    return {role: name for role in NAMING_ROLES if (name := getattr(options, role)) is not None}


def add_names(found: RoleColumns, table: RawTable, options: ReadOptions) -> None:
    """Each row's group, or the like, as a position among the column's names."""
    for role, name in naming_columns(options).items():
        index = table.find_one(name)
        codes = table.words(index).codes
        if codes.min() < 0:
            problem = f"names no {role} here.\nFill it in, or remove the row."
            raise table.error(int(codes.argmin()), index, problem)
        found.per_row[role] = codes
