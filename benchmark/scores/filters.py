"""Choosing rows by the names of their data sets and methods."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.storage.errors import InputError, unknown

Filter = Mapping[str, str | Collection[str]]


def matching(names: Collection[str], patterns: str | Collection[str], axis: str) -> set[str]:
    found = set()
    for pattern in [patterns] if isinstance(patterns, str) else patterns:
        hits = (
            {pattern}
            if pattern in names
            else {name for name in names if fnmatchcase(name, pattern)}
        )
        if not hits:
            raise InputError(unknown(axis, pattern, names))
        found |= hits
    return found


def filtered(frame: pd.DataFrame, where: Filter | None, exclude: Filter | None) -> pd.DataFrame:
    kept = pd.Series(True, frame.index)
    for conditions, wanted in ((where, True), (exclude, False)):
        for axis, patterns in (conditions or {}).items():
            if axis not in (axes := [column for column in PIPELINE if column in frame]):
                raise InputError(unknown("column to filter on", axis, axes))
            kept &= frame[axis].isin(matching(list(frame[axis].unique()), patterns, axis)) == wanted
    if len(frame) and not kept.any():
        raise InputError("The filters leave no result.")
    return frame[kept]
