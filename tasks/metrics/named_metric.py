"""A metric as it was asked for, by tables or by tuning: a built-in one, or a user's function."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.errors import InputError
from skewbench.tasks.methods.predicting import n_classes_in
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.many_classes import ClassCounts, confusion_of
from skewbench.tasks.metrics.two_classes import Counts, Scored

TAKES_CLASSES = ("y_pred", "predicted", "y2")


class Predictions(NamedTuple):
    """The test rows of one cell, or of one repeat's cells together."""

    label: np.ndarray
    score: np.ndarray  # of the positive class or, with more than two classes, rows × classes
    predicted: np.ndarray
    size: np.ndarray  # NaN where it is unknown

    @property
    def n_classes(self) -> int:
        return n_classes_in(self.score)

    @property
    def confusion(self) -> np.ndarray:
        return confusion_of(self.label, self.predicted, self.n_classes)

    @property
    def counts(self) -> Counts:
        if self.n_classes > 2:
            return ClassCounts.from_confusion(self.confusion)
        (tn, fp), (fn, tp) = self.confusion.astype(float).tolist()
        return Counts(tp, fp, tn, fn)

    @property
    def known_sizes(self) -> np.ndarray | None:
        return None if np.isnan(self.size).any() else self.size


@dataclass(frozen=True)
class NamedMetric:
    name: str
    function: Callable[..., float] | None = None  # None for a built-in one
    cost_ratio: float | None = None

    @property
    def builtin(self) -> bool:
        return self.function is None

    @cached_property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.function).parameters) if callable(self.function) else []

    @property
    def lower_is_better(self) -> bool:
        if self.builtin:
            return METRICS[self.name].lower_is_better
        by_name = self.name.removesuffix(" (own)").endswith(("loss", "error", "cost"))
        return not getattr(self.function, "greater_is_better", not by_name)

    @property
    def sign(self) -> int:
        """What makes larger better."""
        return -1 if self.lower_is_better else 1

    @property
    def is_counted(self) -> bool:
        return self.builtin and METRICS[self.name].needs == "counts"

    @cached_property
    def needs_cut(self) -> bool:
        """Whether it judges the predicted classes, and not the scores."""
        if self.builtin:
            return self.is_counted
        # scikit-learn's older log_loss and its like call their probabilities y_pred.
        is_log_loss = self.name.startswith(("log_loss", "d2_log_loss"))
        return self.parameters[1] in TAKES_CLASSES and not is_log_loss

    @property
    def needs_two_classes(self) -> bool:
        return self.builtin and METRICS[self.name].two_classes_only

    @property
    def needs_sizes(self) -> bool:
        return METRICS[self.name].needs == "sizes" if self.builtin else "size" in self.parameters

    def of_counts(self, counts: Counts, *, whole_dataset: bool = False) -> Any:
        return METRICS[self.name].of_counts(counts, self.cost_ratio, whole_dataset=whole_dataset)

    def of(self, rows: Predictions, are_probabilities: bool) -> float:
        if self.is_counted:
            return float(self.of_counts(rows.counts))
        if self.function is None:
            test = Scored(rows.label, rows.score, rows.known_sizes)
            return METRICS[self.name].of_scores(test, are_probabilities)
        if self.needs_sizes and rows.known_sizes is None:
            return np.nan
        # Copies, since a function that sorts its input must not change what the next one gets.
        answers = (rows.predicted if self.needs_cut else rows.score).copy()
        sizes = {"size": rows.size.copy()} if self.needs_sizes else {}
        try:
            with warnings.catch_warnings(action="ignore"):
                return float(self.function(rows.label.copy(), answers, **sizes))
        except Exception as error:
            if rows.label.min() == rows.label.max():
                return np.nan
            raise InputError(
                f'metric "{self.name}" failed: {type(error).__name__}: {error}'
            ) from error
