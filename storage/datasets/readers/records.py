"""The records of a CSV file, with their line numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from skewbench.storage.errors import InputError

LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
SPACES = " "  # any run of them
MOST_HEAD_CELLS = 300_000


class Record(NamedTuple):
    line: int
    text: list[str]  # its lines as they stand, since a quoted cell may span several
    cells: list[str]


def is_blank(cells: Iterable[str]) -> bool:
    return not any(cell.strip() for cell in cells)


def records(origin: str, content: bytes, separator: str) -> Iterator[Record]:
    held: list[str] = []

    def lines() -> Iterator[str]:
        for found in LINE.finditer(content):
            line = found[0].decode()
            held.append(" ".join(line.split()) + "\n" if separator == SPACES else line)
            yield held[-1]

    line = 1
    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=separator == SPACES):
            yield Record(line, held.copy(), cells)
            line += len(held)
            held.clear()
    except csv.Error:
        raise _open_quote(origin, line) from None


def head(origin: str, content: bytes, separator: str, rows: int) -> list[Record]:
    """The first records: fewer of them where they are very long."""
    found, cells = [], 0
    for record in islice(records(origin, content, separator), rows):
        found.append(record)
        if (cells := cells + len(record.cells)) > MOST_HEAD_CELLS:
            break
    return found


def find_separator(origin: str, content: bytes) -> str:
    """The one that cuts the most lines into the same number of cells."""

    def regularity(separator: str) -> tuple[int, int]:
        try:
            widths = Counter(len(record.cells) for record in head(origin, content, separator, 30))
        except InputError:
            return 0, 0
        return max(((lines, width) for width, lines in widths.items() if width > 1), default=(0, 0))

    ratings = {separator: regularity(separator) for separator in ",;\t|"}
    best = max(ratings, key=ratings.__getitem__)
    lines = ratings[best][0]
    return SPACES if lines < 15 and regularity(SPACES)[0] > max(2 * lines, 2) else best


def check_quotes(origin: str, found: Iterable[Record], separator: str, width: int) -> None:
    """A quote that is left open swallows the rows after it, up to the next quote or the end."""
    for record in found:
        if len(record.text) > 1:
            try:
                list(csv.reader(record.text, delimiter=separator, strict=True))
            except csv.Error:
                raise _open_quote(origin, record.line) from None
            if all(line.count(separator) >= width - 1 for line in record.text) and width > 2:
                raise _open_quote(origin, record.line)


def _open_quote(origin: str, line: int) -> InputError:
    return InputError(
        f"{origin}, line {line}: a quote opens here and is not closed, so one cell would swallow "
        "the next rows.\nClose the quote, or remove it."
    )
