"""The scores of some methods on the data sets where all of them have one."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from skewbench.storage.errors import InputError, unknown


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # data sets × methods, with no gap
    factor: str = "method"
    lower_is_better: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # the `by` level, metric, protocol and aggregate
    notes: tuple[str, ...] = ()
    folds: pd.DataFrame | None = None  # folds × methods, where there is one data set
    test_to_train: float = 0.0

    @property
    def methods(self) -> list[str]:
        return list(self.scores.columns)

    @cached_property
    def merit(self) -> np.ndarray:
        """The scores, larger being better, and rounded so that float noise breaks no tie."""
        return np.asarray((-1 if self.lower_is_better else 1) * self.scores.to_numpy(float).round(12))

    @property
    def subject(self) -> str:
        level = [
            f" with {key} {value}"
            for key, value in self.labels.items()
            if key not in ("metric", "protocol", "aggregate")
        ]
        return self.labels.get("metric", "score") + "".join(level)

    def position(self, method: str) -> int:
        if method not in self.methods:
            raise InputError(" ".join([unknown(self.factor, method, self.methods), *self.notes]))
        return self.methods.index(method)

    def pairs(self) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        """The positions of the two methods in every pair, and a table that names them."""
        a, b = np.triu_indices(len(self.methods), 1)
        names, means = np.array(self.methods, dtype=object), self.scores.mean().to_numpy()
        return a, b, pd.DataFrame({"a": names[a], "b": names[b], "difference": means[a] - means[b]})
