"""Which columns of a user's table are no features, and why."""

import re

import numpy as np

from skewbench.storage.datasets.inference.times import epoch_seconds
from skewbench.storage.datasets.readers.cells import DATE
from skewbench.storage.datasets.readers.raw import plain
from skewbench.storage.datasets.readers.target_names import DEFECT_WORD, names_defects
from skewbench.storage.datasets.schema.columns import Column

IDENTIFIER = "identifiers"
ROW_NUMBER = "row numbers"
RESTATES = "they restate the target"
FREE_TEXT = "free text or dates"
OF_THE_TIME = "made from the time"
EMPTY = "empty"
ASKED = "as asked"
DECLARED = "no features in this collection"

IDENTIFIER_NAME = re.compile(
    r"(long|full|file|class|module|method|function|package|project)?(name|path|id)\d?"
    r"|version|release|project|file|module|class|commit(hash|sha)?|sha|hash|uuid|index"
    r"|row(num|number|names?)?|nr|unnamed\d*|level0|indexlevel\d"
)
IDENTIFIER_ENDING = re.compile(r"^[_#.]*$|([\W_](?i:id)|[a-z](Id|ID))$")
# It counts only if no value comes twice.
NUMBERING_NAME = re.compile(r".*(id|no|nr|num|number|key|code|idx|index)")
DEFECT_ENDING = re.compile(rf".*{DEFECT_WORD}(counts?|labels?|density|prone)?")
EARLIER = re.compile(r"pre|prior(?!ity)|past|old|earl|last|hist|until|before|fixed")
TIME_NAME = re.compile(r".*(date|time|timestamp)|.*(created|updated|modified)(at|on)?")
MOST_CATEGORIES = 100
FEWEST_ROWS = 10
# A measure with this many pairs of equal values expected, and none found, is no measure.
EXPECTED_TIES = 12


def reason_from_name(name: str, target: str) -> str | None:
    if IDENTIFIER_NAME.fullmatch(plain(name)) or IDENTIFIER_ENDING.search(name):
        return IDENTIFIER
    return RESTATES if names_defects(name) or _names_other_defects(name, target) else None


def _names_other_defects(name: str, target: str) -> bool:
    """As HeuBug beside RealBug, or majorBugs beside bugs. Earlier defects are a fair feature."""
    name = plain(name)
    ends_so = DEFECT_ENDING.fullmatch(name) and not name.endswith(("debug", "default"))
    return bool(ends_so and not EARLIER.search(name) and DEFECT_ENDING.fullmatch(plain(target)))


def reason_from_content(name: str, column: Column, by_class: list[np.ndarray]) -> str | None:
    """`by_class` holds each class's rows."""
    # Each rule looks at a few rows first, so that a real feature costs no pass over a large table.
    values = column.values
    if np.isnan(values[0]) and np.isnan(values).all():
        return EMPTY
    if column.words and _is_free_text(name, column.words.codes, column.words.levels):
        return FREE_TEXT
    if not column.words and TIME_NAME.fullmatch(plain(name)) and epoch_seconds(values) is not None:
        return FREE_TEXT
    if not column.words and values[0].is_integer() and _numbers_the_rows(name, values):
        return ROW_NUMBER
    return RESTATES if _restates(values, by_class) else None


def _is_free_text(name: str, codes: np.ndarray, levels: list[str]) -> bool:
    many = len(levels) > MOST_CATEGORIES or (
        len(levels) > 10 and 2 * len(levels) > (codes >= 0).sum()
    )
    remarks = re.fullmatch("(note|remark|comment|description|summary)s?", plain(name))
    return bool(many or remarks or all(map(DATE.match, levels)))


def _numbers_the_rows(name: str, values: np.ndarray) -> bool:
    """Whole numbers that never repeat, and lie too close for that to be chance or are named so."""
    for part in (values[:50], values):
        if len(part) < FEWEST_ROWS or (part % 1 != 0).any() or len(np.unique(part)) < len(part):
            return False
    span = np.ptp(values) + 1
    too_close = len(values) ** 2 / (2 * span) >= EXPECTED_TIES or (np.diff(values) == 1).all()
    in_order = (np.diff(values) > 0).all() and span <= 3 * len(values)
    return bool(too_close or in_order or NUMBERING_NAME.fullmatch(plain(name)))


def _restates(values: np.ndarray, by_class: list[np.ndarray]) -> bool:
    """Each class but the last has one value in all its rows, which no other class has."""
    first = by_class[0]
    if len(first) < 5 or abs(values[first[1]] - values[first[0]]) > 0:
        return False
    return all(_marks(values, rows) for rows in by_class[:-1])


def _marks(values: np.ndarray, rows: np.ndarray) -> bool:
    mark = values[rows[0]]
    in_all = all(_same(values[part], mark).all() for part in (rows[:20], rows))
    return in_all and bool(_same(values, mark).sum() == len(rows))


def _same(values: np.ndarray, value: float) -> np.ndarray:
    return np.isnan(values) if np.isnan(value) else np.asarray(values == value)
