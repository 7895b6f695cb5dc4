"""The scores of some methods on the data sets where all of them have one."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from skewbench.analysis.labels import metric_label
from skewbench.analysis.tables import Style, set_style
from skewbench.storage.errors import InputError, unknown


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # data sets × methods, with no gap
    factor: str = "method"
    lower_is_better: bool = False
    labels: dict[str, str] = field(default_factory=dict)  # `by` level, metric, protocol, aggregate
    notes: tuple[str, ...] = ()
    folds: pd.DataFrame | None = None  # folds × methods, where there is one data set
    test_to_train: float = 0.0
    twins: dict[str, str] = field(default_factory=dict)  # each with the method that it equals
    spells_metric: bool = False
    read_folds: Callable[[str], pd.DataFrame] | None = None  # a data set's folds × methods
    usual_test: str = "corrected-t"  # for the folds of one data set

    def spelled(self) -> "Comparison":
        """With the metric's label, such as G-mean, in place of its name."""
        return replace(self, spells_metric=True)

    @property
    def metric_name(self) -> str:
        name = self.labels.get("metric", "score")
        return metric_label(name) if self.spells_metric else name

    def distinct(self, keep: str | None = None) -> "Comparison":
        """With one of each set of twins, for a copy would add a test and shift all ranks."""
        dropped = [self.twins[name] if name == keep else name for name in self.twins]
        folds = None if self.folds is None else self.folds.drop(columns=dropped)
        return replace(self, scores=self.scores.drop(columns=dropped), folds=folds, twins={})

    @property
    def methods(self) -> list[str]:
        return list(self.scores.columns)

    @property
    def units(self) -> pd.DataFrame:
        """The scores whose spread tells the noise: the data sets' or, with only one, its folds'."""
        return self.scores if self.folds is None else self.folds

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    @property
    def unit_merit(self) -> np.ndarray:
        return np.asarray(self.sign * self.units.to_numpy(float))

    def folds_of(self, dataset: str) -> pd.DataFrame:
        if self.read_folds is None:
            return pd.DataFrame(columns=self.methods)
        return self.read_folds(dataset)[self.methods]

    def wide(self) -> pd.DataFrame:
        """The scores as a table to print."""
        table = self.scores.rename_axis("dataset")
        title = f"{self.subject} by data set and {self.factor}"
        table.attrs = {"title": title, "notes": list(self.notes)}
        set_style(table, Style(best_sign=self.sign, protocol=self.labels.get("protocol")))
        return table

    @cached_property
    def merit(self) -> np.ndarray:
        """The scores, larger being better, and rounded so that float noise breaks no tie."""
        return np.asarray(self.sign * self.scores.to_numpy(float).round(12))

    @property
    def subject(self) -> str:
        level = [
            f" with {key} {value}"
            for key, value in self.labels.items()
            if key not in ("metric", "protocol", "aggregate")
        ]
        return self.metric_name + "".join(level)

    def position(self, method: str) -> int:
        if method not in self.methods:
            raise InputError(" ".join([unknown(self.factor, method, self.methods), *self.notes]))
        return self.methods.index(method)

    def pairs(self, control: str | None = None) -> tuple[np.ndarray, np.ndarray, pd.DataFrame]:
        """Every pair, or those with the control: the positions, and a table that names them."""
        a, b = np.triu_indices(len(self.methods), 1)
        if control is not None:
            kept = (a == self.position(control)) | (b == self.position(control))
            a, b = a[kept], b[kept]
        names, means = np.array(self.methods, dtype=object), self.scores.mean().to_numpy()
        return a, b, pd.DataFrame({"a": names[a], "b": names[b], "difference": means[a] - means[b]})


def notes_of(comparisons: Iterable[Comparison]) -> list[str]:
    """Each note once."""
    return list(dict.fromkeys(note for comparison in comparisons for note in comparison.notes))
