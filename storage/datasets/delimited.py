"""CSV, TSV and their relatives."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from skewbench.storage.datasets.bulk import read_bulk
from skewbench.storage.datasets.cells import decode, word, words
from skewbench.storage.datasets.grid import HEAD_ROWS, find_header, grid_table
from skewbench.storage.datasets.limits import LARGE_BYTES, check_shape
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

FEW_ROWS, MANY_COLUMNS = 1000, 2000  # there the libraries spend more on each column than on its cells
MOST_HEAD_CELLS = 300_000
LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def read_delimited(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    is_utf8 = options.encoding == "utf-8-sig"
    if not is_utf8 or np.frombuffer(content, np.uint8).max(initial=0) > 127:  # plain ASCII needs no copy
        content = decode(origin, content, options.encoding).removeprefix("\ufeff").encode()
    separator = _separator(origin, content)
    head = _head(origin, content, separator, HEAD_ROWS)
    position = find_header(origin, [cells for _, _, cells in head])
    _, header_end, header = head[position]
    sample = [cells for _, _, cells in head[position + 1 :] if not _blank(cells)]
    if not sample:
        raise InputError(f"{origin}: the file has no data rows.")
    width = Counter(map(len, sample)).most_common(1)[0][0]
    check_shape(origin, lines := _line_feeds(content), width)

    def data_records() -> Iterator[tuple[int, list[str]]]:
        for line, _, cells in _records(origin, content, separator):
            if line > header_end and (len(cells) == width or not _blank(cells)):
                yield line, cells

    def place(row: int) -> str:
        return f"line {next(islice(data_records(), row, None))[0]}"

    start = sum(len(line[0]) for line in islice(LINE.finditer(content), header_end))
    columns = None
    if lines <= FEW_ROWS and width > MANY_COLUMNS:
        columns = _transposed((cells for _, cells in data_records()), width)
    elif len(content) > LARGE_BYTES and is_utf8 and header_end == position + 1:
        columns = read_bulk(origin, header_end, separator, header, sample, options)
    try:
        columns = columns or _parse(content[start:], separator, width)
    except pa.ArrowInvalid as error:
        line, cells = next(((n, c) for n, c in data_records() if len(c) != width), (header_end, header))
        raise InputError(
            f"{origin}, line {line}: this row has {len(cells)} cells, and the others have {width}.\n"
            "Complete or remove the row. A cell that holds the separator needs quotes."
        ) from error
    table = grid_table(origin, _fit_header(origin, header_end, header, columns), columns, place)
    table.points_may_group_digits = separator == ";"
    return table


def _records(origin: str, content: bytes, separator: str) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, last line and cells."""
    reader = csv.reader((line[0].decode() for line in LINE.finditer(content)), delimiter=separator)
    done = 0
    try:
        for cells in reader:
            yield done + 1, reader.line_num, cells
            done = reader.line_num
    except csv.Error:
        raise InputError(f"{origin}, line {done + 1}: a cell never ends. Is a quote left open?") from None


def _head(origin: str, content: bytes, separator: str, rows: int) -> list[tuple[int, int, list[str]]]:
    """The first records: fewer of them where they are very long."""
    head, cells = [], 0
    for record in islice(_records(origin, content, separator), rows):
        head.append(record)
        if (cells := cells + len(record[2])) > MOST_HEAD_CELLS:
            break
    return head


def _blank(cells: list[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def _separator(origin: str, content: bytes) -> str:
    """The separator that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(cells) for _, _, cells in _head(origin, content, separator, 30))
        except InputError:
            return 0, 0
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    ratings = {separator: regularity(separator) for separator in ",;\t|"}
    best = max(ratings, key=ratings.__getitem__)
    return " " if ratings[best][0] <= 1 and regularity(" ")[0] > 2 else best


def _line_feeds(content: bytes) -> int:
    raw = np.frombuffer(content, np.uint8)
    return sum(int(np.count_nonzero(raw[start : start + 2**18] == 10)) for start in range(0, len(raw), 2**18))


def _transposed(rows: Iterable[list[str]], width: int) -> list[pa.Array] | None:
    """The columns as slices of one array, or None if a row has another length."""
    arrays = [pa.array(cells, pa.string()) for cells in rows]
    if any(len(array) != width for array in arrays):
        return None
    height = len(arrays)
    cells = pa.concat_arrays(arrays).take(np.arange(height * width).reshape(height, width).T.ravel())
    return [cells.slice(column * height, height) for column in range(width)]


def _parse(content: bytes, separator: str, width: int) -> list[pa.Array]:
    types = {str(i): pa.string() for i in range(width)}
    table = arrow_csv.read_csv(
        pa.BufferReader(content),
        arrow_csv.ReadOptions(column_names=list(types), block_size=2**23, use_threads=len(content) > 2**23),
        arrow_csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in content,
            invalid_row_handler=lambda row: "skip" if _blank(row.text.split(separator)) else "error",
        ),
        arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
    )
    return [column.combine_chunks() for column in table.columns]


def _fit_header(origin: str, line: int, header: list[str], columns: list[pa.Array]) -> list[str]:
    extra = len(columns) - len(header)
    if extra <= 0 and _blank(header[len(columns) :]):
        return header[: len(columns)]
    if extra > 0 and all(not words(column)[1] for column in columns[-extra:]):
        return header + [""] * extra
    # R's write.table gives its row names no heading, and numbers them from 1.
    if extra == 1 and list(map(word, columns[0][:3].to_pylist())) == ["1", "2", "3"]:
        return ["", *header]
    raise InputError(
        f"{origin}, line {line}: the header names {len(header)} columns, but the rows have {len(columns)}."
    )
