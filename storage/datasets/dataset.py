"""A data set: its arrays, and apart from them what only the coordinator needs."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skewbench.storage.datasets.alteration import Alteration
from skewbench.storage.datasets.provenance import Lineage, Provenance

Features = Any  # an array, or a DataFrame where some features are categorical
TWO_CLASSES = ("negative", "positive")


class Role(StrEnum):
    """What a column can tell about a row, apart from being a feature or the label."""

    SIZE = "size"
    GROUP = "group"
    COPY = "copy"  # equal for copies of a row. It follows from the features
    TIME = "time"
    FOLD = "fold"  # it becomes `splits`
    RELEASE = "release"  # a position in `Lineage.releases`, or among the data sets that were pooled


# Each is read from a column of names, which the option of the same name points to.
NAMING_ROLES = (Role.GROUP,)
# Each data set numbers these for itself, so they are lost where several are pooled.
LOCAL_ROLES = frozenset({Role.COPY, *NAMING_ROLES})
# Only the schemes that ask for one of these keep it.
SCHEME_ROLES = frozenset({Role.TIME, Role.RELEASE})


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


class WrittenLabels(NamedTuple):
    """The target as the source has it. Several labels may make up one class."""

    codes: np.ndarray  # of each of the source's data rows, a position in `texts`
    texts: tuple[str, ...]
    classes: np.ndarray  # of each label
    addresses: dict[int, str]  # the file and line where a label first occurs, if that is known


@dataclass(frozen=True)
class Findings:
    """What the reader has to report, and what it leaves for later checks to settle."""

    notes: tuple[str, ...] = ()
    copies_note: str | None = None
    left_out: dict[str, list[str]] = field(default_factory=dict)  # reason -> columns
    doubts: dict[Role, str] = field(default_factory=dict)  # the error if a scheme needs the role
    vouched: frozenset[str] = frozenset()  # features that were declared or kept, and so are no leak
    labels: WrittenLabels | None = None  # None where the user vouches for them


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
    splits: tuple[Split, ...] = ()  # the folds that came with it
    copies_apart: bool = False
    variant_of: str | None = None
    alteration: Alteration = field(default_factory=Alteration)

    # Workers get none of these.
    provenance: Provenance = field(default_factory=Provenance)
    lineage: Lineage = field(default_factory=Lineage)
    findings: Findings = field(default_factory=Findings)

    def for_workers(self) -> "Dataset":
        return replace(self, provenance=Provenance(), lineage=Lineage(), findings=Findings())

    @property
    def source(self) -> str:
        """What messages call it."""
        return self.provenance.source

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
        return replace(self, findings=replace(self.findings, notes=(*self.findings.notes, note)))

    def with_copies_note(self, note: str | None) -> "Dataset":
        return replace(self, findings=replace(self.findings, copies_note=note))

    def without(self, roles: Collection[Role]) -> "Dataset":
        kept = {role: values for role, values in self.roles.items() if role not in roles}
        return replace(self, roles=kept)

    def take(self, positions: np.ndarray) -> "Dataset":
        roles = {role: values[positions] for role, values in self.roles.items()}
        moved_to = np.full(len(self.y), -1)
        moved_to[positions] = np.arange(len(positions))
        splits = tuple(
            Split(*(moved_to[side][moved_to[side] >= 0] for side in split)) for split in self.splits
        )
        X, y, rows = self.X[positions], self.y[positions], self.rows[positions]
        return replace(self, X=X, y=y, rows=rows, roles=roles, splits=splits)

    def description(self) -> dict[str, Any]:
        return {
            "dataset": self.name,
            "rows": len(self.y),
            "positives": None if self.is_multiclass else int(self.y.sum()),
            "target": self.provenance.target,
            "positive": self.provenance.positive,
            "classes": list(self.classes),
            "class_sizes": self.class_sizes.tolist(),
            "variant_of": self.variant_of,
            "features": list(self.features),
            "size_column": self.size_column or "",
            "source": self.provenance.files.name or self.source,
            "fingerprint": self.fingerprint,
        }
