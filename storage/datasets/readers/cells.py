"""Cells as words: labels, categories, and the marks for a missing value."""

import re
import unicodedata
from collections import Counter, defaultdict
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
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1].strip() if is_quoted else text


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
    counts: Counter[str] = Counter()
    occurrences = np.bincount(encoded.indices.to_numpy(), minlength=len(spelled))
    for text, count in zip(spelled, occurrences):
        if text is not None:
            counts[text] += count
    level_of = {text: text for text in sorted(counts)} if declared else _merged(counts)
    spellings = defaultdict(list)
    for text, level in level_of.items():
        spellings[level].append(text)
    levels = sorted(spellings)
    position = {level: i for i, level in enumerate(levels)}
    codes = np.array(
        [-1 if text is None else position[level_of[text]] for text in spelled], dtype=np.int64
    )
    return Words(codes[encoded.indices.to_numpy()], levels, [spellings[level] for level in levels])


def _merged(counts: Counter[str]) -> dict[str, str]:
    """Each spelling's level. Yes and YES are typing, but hid and hId, or AA and Aa, differ."""
    families = defaultdict(list)
    for text in sorted(counts):
        families[text.casefold().removesuffix(".")].append(text)

    def is_usual(family: list[str]) -> bool:
        bare = [text.removesuffix(".") for text in family]
        usual = {bare[0].lower(), bare[0].upper(), bare[0].capitalize(), bare[0].title()}
        return usual.issuperset(bare)

    # In a code of one or two letters, case often has a meaning, so it takes more to call it typing.
    careless = any(
        len(family) > 1 and len(key) > 2 and is_usual(family) for key, family in families.items()
    )
    level_of: dict[str, str] = {}
    for key, family in families.items():
        if len(family) == 1:
            level_of[family[0]] = family[0].casefold()
            continue
        uses = [counts[text] for text in family]
        is_slip = len(families) > 1 and 3 * max(uses) >= 2 * sum(uses)
        typed = is_usual(family) and (careless or is_slip or key in SHORT_ANSWERS)
        level_of |= {text: key if typed else text for text in family}
    return level_of


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(text, pattern).fill_null(False))
