"""The meaning of cells: numbers as people write them, words, and missing values."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.errors import InputError

MISSING = ["", "?", "na", "n/a", "#n/a", "nan", "null", "<null>", "<na>"]
# Wider than what parses, so that a column of odd numbers is an error and never a category.
NUMBER_LIKE = r"^[<>~$€£(]? ?[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)? ?[%$€£)]?$"
SAMPLE_ROWS = 5000
AS_NUMBERS = pc.CastOptions.safe(pa.float64())


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip(" \t\r\n\0\u200b\ufeff")
    if len(text) > 2 and text[:2] in ("b'", 'b"') and text[-1] == text[1]:
        text = text[1:]  # scipy's ARFF reader leaves its labels like this
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def word(value: object, *, fold_case: bool = True) -> str | None:
    """A cell as a label or category, or None where it is missing."""
    text = "" if value is None else tidy(f"{value:.15g}" if isinstance(value, float) else str(value))
    if text.casefold() in MISSING:
        return None
    return text.casefold() if fold_case else text


def words(column: pa.Array, *, fold_case: bool = True) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's sorted words (-1 where missing), and those words."""
    encoded = column.dictionary_encode(null_encoding="encode")
    spelled = [word(value, fold_case=fold_case) for value in encoded.dictionary.to_pylist()]
    levels = sorted({text for text in spelled if text is not None})
    position: dict[str | None, int] = {text: i for i, text in enumerate(levels)}
    return np.array([position.get(text, -1) for text in spelled])[encoded.indices.to_numpy()], levels


def plain_numbers(column: pa.Array) -> np.ndarray | None:
    """The column as numbers if every cell is one as it stands: the common case, and the fast one."""
    try:
        return np.asarray(pc.call_function("cast", [column], AS_NUMBERS).to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        return None


def trimmed(column: pa.Array) -> pa.Array:
    """Text without outer spaces or quotes, and null where it is missing."""
    text = pc.utf8_trim(pc.utf8_normalize(column, "NFKC"), " \t\r\n\0\"'\u200b\ufeff")
    return pc.if_else(pc.is_in(pc.utf8_lower(text), pa.array(MISSING)), None, text)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))


def has_points(column: pa.Array) -> bool:
    return bool(pa.types.is_string(column.type) and pc.any(pc.match_substring(column, ".")).as_py())


def mostly_numbers(column: pa.Array) -> bool:
    text = trimmed(column)
    return bool(2 * matches(text, NUMBER_LIKE).sum() >= len(text) - text.null_count)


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
            "Correct it, or leave it empty to mark it as missing. "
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
        problem = "is infinite" if np.isinf(values[row]) else f"is {values[row]:g}, too large to fit on"
        raise table.error(row, index, f"{problem}.\nCorrect it, or leave it empty to mark it as missing.")


def decode(origin: object, content: bytes, encoding: str) -> str:
    try:
        return str(content, encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise InputError(
            f"{origin}, line {line}: the text is not {encoding.removesuffix('-sig').upper()}.\n"
            "Save the file as UTF-8, or name a data file's encoding, such as --encoding cp1252 or utf-16."
        ) from None
    except LookupError:
        raise InputError(f'{origin}: there is no encoding "{encoding}".') from None
