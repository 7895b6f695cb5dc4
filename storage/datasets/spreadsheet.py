"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from itertools import islice, zip_longest
from typing import Any

import openpyxl
import pyarrow as pa

from skewbench.storage.datasets.cells import NUMBER_LIKE
from skewbench.storage.datasets.grid import HEAD_ROWS, find_header, grid_table
from skewbench.storage.datasets.limits import check_bytes, check_shape
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed, unknown


def read_workbook(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    check_bytes(origin, sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()))
    with warnings.catch_warnings(action="ignore"):  # openpyxl warns of styles that it cannot keep
        workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        sheet = _choose_sheet(origin, {sheet.title: sheet for sheet in workbook.worksheets}, options.sheet)
        numbers, rows, width = [], [], 0
        for number, cells in enumerate(_rows(sheet), 1):
            if any(cells):
                numbers.append(number)
                rows.append(cells)
                width = max(width, len(cells))
                check_shape(origin, len(rows), width)
    position = find_header(origin, rows[:HEAD_ROWS])
    grid = list(zip_longest(*rows[position:], fillvalue=""))
    return grid_table(
        origin,
        [column[0] for column in grid],
        [pa.array(column[1:], pa.string()) for column in grid],
        lambda row: f'sheet "{sheet.title}", row {numbers[position + 1 + row]}',
    )


def _rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # exporters often state them wrongly
    return (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))


def _choose_sheet(origin: str, sheets: dict[str, Any], wanted: str | None) -> Any:
    if wanted is not None:
        if wanted not in sheets:
            raise InputError(f"{origin}: {unknown('sheet', wanted, sheets)}")
        return sheets[wanted]
    tables = [title for title, sheet in sheets.items() if _holds_a_table(sheet)]
    if len(tables) > 1:
        raise InputError(
            f"{origin}: several sheets hold a table ({listed(tables)}). Choose one with --sheet."
        )
    return sheets[tables[0] if tables else next(iter(sheets))]


def _holds_a_table(sheet: Any) -> bool:
    rows = ([cell for cell in cells if cell] for cells in islice(_rows(sheet), HEAD_ROWS))
    return sum(len(row) > 1 and any(re.match(NUMBER_LIKE, cell) for cell in row) for row in rows) >= 5
