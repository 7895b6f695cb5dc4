"""Cells as words: labels, categories, and the marks for a missing value."""

import re
import unicodedata
from collections import defaultdict
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING = ["", "?", ".", "na", "n/a", "#n/a", "#null!", "nan", "null", "<null>", "<na>"]
# Wider than what parses, so that a column of odd numbers is an error and never a category.
NUMBER_LIKE = r"^[<>~$€£(]? ?[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)? ?[%$€£)]?$"
DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[./-]\d\d?[./-]\d{2,4}\b")
SHORT_ANSWERS = {"y", "n", "no", "t", "f"}


class Words(NamedTuple):
    codes: np.ndarray  # each cell's position in `levels`, or -1 where it is missing
    levels: list[str]  # sorted
    spellings: list[list[str]]  # of each level, as the file has them


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).strip(" \t\r\n\0\u200b\ufeff")
    if len(text) > 2 and text[:2] in ("b'", 'b"') and text[-1] == text[1]:
        text = text[1:]  # scipy's ARFF reader leaves its labels like this
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def word(value: object) -> str | None:
    """A cell as a label or category, or None where it is missing."""
    if isinstance(value, float):
        value = int(value) if value.is_integer() and abs(value) < 2**63 else f"{value:.15g}"
    text = "" if value is None else tidy(str(value))
    return None if text.casefold() in MISSING else text


def is_number(text: str) -> bool:
    return bool(re.match(NUMBER_LIKE, text))


def words(column: pa.Array, *, declared: bool = False) -> Words:
    """Where the format has `declared` the levels, each is exactly what it says, even "NA"."""
    encoded = column.dictionary_encode(null_encoding="encode")
    values = encoded.dictionary.to_pylist()
    spelled = values if declared else list(map(word, values))
    distinct = sorted({text for text in spelled if text is not None})
    level_of = dict(zip(distinct, distinct)) if declared else _merged_by_case(distinct)
    spellings = defaultdict(list)
    for text, level in level_of.items():
        spellings[level].append(text)
    levels = sorted(spellings)
    position = {level: i for i, level in enumerate(levels)}
    codes = np.array([-1 if text is None else position[level_of[text]] for text in spelled], dtype=np.int64)
    return Words(codes[encoded.indices.to_numpy()], levels, [spellings[level] for level in levels])


def _merged_by_case(texts: list[str]) -> dict[str, str]:
    """Each spelling's level. Yes and YES are typing, but hid and hId, or AA and Aa, are different things."""
    families = defaultdict(list)
    for text in texts:
        families[text.casefold()].append(text)
    level_of: dict[str, str] = {}
    for folded, own in families.items():
        usual = {own[0].lower(), own[0].upper(), own[0].capitalize(), own[0].title()}
        typed = len(own) == 1 or ((len(folded) > 2 or folded in SHORT_ANSWERS) and usual.issuperset(own))
        level_of |= {text: folded if typed else text for text in own}
    return level_of


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))
