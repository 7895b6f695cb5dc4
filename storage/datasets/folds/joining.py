"""One table with its folds, from training and test tables."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from skewbench.storage.datasets.dataset import Split
from skewbench.storage.datasets.readers.cells import word
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.readers.totals import without_totals
from skewbench.storage.datasets.schema.columns import decimal_mark_of, read_columns
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed


class Pair(NamedTuple):
    train: RawTable
    test: RawTable


class _Part(NamedTuple):
    table: RawTable
    column: int
    options: ReadOptions  # with the table's own decimal mark


def with_test_rows(train: RawTable, test: RawTable, options: ReadOptions) -> RawTable:
    """The training rows, and then the test rows."""
    train.check_has_rows()
    test.check_has_rows()
    train, test = without_totals(train), without_totals(test)
    joined, count = _stacked([train, test], options), len(train.columns[0])
    return replace(
        joined, splits=(Split(np.arange(count), np.arange(count, len(joined.columns[0]))),)
    )


def from_pairs(pairs: Sequence[Pair], options: ReadOptions) -> RawTable:
    """The rows of the test tables in turn, and then any training rows that are none of those."""
    tables = [*(pair.test for pair in pairs), *(pair.train for pair in pairs)]
    whole = _stacked(tables, options)
    ends = np.cumsum([0, *(len(table.columns[0]) for table in tables)]).tolist()
    contents = list(zip(*(column.to_pylist() for column in whole.columns)))
    kept, splits = list(range(ends[len(pairs)])), []
    for fold in range(len(pairs)):
        tested, train = range(ends[fold], ends[fold + 1]), []
        unused = defaultdict(list)
        for position, row in reversed(list(enumerate(kept))):
            if position not in tested:
                unused[contents[row]].append(position)
        for row in range(ends[len(pairs) + fold], ends[len(pairs) + fold + 1]):
            if not (twins := unused[contents[row]]):
                twins.append(len(kept))
                kept.append(row)
            train.append(twins.pop())
        splits.append(Split(np.array(train), np.array(tested)))
    return replace(whole.take(np.array(kept)), splits=tuple(splits))


def _stacked(tables: Sequence[RawTable], options: ReadOptions) -> RawTable:
    first = _without_blank_end(tables[0])
    orders = [_matching(first, table) for table in tables]
    starts = np.cumsum([0, *(len(table.columns[0]) for table in tables)])

    readings = [
        options.model_copy(update={"decimal": decimal_mark_of(table, options)}) for table in tables
    ]

    def part_of(row: int) -> int:
        return int(starts.searchsorted(row, "right")) - 1

    columns = [_column(list(map(_Part, tables, positions, readings))) for positions in zip(*orders)]
    return replace(
        first,
        columns=columns,
        address_of=lambda row: tables[part_of(row)].address_of(row - int(starts[part_of(row)])),
        origin_of=lambda row: tables[part_of(row)].origin,
        notes=list(dict.fromkeys(note for table in tables for note in table.notes)),
    )


def _matching(first: RawTable, other: RawTable) -> list[int]:
    """Where the other table keeps each column of the first. No model could use any further ones."""
    unmatched = defaultdict(list)
    for position, name in reversed(list(enumerate(other.header))):
        unmatched[plain(name)].append(position)
    found, lacking = [], []
    for name in first.header:
        if namesakes := unmatched[plain(name)]:
            found.append(namesakes.pop())
        else:
            lacking.append(f'"{name}"')
    if lacking:
        raise InputError(
            f"{other.origin} lacks these columns of {first.origin}: {listed(lacking)}. "
            "Training and test rows need the same ones, the target included."
        )
    return found


def _without_blank_end(table: RawTable) -> RawTable:
    """A separator at the end of each line makes a column with no name and no value."""
    while len(table.header) > 1 and not table.header[-1] and not table.words(-1).levels:
        table = replace(table, header=table.header[:-1], columns=table.columns[:-1])
    return table


def _column(parts: list[_Part]) -> pa.Array:
    """One file may hold as numbers what another holds as text, or have another decimal mark."""
    pieces = [part.table.columns[part.column] for part in parts]
    if len({(piece.type, part.options.decimal) for piece, part in zip(pieces, parts)}) == 1:
        return pa.concat_arrays(pieces)
    with suppress(InputError):  # it comes again, if the column is used
        read = [read_columns(table, [i], options)[i] for table, i, options in parts]
        if not any(column.words for column in read):
            return pa.array(np.concatenate([column.values for column in read]))
    cells = (cell for piece in pieces for cell in piece.to_pylist())
    return pa.array([cell if isinstance(cell, str) else word(cell) for cell in cells], pa.string())
