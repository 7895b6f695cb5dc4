"""CSV, TSV and their relatives."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from skewbench.storage.datasets.readers.bulk import read_bulk
from skewbench.storage.datasets.readers.cells import word, words
from skewbench.storage.datasets.readers.decoding import decode
from skewbench.storage.datasets.readers.grid import grid_table
from skewbench.storage.datasets.readers.header import HEAD_ROWS, find_header
from skewbench.storage.datasets.readers.limits import LARGE_BYTES, check_shape
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.readers.records import (
    LINE,
    SPACES,
    Record,
    check_quotes,
    find_separator,
    head,
    is_blank,
    records,
)
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError

# In such a table the libraries spend more on each column than on its cells.
FEW_ROWS, MANY_COLUMNS = 1000, 2000
LIBSVM = re.compile(rb"\s*[-+]?[\d.]+([ \t]+\d+:[-+\d.eE]+)+[ \t]*[\r\n]")


def read_delimited(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    # ASCII needs no copy.
    if options.encoding or np.frombuffer(content, np.uint8).max(initial=0) > 127:
        content = decode(origin, content, options.encoding).encode()
    if LIBSVM.match(content):
        raise InputError(
            f"{origin}: this is the libsvm format, which skewbench does not read. Save it as CSV."
        )
    separator = find_separator(origin, content)
    first = head(origin, content, separator, HEAD_ROWS)
    check_shape(origin, 1, max((len(record.cells) for record in first), default=0))
    names, position = find_header(origin, [record.cells for record in first], options.no_header)
    sample = [record for record in first[position:] if not is_blank(record.cells)]
    if not sample:
        raise InputError(f"{origin}: the file has no data rows.")
    width = Counter(len(record.cells) for record in sample).most_common(1)[0][0]
    check_shape(origin, lines := _line_feeds(content), width)
    skipped = first[position].line - 1

    def data() -> Iterator[Record]:
        for record in records(origin, content, separator):
            if record.line > skipped and (len(record.cells) == width or not is_blank(record.cells)):
                yield record

    if separator == SPACES or (lines <= FEW_ROWS and width > MANY_COLUMNS):
        columns = _transposed((record.cells for record in data()), width)
    else:
        offset = sum(len(line[0]) for line in islice(LINE.finditer(content), skipped))
        body = pa.py_buffer(content)[offset:]
        rows = [record.cells for record in sample]
        # pandas uses several threads only on a file that it opens itself.
        on_disk = (
            skipped == position
            and os.path.isfile(origin)
            and os.path.getsize(origin) == len(content)
        )
        file, lead = (origin, skipped) if on_disk else (pa.BufferReader(body), 0)
        bulk = len(content) > LARGE_BYTES and read_bulk(file, lead, separator, names, rows, options)
        columns = bulk or _parse(body, separator, width, quoted=content.find(b'"') >= 0)
    if columns is None or (content.find(b'"') >= 0 and any(map(_has_line_breaks, columns))):
        check_quotes(origin, data(), separator, width)
    if columns is None:
        odd = next((record for record in data() if len(record.cells) != width), sample[0])
        raise InputError(
            f"{origin}, line {odd.line}: this row has {len(odd.cells)} cells, and the others have "
            f"{width}.\n"
            "Complete or remove the row. A cell that holds the separator needs quotes."
        )
    names = names and _fit_header(origin, skipped, names, columns, sample[0])
    table = grid_table(
        origin, names, columns, lambda row: f"line {next(islice(data(), row, None)).line}"
    )
    table.points_may_group_digits = separator == ";"
    return table


def _line_feeds(content: bytes) -> int:
    raw = np.frombuffer(content, np.uint8)
    return sum(
        int(np.count_nonzero(raw[start : start + 2**18] == 10))
        for start in range(0, len(raw), 2**18)
    )


def _has_line_breaks(column: pa.Array) -> bool:
    return bool(
        pa.types.is_string(column.type)
        and pc.any(pc.match_substring_regex(column, "[\r\n]")).as_py()
    )


def _transposed(rows: Iterable[list[str]], width: int) -> list[pa.Array] | None:
    """The columns as slices of one array, or None if a row has another length."""
    arrays = [pa.array(cells, pa.string()) for cells in rows]
    if any(len(array) != width for array in arrays):
        return None
    height = len(arrays)
    by_column = np.arange(height * width).reshape(height, width).T.ravel()
    cells = pa.concat_arrays(arrays).take(by_column)
    return [cells.slice(column * height, height) for column in range(width)]


def _parse(body: pa.Buffer, separator: str, width: int, *, quoted: bool) -> list[pa.Array] | None:
    types = {str(i): pa.string() for i in range(width)}
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(body),
            arrow_csv.ReadOptions(
                column_names=list(types), block_size=2**23, use_threads=len(body) > 2**23
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=quoted,
                invalid_row_handler=lambda row: (
                    "skip" if is_blank(row.text.split(separator)) else "error"
                ),
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    return [column.combine_chunks() for column in table.columns]


def _fit_header(
    origin: str, line: int, header: list[str], columns: list[pa.Array], first: Record
) -> list[str]:
    extra = len(columns) - len(header)
    if extra <= 0 and is_blank(header[len(columns) :]):
        return header[: len(columns)]
    if extra > 0 and all(not words(column).levels for column in columns[-extra:]):
        return header + [""] * extra
    # R's write.table gives its row names no heading. It quotes them, or else they count from 1.
    are_names = first.text[0].startswith('"') and len(columns[0].unique()) == len(columns[0])
    if extra == 1 and (are_names or list(map(word, columns[0][:3].to_pylist())) == ["1", "2", "3"]):
        return ["", *header]
    raise InputError(
        f"{origin}, line {line}: the header names {len(header)} columns, but the rows have "
        f"{len(columns)}."
    )
