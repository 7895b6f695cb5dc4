"""WEKA's ARFF, dense or sparse, and KEEL's dialect of it.

scipy's reader takes neither sparse rows nor KEEL's headers, and reports no line numbers.
"""

import csv
import re
from collections.abc import Iterable

import pyarrow as pa

from skewbench.storage.datasets.cells import decode, tidy, word
from skewbench.storage.datasets.limits import check_shape
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{]+)\s*(.+)")
SPARSE_CELL = re.compile(rf"\s*(\d+)\s+({QUOTED}|[^,]*)\s*(?:,|$)")


def read_arff(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    stripped = map(str.strip, re.split(r"\r\n|\r|\n", decode(origin, content, options.encoding)))
    lines = ((number, line) for number, line in enumerate(stripped, 1) if line and line[0] != "%")
    table = RawTable(origin, [], [], lambda row: f"line {data[row][0]}")
    declared = _read_header(table, lines)
    data = list(lines)
    if not data:
        raise InputError(f"{origin}: the file has no data rows.")
    width = len(table.header)
    check_shape(origin, len(data), width)

    omitted = [declared[i][0] if i in declared else "0" for i in range(width)]
    rows = []
    for number, line in data:
        cells = _sparse_cells(line, omitted) if line[0] == "{" else _cells(line)
        if len(cells) != width:
            raise InputError(
                f"{origin}, line {number}: this row does not fit the {width} declared attributes."
            )
        rows.append(cells)
    table.columns = [pa.array(column, pa.string()) for column in zip(*rows)]
    for index, levels in declared.items():
        allowed = {None, *map(word, levels)}
        for value in table.columns[index].unique().to_pylist():
            if word(value) not in allowed:
                row = table.columns[index].index(value).as_py()
                raise table.error(row, index, f'holds "{value}", which its @attribute line does not declare.')
    return table


def _read_header(table: RawTable, lines: Iterable[tuple[int, str]]) -> dict[int, list[str]]:
    """Fill in the table's names and types, and return each nominal attribute's values."""
    declared: dict[int, list[str]] = {}
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        keyword = keyword.lower()
        if keyword == "@data":
            return declared
        if keyword == "@attribute" and (attribute := ATTRIBUTE.match(rest)):
            index, kind = len(table.header), attribute[2]
            table.header.append(tidy(attribute[1]))
            if kind.startswith("{"):
                declared[index] = _cells(kind[1:].rpartition("}")[0]) or [""]
                table.nominal.add(index)
            elif kind.lower().startswith(("numeric", "real", "integer")):
                table.numeric.add(index)
        elif keyword in ("@output", "@outputs"):
            table.target = tidy(rest)
        elif keyword in ("@input", "@inputs"):
            table.inputs = [tidy(name) for name in _cells(rest)]
        elif keyword != "@relation":
            raise InputError(
                f'{table.origin}, line {number}: expected @attribute or @data, not "{line[:40]}".'
            )
    raise InputError(f"{table.origin}: the file has no @data line.")


def _cells(line: str) -> list[str]:
    quote = "'" if "'" in line else '"'
    separator = "," if "," in line else " "
    dialect = {"delimiter": separator, "quotechar": quote, "escapechar": "\\", "skipinitialspace": True}
    return next(csv.reader([line.replace("\t", " ")], **dialect))  # type: ignore[arg-type]


def _sparse_cells(line: str, omitted: list[str]) -> list[str]:
    """The full row, or nothing if the line is malformed."""
    inside = line[1:-1].strip()
    given = {int(index): value for index, value in SPARSE_CELL.findall(inside)}
    if line[-1] != "}" or SPARSE_CELL.sub("", inside) or max(given, default=0) >= len(omitted):
        return []
    return [given.get(index, default) for index, default in enumerate(omitted)]
