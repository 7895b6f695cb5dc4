"""A table's columns as numbers or as categories."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from skewbench.storage.datasets.readers.cells import Words
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.schema import numbers
from skewbench.storage.datasets.source import ReadOptions


class Column(NamedTuple):
    values: np.ndarray  # a category is its position in the levels; NaN is missing
    words: Words | None = None


class _Numeric(NamedTuple):
    plain: dict[int, np.ndarray]
    odd: list[int]  # with decimal commas, digit groups or slips


def _numeric(table: RawTable, positions: Iterable[int], options: ReadOptions) -> _Numeric:
    textual = table.nominal | table.textual | table.named(options.categorical)
    quick = {i: numbers.plain_numbers(table.columns[i]) for i in positions if i not in textual}
    values = {i: found for i, found in quick.items() if found is not None}
    odd = [
        i
        for i in quick
        if i not in values and (i in table.numeric or numbers.holds_numbers(table.columns[i]))
    ]
    return _Numeric(values, odd)


def _decimal_mark(table: RawTable, numeric: _Numeric, options: ReadOptions) -> str:
    if not options.decimal and (numeric.odd or table.points_may_group_digits):
        return numbers.decimal_mark(table, [*numeric.plain, *numeric.odd])
    return options.decimal or "."


def decimal_mark_of(table: RawTable, options: ReadOptions) -> str:
    positions = set(range(len(table.header))) - table.named(options.ignore)
    return _decimal_mark(table, _numeric(table, sorted(positions), options), options)


def read_columns(
    table: RawTable, positions: Iterable[int], options: ReadOptions
) -> dict[int, Column]:
    values, odd = numeric = _numeric(table, positions := list(positions), options)
    mark = _decimal_mark(table, numeric, options)
    if mark == ",":
        odd += [i for i in values if numbers.has_points(table.columns[i])]
    values |= {i: numbers.numbers(table, i, mark) for i in sorted(odd)}
    for i in sorted(values):
        numbers.check_finite(table, i, values[i])
    return {i: Column(values[i]) if i in values else _categories(table.words(i)) for i in positions}


def _categories(words: Words) -> Column:
    return Column(np.where(words.codes < 0, np.nan, words.codes), words)
