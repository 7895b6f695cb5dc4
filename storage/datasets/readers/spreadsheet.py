"""Workbooks of Excel and LibreOffice."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice, zip_longest
from typing import Any

import pyarrow as pa

from skewbench.storage.datasets.readers.cells import is_number
from skewbench.storage.datasets.readers.grid import grid_table
from skewbench.storage.datasets.readers.header import HEAD_ROWS, find_header
from skewbench.storage.datasets.readers.limits import check_bytes, check_shape
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed, unknown

Sheet = Callable[[], Iterable[Iterable[Any]]]  # it gives the rows, from the sheet's first


def read_xlsx(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    """With openpyxl, which tells a cell that holds #DIV/0! from an empty one."""
    import openpyxl

    def rows_of(sheet: Any) -> Any:
        sheet.reset_dimensions()  # exporters often state them wrongly
        return sheet.iter_rows(values_only=True)

    _check_unpacked_size(origin, content)
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it cannot keep
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheets: dict[str, Sheet] = {
            sheet.title: partial(rows_of, sheet) for sheet in workbook.worksheets
        }
        return _table(origin, sheets, options)


def read_xls_or_ods(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    from python_calamine import CalamineError, CalamineWorkbook

    def rows_of(title: str) -> Any:
        return workbook.get_sheet_by_name(title).to_python(skip_empty_area=False)

    _check_unpacked_size(origin, content)
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        return _table(
            origin, {title: partial(rows_of, title) for title in workbook.sheet_names}, options
        )
    except CalamineError as error:
        raise InputError(f"{origin}: cannot read it as a workbook: {error}") from error


def _check_unpacked_size(origin: str, content: bytes) -> None:
    if zipfile.is_zipfile(packed := io.BytesIO(content)):
        check_bytes(origin, sum(member.file_size for member in zipfile.ZipFile(packed).infolist()))


def _table(origin: str, sheets: dict[str, Sheet], options: ReadOptions) -> RawTable:
    title = _choose_sheet(origin, sheets, options.sheet)
    numbers, rows, width = [], [], 0
    for number, cells in enumerate(_as_text(sheets[title]), 1):
        if any(cells):
            numbers.append(number)
            rows.append(cells)
            width = max(width, len(cells))
            check_shape(origin, len(rows), width)
    head = [row + [""] * (width - len(row)) for row in rows[:HEAD_ROWS]]
    names, first = find_header(origin, head, options.no_header)
    grid = list(zip_longest(names or (), *rows[first:], fillvalue=""))
    return grid_table(
        origin,
        names and [column[0] for column in grid],
        [pa.array(column[1:], pa.string()) for column in grid],
        lambda row: f'sheet "{title}", row {numbers[first + row]}',
    )


def _as_text(sheet: Sheet) -> Iterator[list[str]]:
    for row in sheet():
        yield list(map(_text, row))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return "" if cell is None else str(cell)


def _choose_sheet(origin: str, sheets: dict[str, Sheet], wanted: str | None) -> str:
    if wanted is not None:
        if wanted not in sheets:
            raise InputError(f"{origin}: {unknown('sheet', wanted, sheets)}")
        return wanted
    tables = [title for title, sheet in sheets.items() if _holds_a_table(sheet)]
    if len(tables) > 1:
        raise InputError(
            f"{origin}: several sheets hold a table ({listed(tables)}). Choose one with --sheet."
        )
    return tables[0] if tables else next(iter(sheets))


def _holds_a_table(sheet: Sheet) -> bool:
    rows = ([cell for cell in cells if cell] for cells in islice(_as_text(sheet), HEAD_ROWS))
    return sum(len(row) > 1 and any(map(is_number, row)) for row in rows) >= 5
