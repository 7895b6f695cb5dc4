"""The cells that one matrix spans."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa

from skewbench.storage.results.keys import AXES, positions
from skewbench.storage.results.naming import partition_of


@dataclass(frozen=True)
class Extent:
    dataset: tuple[str, ...]
    balancer: tuple[str, ...]
    selector: tuple[str, ...]
    classifier: tuple[str, ...]
    protocol: str
    repeats: int
    folds: int

    @classmethod
    def from_json(cls, keys: dict[str, Any]) -> Self:
        names: dict[str, Any] = {axis: tuple(keys[axis]) for axis in AXES}
        return cls(**keys | names)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    def names(self, axis: str) -> tuple[str, ...]:
        names: tuple[str, ...] = getattr(self, axis)
        return names

    @property
    def n_cells(self) -> int:
        return math.prod(len(self.names(axis)) for axis in AXES) * self.repeats * self.folds

    def partitions(self) -> list[str]:
        return [partition_of(dataset, self.protocol) for dataset in self.dataset]

    def narrowed(self, axis: str, names: Iterable[str]) -> Self:
        changes: dict[str, Any] = {axis: tuple(names)}
        return replace(self, **changes)

    def overlap(self, other: "Extent") -> Self | None:
        """The cells that both span, in this one's order."""
        common: dict[str, Any] = {}
        for axis in AXES:
            theirs = set(other.names(axis))
            common[axis] = tuple(name for name in self.names(axis) if name in theirs)
        if self.protocol != other.protocol or not all(common.values()):
            return None
        return replace(self, repeats=min(self.repeats, other.repeats), **common)

    def covers(self, other: "Extent") -> bool:
        return other.overlap(self) == other

    def holds(self, table: pa.Table) -> np.ndarray:
        """Which rows lie in it. The fold does not count, since a store has one number of folds."""
        inside = (positions(table, "protocol", [self.protocol]) == 0) & (
            np.asarray(table["repeat"]) < self.repeats
        )
        for axis in AXES:
            inside &= positions(table, axis, self.names(axis)) >= 0
        return np.asarray(inside)
