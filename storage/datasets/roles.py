"""Which columns are features, and why the others are not."""

import re

import numpy as np

from skewbench.storage.datasets.labels import names_defects
from skewbench.storage.datasets.raw import plain

IDENTIFIER = "identifiers"
ROW_NUMBER = "row numbers"
RESTATES = "they restate the target"
FREE_TEXT = "free text or dates"
EMPTY = "empty"
ASKED = "as asked"

IDENTIFIER_NAME = re.compile(
    r"(long|full|file|class|module|method|function|package|project)?(name|path|id)\d?|version|release|project"
    r"|file|module|class|commit(hash|sha)?|sha|hash|uuid|index|row(num|number|names?)?|nr|unnamed\d*|level0"
)
IDENTIFIER_ENDING = re.compile(r"([\W_](?i:id)|[a-z](Id|ID))$")
DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{2,4}\b")
SIZE_NAMES = ("loc", "loctotal", "sloc", "linesofcode", "countlinecode")
MOST_CATEGORIES = 100


def reason_from_name(name: str) -> str | None:
    if not name or IDENTIFIER_NAME.fullmatch(plain(name)) or IDENTIFIER_ENDING.search(name):
        return IDENTIFIER
    return RESTATES if names_defects(name) else None


def reason_from_words(name: str, codes: np.ndarray, levels: list[str]) -> str | None:
    if re.fullmatch("(note|remark|comment|description|summary)s?", plain(name)):
        return FREE_TEXT
    many = len(levels) > MOST_CATEGORIES or (len(levels) > 10 and 2 * len(levels) > (codes >= 0).sum())
    return FREE_TEXT if many or (levels and all(map(DATE.match, levels))) else None


def reason_from_values(name: str, values: np.ndarray, y: np.ndarray, negatives: np.ndarray) -> str | None:
    # Each rule looks at a few rows first, so that a real feature costs no pass over a large table.
    if np.isnan(values[0]) and np.isnan(values).all():
        return EMPTY
    if (
        len(values) >= 10
        and values[1] - values[0] == 1
        and all((np.diff(part) == 1).all() for part in (values[:10], values))
    ):
        return ROW_NUMBER
    clean = values[negatives[0]]
    if len(negatives) >= 5 and abs(values[negatives[1]] - clean) > 0:
        return None
    if len(negatives) >= 5 and all(_same(values[part], clean).all() for part in (negatives[:20], negatives)):
        # A part of the defect count, such as the major bugs, marks some positive rows and no others.
        is_part = not clean > 0 and re.search("bug|defect|fault", plain(name))
        if is_part or not _same(values[y == 1], clean).any():
            return RESTATES
    return None


def _same(values: np.ndarray, value: float) -> np.ndarray:
    return np.isnan(values) if np.isnan(value) else np.asarray(values == value)
