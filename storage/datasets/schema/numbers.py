"""Cells as numbers, in the ways that people write them."""

import re
import string
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.datasets.readers.cells import DATE, MISSING, NUMBER_LIKE, matches
from skewbench.storage.datasets.readers.raw import RawTable

STATA_MISSING = [f".{letter}" for letter in string.ascii_lowercase]
NO_NUMBER = pa.array([*MISSING, *STATA_MISSING])
SAMPLE_ROWS = 5000
AS_NUMBERS = pc.CastOptions.safe(pa.float64())


def plain_numbers(column: pa.Array) -> np.ndarray | None:
    """The column as numbers if every cell is one as it stands: the common and fast case."""
    try:
        return np.asarray(
            pc.call_function("cast", [column], AS_NUMBERS).to_numpy(zero_copy_only=False)
        )
    except pa.ArrowInvalid:
        return None


def trimmed(column: pa.Array) -> pa.Array:
    """Text without outer spaces or quotes, and null where it is missing."""
    text = pc.utf8_trim(pc.utf8_normalize(column, "NFKC"), " \t\r\n\0\"'\u200b\ufeff")
    return pc.if_else(pc.is_in(pc.utf8_lower(text), NO_NUMBER), None, text)


def without_marks(column: pa.Array, marks: Sequence[str]) -> pa.Array:
    """The column with null for each of a user's marks. The mark -999 also stands for -999.0."""
    values = [float(mark) for mark in marks if re.fullmatch(r"[-+]?\d+(\.\d*)?", mark)]
    if not pa.types.is_string(column.type):
        return pc.if_else(pc.is_in(column, pa.array(values, pa.float64())), None, column)
    patterns = [
        *map(re.escape, marks),
        *(rf"{value:.0f}[.,]0*" for value in values if value.is_integer()),
    ]
    return pc.if_else(matches(column, rf"(?i)^\s*({'|'.join(patterns)})\s*$"), None, column)


def has_points(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) and pc.any(pc.match_substring(column, ".")).as_py())


def holds_numbers(column: pa.Array) -> bool:
    """Whether a column is one of numbers, so that its text is a slip or an unknown mark."""
    text = trimmed(column).drop_null()
    numeric = matches(text, NUMBER_LIKE)
    if not numeric.any() or matches(text, f"^({DATE.pattern})").any():
        return False
    others, distinct_numbers = text.filter(~numeric), len(text.filter(numeric).unique())
    share = len(others) / len(text)
    kinds = pc.replace_substring_regex(others, r"[\d.,]", "").unique()
    if len(others) < 3 or not matches(kinds, r"[\pL+]").any():
        return True
    are_codes = matches(others, r"^\pL.*\d").mean() >= 0.5  # as in A/5 21171 among ticket numbers
    are_words = share >= 0.2 and (len(kinds) > 2 or distinct_numbers <= 5)  # as in 2, 4 and more
    is_top_class = distinct_numbers <= 10 and matches(others, r"^\d+ ?(\+|more|or more)$").all()
    return not (are_codes or are_words or is_top_class)


def decimal_mark(table: RawTable, columns: Iterable[int]) -> str:
    """The mark that these columns use. 1,234 or 1.234 alone does not tell, so other cells must."""
    votes = {".": 0, ",": 0}
    doubt = None
    for index in columns:
        if not pa.types.is_string(table.columns[index].type):
            continue
        text = trimmed(table.columns[index].slice(0, SAMPLE_ROWS))
        for mark in votes:
            marked = matches(text, rf"^[-+−]?[\d.,' ]*[{mark}]\d+([eE][-+]?\d+)?%?$")
            grouped = matches(text, rf"^[-+−]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+$")
            votes[mark] += int((marked & ~grouped).sum())
            if doubt is None and grouped.any() and (mark == "," or table.points_may_group_digits):
                doubt = int(grouped.argmax()), index
    if doubt and not any(votes.values()):
        value = table.columns[doubt[1]][doubt[0]].as_py().strip()
        raise table.error(
            *doubt,
            f'holds "{value}", which may be a fraction or a number above a thousand.\n'
            'Name the decimal mark with --decimal "." or --decimal ",".',
        )
    return "," if votes[","] > votes["."] else "."


def numbers(table: RawTable, index: int, mark: str) -> np.ndarray:
    """A text column as numbers, with NaN where it is missing."""
    text = pc.replace_substring(trimmed(table.columns[index]), "−", "-")
    grouping = "[,' ]" if mark == "." else "[.' ]"
    whole = rf"(\d+|[1-9]\d{{0,2}}({grouping}\d{{3}})+)"
    valid = rf"(?i)^[-+]?(({whole}([{mark}]\d*)?|[{mark}]\d+)(e[-+]?\d+)? ?%?|inf|infinity)$"
    stray = ~matches(text, valid) & np.asarray(text.is_valid())
    if stray.any():
        row = int(stray.argmax())
        raise table.error(
            row,
            index,
            f'holds numbers, but this cell is "{table.columns[index][row].as_py().strip()[:60]}".\n'
            "Correct it or, if it marks a missing value, name it with --missing. "
            "If the column is no number, name it with --ignore or --categorical.",
        )
    digits = pc.replace_substring(pc.replace_substring_regex(text, f"{grouping}|%", ""), mark, ".")
    values = digits.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(matches(text, "%$"), values / 100, values)


def check_finite(table: RawTable, index: int, values: np.ndarray) -> None:
    # Trees compare features as float32, where anything larger is infinite.
    most = np.finfo(np.float32).max
    if np.fmax.reduce(values) > most or np.fmin.reduce(values) < -most:
        row = int((np.abs(values) > most).argmax())
        problem = (
            "is infinite" if np.isinf(values[row]) else f"is {values[row]:g}, too large to fit on"
        )
        raise table.error(
            row, index, f"{problem}.\nCorrect it, or leave it empty to mark it as missing."
        )
