"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import pyarrow as pa
from pyarrow import csv as arrow_csv

from skewbench.storage.datasets.cells import decode
from skewbench.storage.datasets.grid import HEAD_ROWS, find_header, grid_table
from skewbench.storage.datasets.limits import check_shape
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_delimited(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    text = decode(origin, content, options.encoding)
    separator = _separator(origin, text)
    head = list(islice(_records(origin, text, separator), HEAD_ROWS))
    position = find_header(origin, [cells for _, _, cells in head])
    _, header_end, header = head[position]
    widths = Counter(len(cells) for _, _, cells in head[position + 1 :] if not _blank(cells))
    if not widths:
        raise InputError(f"{origin}: the file has no data rows.")
    width = widths.most_common(1)[0][0]
    check_shape(origin, text.count("\n"), width)

    def data_records() -> Iterator[tuple[int, list[str]]]:
        for line, _, cells in _records(origin, text, separator):
            if line > header_end and (len(cells) == width or not _blank(cells)):
                yield line, cells

    def place(row: int) -> str:
        return f"line {next(islice(data_records(), row, None))[0]}"

    start = sum(len(line[0]) for line in islice(LINE.finditer(text), header_end))
    try:
        columns = _parse(text[start:].encode(), separator, width)
    except pa.ArrowInvalid as error:
        line, cells = next(((n, c) for n, c in data_records() if len(c) != width), (header_end, header))
        raise InputError(
            f"{origin}, line {line}: this row has {len(cells)} cells, and the others have {width}.\n"
            "Complete or remove the row. A cell that holds the separator needs quotes."
        ) from error
    table = grid_table(origin, _fit_header(origin, header_end, header, columns), columns, place)
    table.points_may_group_digits = separator == ";"
    return table


def _records(origin: str, text: str, separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, last line and cells."""
    reader = csv.reader((line[0] for line in LINE.finditer(text)), delimiter=separator)
    done = 0
    try:
        for cells in reader:
            yield done + 1, reader.line_num, cells
            done = reader.line_num
    except csv.Error:
        raise InputError(f"{origin}, line {done + 1}: a cell never ends. Is a quote left open?") from None


def _blank(cells: list[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def _separator(origin: str, text: str) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(cells) for _, _, cells in islice(_records(origin, text, separator), 30))
        except InputError:
            return 0, 0
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    ratings = {separator: regularity(separator) for separator in ",;\t|"}
    best = max(ratings, key=ratings.__getitem__)
    return " " if ratings[best][0] <= 1 and regularity(" ")[0] > 2 else best


def _parse(content: bytes, separator: str, width: int) -> list[pa.Array]:
    names = [str(i) for i in range(width)]
    table = arrow_csv.read_csv(
        io.BytesIO(content),
        arrow_csv.ReadOptions(column_names=names, block_size=2**24, use_threads=len(content) > 2**24),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            invalid_row_handler=lambda row: "skip" if _blank(row.text.split(separator)) else "error",
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return [column.combine_chunks() for column in table.columns]


def _fit_header(origin: str, line: int, header: list[str], columns: list[pa.Array]) -> list[str]:
    extra = len(columns) - len(header)
    if extra <= 0 and _blank(header[len(columns) :]):
        return header[: len(columns)]
    if extra > 0 and all(_blank(column.unique().to_pylist()) for column in columns[-extra:]):
        return header + [""] * extra
    # R's write.table gives its row names no heading, and numbers them from 1.
    if extra == 1 and columns[0][:3].to_pylist() == ["1", "2", "3"]:
        return ["", *header]
    raise InputError(
        f"{origin}, line {line}: the header names {len(header)} columns, but the rows have {len(columns)}."
    )
