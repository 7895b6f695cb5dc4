"""Folds that a column gives: by each row's fold, or by the words train and test."""

import re

import numpy as np

from skewbench.storage.datasets.dataset import Split
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.errors import InputError

FOLD_NAME = re.compile(r"(k|cv|test)?fold(id|no|nr|number)?")
SIDE_NAME = re.compile(r"split|set|subset|partition|usage|fold")
TRAINING, TESTING = {"train", "training"}, {"test", "testing"}
NEVER_TESTED = {"-1", *TRAINING}
MOST_FOLDS = 1000


def likely_fold_column(table: RawTable, free: list[int]) -> int | None:
    """The one whose name and cells both say so."""

    def holds_folds(column: int) -> bool:
        name = plain(table.header[column])
        if not (FOLD_NAME.fullmatch(name) or SIDE_NAME.fullmatch(name)):
            return False
        levels = {level.casefold() for level in table.words(column).levels}
        numbered = FOLD_NAME.fullmatch(name) and all(
            re.fullmatch(r"-1|\d\d?", level) for level in levels
        )
        return len(levels) > 1 and bool(numbered or levels <= TRAINING | TESTING)

    return found[0] if len(found := list(filter(holds_folds, free))) == 1 else None


def read_folds(table: RawTable, column: int) -> tuple[Split, ...]:
    codes, levels, _ = table.words(column)
    if codes.min() < 0:
        problem = "names no fold here.\nFill it in, or write -1 for a row that only trains."
        raise table.error(int(codes.argmin()), column, problem)
    names = np.array(["test" if text.casefold() in TESTING else text for text in levels])
    tested = sorted(
        {str(name) for name in names if name.casefold() not in NEVER_TESTED}, key=_in_order
    )
    if not 1 < len(set(names)) <= MOST_FOLDS or not tested:
        raise InputError(
            f'{table.origin}: column "{table.header[column]}" gives no folds. It needs from 2 to '
            f'{MOST_FOLDS:,} names of folds, or the words "train" and "test".'
        )
    members = ((names == name)[codes] for name in tested)
    return tuple(Split(np.flatnonzero(~in_fold), np.flatnonzero(in_fold)) for in_fold in members)


def _in_order(name: str) -> tuple[int, str]:
    """Fold 10 follows fold 9."""
    return len(name), name
