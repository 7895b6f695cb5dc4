"""Finding the row that names the columns, in a CSV file's or a spreadsheet's grid of text."""

from collections.abc import Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from skewbench.storage.datasets.readers.cells import is_number, word
from skewbench.storage.datasets.readers.target_names import names_a_target
from skewbench.storage.errors import InputError

HEAD_ROWS = 60
MOST_WITNESSES = 200  # the columns that are asked whether a row is a header
Row = Sequence[str]


class Header(NamedTuple):
    names: list[str] | None  # None where the table has no header
    first_row: int  # the position of the first row of data


def find_header(origin: str, rows: Sequence[Row], no_header: bool | None) -> Header:
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if (width := max(filled, default=0)) < 2:
        found = "only one column" if width else "no rows"
        raise InputError(f"{origin}: the file has {found}. A table needs features and a target.")
    wide = [i for i, count in enumerate(filled) if count >= max(2, 0.6 * width)]
    if no_header:
        return Header(None, wide[0])
    # A title can be as wide as the table, so the last word is with a row that names a target.
    for position in wide:
        if any(map(is_number, filter(None, map(word, rows[position][:MOST_WITNESSES])))):
            break
        if _names_a_target(rows[position], [*rows[:position], *rows[position + 1 :]]):
            return _with_second_row(origin, rows, position)
    if no_header is None and _may_be_data(rows[wide[0]], rows[wide[0] + 1 :]):
        raise InputError(
            f"{origin}: the first row looks like data, and not like a header. If it is data, give "
            "--no-header, and the columns are named 1, 2 and so on. If it names the columns, give "
            "--header."
        )
    return _with_second_row(origin, rows, wide[0])


def _columns(row: Row, below: Sequence[Row]) -> list[tuple[str | None, list[str]]]:
    """Each of the row's cells, with those under it that are not missing."""
    # R's write.table leaves out the heading of its first column.
    lacks_first = all(len(other) == len(row) + 1 and other[-1].strip() for other in below)
    if lacks_first:
        below = [other[1:] for other in below]
    grid = islice(zip_longest(row, *below, fillvalue=""), MOST_WITNESSES)
    return [(word(top), list(filter(None, map(word, rest)))) for top, *rest in grid]


def _is_numeric(cells: list[str]) -> bool:
    return bool(cells) and sum(map(is_number, cells)) >= 0.8 * len(cells)


def _names_a_target(row: Row, others: Sequence[Row]) -> bool:
    """A "y" that other rows hold too is a label, and no name."""
    return any(
        names_a_target(cell) and not any(other[i : i + 1] == row[i : i + 1] for other in others)
        for i, cell in enumerate(row)
    )


def _may_be_data(row: Row, below: Sequence[Row]) -> bool:
    columns = [(top, rest) for top, rest in _columns(row, below) if top]
    words_over_numbers = any(_is_numeric(rest) and not is_number(top) for top, rest in columns)
    if words_over_numbers or _names_a_target(row, below):
        return False
    numbered = [top for top, _ in columns if is_number(top)]
    as_pandas_names_them = [str(i) for i in range(len(numbered))]
    if len(numbered) > 1 and numbered == as_pandas_names_them:
        return False
    return any(is_number(top) or top in rest for top, rest in columns)


def _with_second_row(origin: str, rows: Sequence[Row], position: int) -> Header:
    """Refuse a header that goes on in a second row, where merged cells leave the names unclear."""
    below = [row for row in rows[position + 1 :] if any(cell.strip() for cell in row)]
    columns = _columns(below[0], below[1:]) if below else []
    tops = [top for top, rest in columns if top and _is_numeric(rest)]
    if len(tops) > 1 and not any(map(is_number, tops)):
        raise InputError(
            f'{origin}: the header has two rows, and the second holds "{tops[0]}" and '
            f'"{tops[1]}". Leave one row, with a name for each column.'
        )
    return Header(list(rows[position]), position + 1)
