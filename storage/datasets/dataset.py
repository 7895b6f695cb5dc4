"""A data set as the workers use it."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

Features = Any  # an array, or a DataFrame where some features are categorical


@dataclass(frozen=True)
class Dataset:
    name: str
    X: np.ndarray  # a categorical feature holds its category's position; NaN is missing
    y: np.ndarray  # 1 is the positive class
    features: tuple[str, ...]
    rows: np.ndarray  # each row's position among the source's data rows
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)
    size: np.ndarray | None = None
    groups: np.ndarray | None = None
    size_column: str | None = None
    source: str = ""
    target: str = ""
    positive: str = ""
    left_out: dict[str, list[str]] = field(default_factory=dict)  # reason -> columns
    notes: tuple[str, ...] = ()
    project: str = ""
    version: str | None = None
    from_collection: bool = False

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.features, self.categories, self.size_column)).encode())
        for array in (self.X.T, self.y, self.rows, self.size, self.groups):
            digest.update(b"-" if array is None else np.ascontiguousarray(array).data)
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

    def row_patterns(self) -> np.ndarray:
        """A number per row, equal for rows whose features are equal."""
        hashes = pd.util.hash_pandas_object(pd.DataFrame(self.X), index=False)
        return np.asarray(pd.factorize(hashes)[0])

    def take(self, positions: np.ndarray) -> "Dataset":
        per_row = {name: getattr(self, name) for name in ("X", "y", "rows", "size", "groups")}
        return replace(self, **{name: v[positions] for name, v in per_row.items() if v is not None})

    def description(self) -> dict[str, Any]:
        return {
            "dataset": self.name,
            "rows": len(self.y),
            "positives": int(self.y.sum()),
            "target": self.target,
            "positive": self.positive,
            "features": list(self.features),
            "size_column": self.size_column or "",
            "source": self.source,
            "fingerprint": self.fingerprint,
        }
