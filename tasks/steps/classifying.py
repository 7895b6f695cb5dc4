"""The last step of a cell: fitting a classifier, and asking it about the test rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.methods.predicting import classes_of, scores_of
from skewbench.tasks.steps.runner import Start
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step, Training

CLASSIFIER = "classifier"  # its slot


class Answers(NamedTuple):
    scores: np.ndarray
    are_probabilities: bool
    predicted: np.ndarray


class Model(NamedTuple):
    estimator: Any
    rows: Stage  # as the classifier itself got them, after any steps inside the estimator
    chosen: dict[str, Any]  # by tuning


@dataclass(frozen=True)
class Classify(Step):
    likelier_wins: bool = False  # it is known to predict the class with the larger probability

    timed_in = "fit_seconds"

    def fit(self, training: Training, start: Start) -> Model:
        return Model(fitted_classifier(self.build(), *training), start.stage, {})

    def test_rows(self, stage: Stage) -> Features:
        return stage.X_test.copy() if self.foreign else stage.X_test

    def scores(self, estimator: Any, stage: Stage) -> Answers:
        """With no class, which would take a further pass."""
        scores, are_probabilities = scores_of(estimator, self.test_rows(stage), stage.n_classes)
        return Answers(scores, are_probabilities, np.zeros(len(scores), np.int8))

    def answers(self, estimator: Any, stage: Stage) -> Answers:
        scores, are_probabilities = scores_of(estimator, self.test_rows(stage), stage.n_classes)
        decisive = scores if are_probabilities and self.likelier_wins else None
        predicted = classes_of(estimator, self.test_rows(stage), decisive, stage.n_classes)
        return Answers(scores, are_probabilities, predicted)
