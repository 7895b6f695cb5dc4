"""The names that people give a target. They also tell a header from a row of data."""

import re

from skewbench.storage.datasets.readers.raw import plain

DEFECT_WORD = r"(bugs?|buggy|defects?|defective|faults?|faulty)"
DEFECT_NAME = re.compile(
    rf"(is|has|n|num|numberof|noof|total|real)?({DEFECT_WORD}|problems)(count)?"
)
GENERAL_NAMES = {"class", "label", "target", "outcome", "y"}


def names_a_target(name: str) -> bool:
    return names_defects(name) or plain(name) in GENERAL_NAMES


def names_defects(name: str) -> bool:
    return bool(DEFECT_NAME.fullmatch(plain(name)))
