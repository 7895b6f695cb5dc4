"""A data set as the workers use it."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

Features = Any  # an array, or a DataFrame where some features are categorical
TWO_CLASSES = ("negative", "positive")


class Role(StrEnum):
    """What a column can tell about a row, apart from being a feature or the label."""

    SIZE = "size"
    GROUP = "group"
    COPY = "copy"  # equal for copies of a row. It follows from the features
    TIME = "time"
    FOLD = "fold"  # it becomes `splits`
    RELEASE = "release"  # a position in `releases`, or among the data sets that were pooled


class Release(NamedTuple):
    project: str
    version: str | None


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


class Alteration(NamedTuple):
    """What is done to each fold's training rows."""

    imbalance: float | None = None  # the largest class's size over that of each other one, at least
    label_noise: float | None = None  # the share of the labels that are flipped

    def settings(self) -> dict[str, float]:
        return {key: value for key, value in self._asdict().items() if value is not None}


class Layout(NamedTuple):
    """How a data set's file was read, so that new rows can be read alike."""

    unnamed_columns: int | None = None  # their number, where it has no header
    missing: tuple[str, ...] = ()
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    X: np.ndarray  # a categorical feature holds its category's position; NaN is missing
    y: np.ndarray  # a position in `classes`
    features: tuple[str, ...]
    rows: np.ndarray  # each row's position among the source's data rows
    classes: tuple[str, ...] = TWO_CLASSES
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    roles: dict[Role, np.ndarray] = field(default_factory=dict)  # one value per row
    size_parts: tuple[str, ...] = ()  # the columns that add up to the size
    time_column: str | None = None
    by_clock: bool = False  # whether times are seconds since 1970, or in a unit of their own
    releases: tuple[Release, ...] = ()  # where a column names them
    doubts: dict[Role, str] = field(
        default_factory=dict
    )  # the error for a scheme that needs this role
    source: str = ""  # for messages
    file_name: str = ""  # for the store, which shows no folder
    target: str = ""
    positive: str = ""
    left_out: dict[str, list[str]] = field(default_factory=dict)  # reason -> columns
    vouched: frozenset[str] = (
        frozenset()
    )  # features that were declared or kept, and are never questioned
    copies_apart: bool = False
    copies_note: str | None = None
    notes: tuple[str, ...] = ()
    project: str = ""
    version: str | None = None
    states_project: bool = False  # and is not only named as if it were of one
    from_collection: bool = False
    given: dict[str, Any] = field(
        default_factory=dict
    )  # the keys that would read it again, with no folder
    layout: Layout = field(default_factory=Layout)
    splits: tuple[Split, ...] = ()  # the folds that came with it
    states_folds: bool = False  # and has not only a column that seems to hold some
    other_files: tuple[str, ...] = ()  # that it was read from, beside its source
    series: tuple[Alteration, ...] = ()  # the variants that were asked for
    variant_of: str | None = None
    alteration: Alteration = field(default_factory=Alteration)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def is_multiclass(self) -> bool:
        return self.n_classes > 2

    @property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.y, minlength=self.n_classes)

    @property
    def seed_name(self) -> str:
        """Variants share their folds and seeds, so that only the alteration tells them apart."""
        return self.variant_of or self.name

    @property
    def size(self) -> np.ndarray | None:
        return self.roles.get(Role.SIZE)

    @property
    def size_column(self) -> str | None:
        return "+".join(self.size_parts) or None

    @property
    def groups(self) -> np.ndarray | None:
        return self.roles.get(Role.GROUP)

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.features, self.categories, self.size_column)).encode())
        for array in (self.X.T, self.y, self.rows, self.size, self.groups):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
        for role in sorted(self.roles.keys() - {Role.SIZE, Role.GROUP, Role.COPY}):
            digest.update(role.encode() + self.roles[role].tobytes())
        if self.is_multiclass:
            digest.update(repr(self.classes).encode())
        for rows in (side for split in self.splits for side in split):
            digest.update(np.r_[len(rows), rows].astype(np.int64).tobytes())
        return digest.hexdigest()

    @cached_property
    def table(self) -> Features:
        """The features as a pipeline takes them."""
        return self.frame() if self.categories else np.ascontiguousarray(self.X)

    def frame(self) -> pd.DataFrame:
        frame = pd.DataFrame(self.X, columns=list(self.features))
        for name, levels in self.categories.items():
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
        return frame

    def noting(self, note: str) -> "Dataset":
        return replace(self, notes=(*self.notes, note))

    def without(self, roles: Collection[Role]) -> "Dataset":
        return replace(
            self, roles={role: own for role, own in self.roles.items() if role not in roles}
        )

    def take(self, positions: np.ndarray) -> "Dataset":
        roles = {role: values[positions] for role, values in self.roles.items()}
        places = np.full(len(self.y), -1)
        places[positions] = np.arange(len(positions))
        splits = tuple(
            Split(*(places[side][places[side] >= 0] for side in split)) for split in self.splits
        )
        X, y, rows = self.X[positions], self.y[positions], self.rows[positions]
        return replace(self, X=X, y=y, rows=rows, roles=roles, splits=splits)

    def description(self) -> dict[str, Any]:
        return {
            "dataset": self.name,
            "rows": len(self.y),
            "positives": None if self.is_multiclass else int(self.y.sum()),
            "target": self.target,
            "positive": self.positive,
            "classes": list(self.classes),
            "class_sizes": self.class_sizes.tolist(),
            "variant_of": self.variant_of,
            "features": list(self.features),
            "size_column": self.size_column or "",
            "source": self.file_name or self.source,
            "fingerprint": self.fingerprint,
        }
