"""Finding the table in a grid of text, as CSV files and spreadsheets hold it."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.datasets.cells import NUMBER_LIKE, tidy, word
from skewbench.storage.datasets.labels import names_a_target
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.errors import InputError

HEAD_ROWS = 60
TOTALS = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?")


def find_header(origin: str, rows: Sequence[Sequence[str]]) -> int:
    """The position of the row that names the columns, below any title."""
    filled = [[cell.strip() for cell in row if cell.strip()] for row in rows]
    width = max(map(len, filled), default=0)
    if width < 2:
        found = "only one column" if width else "no rows"
        raise InputError(f"{origin}: the file has {found}. A table needs a header, features and a target.")
    wide = [i for i, cells in enumerate(filled) if len(cells) >= max(2, 0.6 * width)]
    for position in wide:
        if any(re.match(NUMBER_LIKE, cell) for cell in filled[position]):
            break
        if any(map(names_a_target, filled[position])):
            return position
    first = filled[wide[0]]
    numbered = [cell for cell in first if re.match(NUMBER_LIKE, cell)]
    by_position = numbered == [str(i) for i in range(len(numbered))]
    if 2 * len(numbered) >= len(first) and not by_position and not any(map(names_a_target, first)):
        raise InputError(f"{origin}: the table starts with numbers. Add a header row that names the columns.")
    return wide[0]


def grid_table(
    origin: str, header: Sequence[str], columns: list[pa.Array], place: Callable[[int], str]
) -> RawTable:
    """The table without its empty rows and without closing rows of totals."""
    blank = np.arange(len(columns[0]))
    for column in columns:
        if len(blank):
            cells = column.take(blank)
            empty = (
                pc.equal(pc.utf8_trim_whitespace(cells), "") if cells.type == pa.string() else cells.is_null()
            )
            blank = blank[np.asarray(empty)]
    kept = np.delete(np.arange(len(columns[0])), blank)
    notes = []
    while _holds_totals(columns, kept):
        notes.append(f"{place(int(kept[-1]))} is a row of totals and is left out")
        kept = kept[:-1]
    if len(kept) < len(columns[0]):
        columns = [column.take(kept) for column in columns]
    names = [" ".join(tidy(name).split()) for name in header]
    return RawTable(origin, names, columns, lambda row: place(int(kept[row])), notes=notes)


def _holds_totals(columns: list[pa.Array], rows: np.ndarray) -> bool:
    if len(rows) < 5:
        return False
    last = [column[rows[-1]].as_py() for column in columns]
    for column, cell in zip(columns, last):
        # A category that is called "average" occurs in other rows too.
        if TOTALS.fullmatch(word(cell) or "") and pc.sum(pc.equal(column, cell)).as_py() == 1:
            return True
    return False
