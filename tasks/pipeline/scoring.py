"""From a classifier's answers on the test rows to a cell's metrics and predictions."""

from typing import Any

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.many_classes import confusion_of
from skewbench.tasks.metrics.two_classes import Scored
from skewbench.tasks.pipeline.outcomes import SECONDS, Outcome
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.steps.classifying import Answers
from skewbench.tasks.steps.stage import Stage

SCORE_METRICS = [name for name, metric in METRICS.items() if metric.needs != "counts"]


def scored(
    cell: Cell, dataset: Dataset, stage: Stage, answers: Answers, values: dict[str, Any]
) -> Outcome:
    """`stage` is the one that the last step was fitted on, and `values` are further columns."""
    assert stage.y_test is not None and stage.origin_test is not None
    is_real = stage.origin_test >= 0
    sizes = np.full(len(is_real), np.nan)
    if dataset.size is not None:
        sizes = np.where(is_real, dataset.size[stage.origin_test], np.nan)
    knows_sizes = dataset.size is not None and is_real.all()
    test = Scored(stage.y_test, answers.scores, sizes if knows_sizes else None)
    results = {
        "status": "ok",
        "confusion": confusion_of(test.y, answers.predicted, stage.n_classes),
        **{
            name: METRICS[name].of_scores(test, answers.are_probabilities) for name in SCORE_METRICS
        },
        "n_train": stage.n_train,
        "n_test": len(is_real),
        **{column: stage.seconds.get(column, 0.0) for column in SECONDS},
        "warnings": "\n".join(stage.warnings) or None,
    }
    predictions = {
        "row": np.where(is_real, dataset.rows[stage.origin_test], -1),
        "label": test.y,
        "scores" if dataset.is_multiclass else "score": answers.scores,
        "predicted": answers.predicted,
        "size": sizes,
        "synthetic": ~is_real,
    }
    return Outcome(cell, results | values, {"predictions": predictions})
