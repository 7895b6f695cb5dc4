"""Closing rows that sum up the others. Their numbers tell them from a module called "mean"."""

import re
from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa

from skewbench.storage.datasets.readers.cells import word
from skewbench.storage.datasets.readers.raw import RawTable, plain

SUMMARY = re.compile(
    r"(grand|sub|overall)?(totals?|sum|summe|gesamt|mean|average|avg|ave|median|std|stdev|sd"
    r"|min|max|overall|ranks?|wins?|wtl|wintieloss)(ranks?|ranking)?"
)
FEWEST_ROWS, MOST_COLUMNS, MOST_SUMMARIES = 2, 40, 8


def without_totals(table: RawTable) -> RawTable:
    height = len(table.columns[0])
    labelled, most = 0, min(height - FEWEST_ROWS, MOST_SUMMARIES)
    while labelled < most and _is_labelled(table, height - labelled - 1):
        labelled += 1
    for first in range(height - labelled, height):
        if _sums_up(table, first, labelled=True):
            return _cut(table, first)
    if height >= 10 and not labelled and _sums_up(table, height - 1, labelled=False):
        return _cut(table, height - 1)
    return table


def _cut(table: RawTable, first: int) -> RawTable:
    rows = range(first, len(table.columns[0]))
    notes = [f"{table.address_of(row)} sums up the other rows and is left out" for row in rows]
    return replace(table.take(np.arange(first)), notes=[*table.notes, *notes])


def _is_labelled(table: RawTable, row: int) -> bool:
    ends = table.columns[:MOST_COLUMNS] + table.columns[MOST_COLUMNS:][-MOST_COLUMNS:]
    # A category that is called "average" occurs in other rows too.
    return any(
        SUMMARY.fullmatch(plain(word(column[row].as_py()) or ""))
        and column.index(column[row]).as_py() == row
        for column in ends
    )


def _sums_up(table: RawTable, row: int, *, labelled: bool) -> bool:
    """With a label, half of its numbers must fit. With none, all must be sums or means."""
    fitting, asked = 0, 0
    for column in islice(table.columns, MOST_COLUMNS):
        if (cell := word(column[row].as_py())) is None or SUMMARY.fullmatch(plain(cell)):
            continue
        values = _numbers(column.slice(0, row))
        if 2 * len(values) < row or values.min() == values.max():
            continue
        fits = _fits(cell, values, labelled=labelled)
        if not (fits or labelled):
            return False
        fitting, asked = fitting + fits, asked + 1
    return 2 * fitting >= asked > 0 if labelled else fitting >= 2


def _fits(cell: str, values: np.ndarray, *, labelled: bool) -> bool:
    readings = _numbers(pa.array([cell, re.sub(r"[.,' ](?=\d{3}\b)", "", cell)]))
    if not len(readings):
        return labelled  # such as 3/1/2 for wins, ties and losses
    statistics = [values.sum(), values.mean()]
    if labelled:
        if not values.min() <= readings[0] <= values.max():
            return True
        if readings[0] % 1:
            statistics += [np.median(values), values.std(ddof=1), values.min(), values.max()]
    decimals = len(re.split(r"[.,]", cell)[-1]) if readings[0] % 1 else np.inf
    rounding = 0.5001 * 10.0**-decimals if labelled else 0
    return bool(
        np.isclose(readings[:, None], statistics, rtol=1e-3, atol=rounding)[readings != 0].any()
    )


def _numbers(column: pa.Array) -> np.ndarray:
    cells = column.to_pandas()
    if pa.types.is_string(column.type):
        cells = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    return np.asarray(cells.dropna(), dtype=float)
