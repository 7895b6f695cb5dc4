"""From a classifier's answers on the test rows to a cell's metrics and predictions."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.tasks.methods.predicting import classes_of, scores_of
from skewbench.tasks.metrics.many_classes import confusion_of, of_scores
from skewbench.tasks.metrics.two_classes import METRICS, Scored
from skewbench.tasks.pipeline.outcomes import Outcome
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import TRANSFER, Step
from skewbench.tasks.tuning.thresholds import Threshold, flagged

SCORE_METRICS = [name for name, metric in METRICS.items() if metric.needs != "counts"]


@dataclass(frozen=True)
class Answers:
    scores: np.ndarray
    are_probabilities: bool
    predicted: np.ndarray

    @classmethod
    def of(cls, model: Any, step: Step, stage: Stage, *, with_classes: bool = True) -> Self:
        """Of a step's fitted classifier, on the stage's test rows."""
        rows = stage.X_test.copy if step.foreign else lambda: stage.X_test
        scores, are_probabilities = scores_of(model, rows(), stage.n_classes)
        if not with_classes:
            return cls(scores, are_probabilities, np.zeros(len(scores), np.int8))
        decisive = scores if are_probabilities and step.likelier_wins else None
        return cls(scores, are_probabilities, classes_of(model, rows(), decisive, stage.n_classes))

    def cut_at(self, threshold: Threshold) -> "Answers":
        return replace(self, predicted=flagged(self.scores, threshold))


def scored(
    cell: Cell, dataset: Dataset, stage: Stage, answers: Answers, values: dict[str, Any]
) -> Outcome:
    """`stage` is the one that the classifier was fitted on, and `values` are further columns."""
    assert stage.y_test is not None and stage.origin_test is not None
    real, size = stage.origin_test >= 0, dataset.size
    sizes = (
        np.full(len(real), np.nan)
        if size is None
        else np.where(real, size[stage.origin_test], np.nan)
    )
    test = Scored(stage.y_test, answers.scores, sizes if size is not None and real.all() else None)
    results = {
        "status": "ok",
        "confusion": confusion_of(test.y, answers.predicted, stage.n_classes),
        **{name: of_scores(name, test, answers.are_probabilities) for name in SCORE_METRICS},
        "n_train": stage.n_train,
        "n_balanced": len(stage.y),
        "n_test": len(real),
        "n_features": len(stage.features),
        "features": list(stage.features) if stage.selected else None,
        "balance_seconds": stage.seconds.get("balancer", 0.0) + stage.seconds.get(TRANSFER, 0.0),
        "select_seconds": stage.seconds.get("selector", 0.0),
        "fit_seconds": stage.seconds["classifier"],
        "warnings": "\n".join(stage.warnings) or None,
    }
    predictions = {
        "row": np.where(real, dataset.rows[stage.origin_test], -1),
        "label": test.y,
        "scores" if dataset.is_multiclass else "score": answers.scores,
        "predicted": answers.predicted,
        "size": sizes,
        "synthetic": ~real,
    }
    return Outcome(cell, results | values, {"predictions": predictions})
