"""Metrics by name or import path, as functions of stored predictions."""

import copy
import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.analysis.rescoring import Predictions, Scorer
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics import METRICS, Scored

TAKES_CLASSES = ("y_pred", "predicted", "y2")


@dataclass(frozen=True)
class NamedMetric:
    name: str
    lower_is_better: bool
    scorer: Scorer
    builtin: bool


def named_metric(given: str | Callable[..., float]) -> NamedMetric:
    if isinstance(given, str) and ":" not in given:
        name = given.casefold().replace("-", "_")
        if name not in METRICS:
            raise InputError(
                f"{unknown('metric', given, METRICS)} A function of your own is named as module:function."
            )
        metric = METRICS[name]

        def scorer(rows: Predictions, are_probabilities: bool) -> float:
            return metric.of_scores(Scored(rows.label, rows.score, rows.known_sizes), are_probabilities)

        return NamedMetric(name, metric.lower_is_better, scorer, True)
    if isinstance(given, str):
        from skewbench.matrix.plugins import import_object

        given = import_object(given, Path())
    return _users_metric(given)


def _users_metric(function: Any) -> NamedMetric:
    name = getattr(function, "__name__", type(function).__name__)
    parameters = list(inspect.signature(function).parameters) if callable(function) else []
    if len(parameters) < 2:
        raise InputError(f'metric "{name}": it must be a function of the labels and the scores.')
    # scikit-learn's older log_loss and its like call their probabilities y_pred.
    takes_classes = parameters[1] in TAKES_CLASSES and name not in ("log_loss", "d2_log_loss_score")

    def scorer(rows: Predictions, _: bool) -> float:
        sizes = {"size": rows.known_sizes} if "size" in parameters else {}
        if any(value is None for value in sizes.values()):
            return np.nan
        try:
            with warnings.catch_warnings(action="ignore"):
                # Copies, since a function that sorts its input must not change what the next one gets.
                answers = rows.predicted if takes_classes else rows.score
                return float(function(rows.label.copy(), answers.copy(), **copy.deepcopy(sizes)))
        except Exception as error:
            if rows.label.min() == rows.label.max():
                return np.nan
            raise InputError(f'metric "{name}" failed: {type(error).__name__}: {error}') from error

    lower = not getattr(function, "greater_is_better", not name.endswith(("loss", "error", "cost")))
    return NamedMetric(f"{name} (own)" if name in METRICS else name, lower, scorer, False)
