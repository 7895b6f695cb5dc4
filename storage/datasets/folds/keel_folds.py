"""KEEL's files of folds, such as glass1-5-1tra.dat and glass1-5-1tst.dat, as one data set."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skewbench.storage.datasets.readers.formats import split_name
from skewbench.storage.errors import InputError

FOLD_FILE = re.compile(r"(?P<name>.+)-(?P<design>\d+[a-z]*)-(?P<fold>\d+)(?P<side>tra|tst)")


class Family(NamedTuple):
    folder: Path
    name: str
    design: str  # such as 5, or 5dobscv

    @property
    def pattern(self) -> str:
        return f"{self.name}-{self.design}-*"


def family_of(file: Path) -> Family | None:
    found = FOLD_FILE.fullmatch(split_name(file)[0])
    return Family(file.absolute().parent, found["name"], found["design"]) if found else None


def in_pairs(files: Sequence[Path]) -> list[tuple[Path, Path]]:
    """One family's training and test files, by fold."""
    folds: dict[int, dict[str, Path]] = {}
    for file in files:
        found = FOLD_FILE.fullmatch(split_name(file)[0])
        assert found
        folds.setdefault(int(found["fold"]), {})[found["side"]] = file
    for sides in folds.values():
        if len(sides) < 2:
            ((side, file),) = sides.items()
            lacking = "tst" if side == "tra" else "tra"
            raise InputError(
                f"{file} is half of a fold, and its {lacking} file is not among the data. Add it."
            )
    return [(sides["tra"], sides["tst"]) for _, sides in sorted(folds.items())]
