"""A pipeline's candidates on the inner folds of one training set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Split
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.pipeline.scoring import Answers
from skewbench.tasks.steps.cache import StepKey, StepName
from skewbench.tasks.steps.runner import Stepper
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step
from skewbench.tasks.tuning.calibration import scores_for

Candidate = Mapping[
    str, int
]  # by parameter, a position among its values. A value itself may have no name


class Place(NamedTuple):
    """Where a search sets out from: its steps, its rows, and those rows' key in the stepper's cache."""

    steps: Sequence[Step]
    stage: Stage
    stepper: Stepper
    key: StepKey


class HeldOut(NamedTuple):
    answers: Answers  # with classes only if they were asked for
    uncalibrated: np.ndarray  # what a calibration starts from


@dataclass(frozen=True)
class Trials:
    """Every step goes through the cache of the cells, so candidates and classifiers share what they can."""

    place: Place
    values: Mapping[str, Sequence[Any]]  # by parameter, each named for its step's role
    folds: Sequence[Split]
    needs_classes: bool
    calibrate: str | None
    warnings: dict[str, None] = field(
        default_factory=dict
    )  # of every step that was used, cached or not

    def parameters(self, candidate: Candidate) -> dict[str, Any]:
        return {name: self.values[name][position] for name, position in candidate.items()}

    def steps(self, candidate: Candidate) -> list[Step]:
        steps = []
        for step in self.place.steps:
            lead = f"{step.role}__"
            own = {name: candidate[name] for name in sorted(candidate) if name.startswith(lead)}
            parameters = {
                name.removeprefix(lead): value for name, value in self.parameters(own).items()
            }
            steps.append(step.with_parameters(parameters, repr(own)))
        return steps

    def refit(self, candidate: Candidate) -> tuple[Stage, Any]:
        """On all rows: those that the classifier got, and the classifier."""
        *steps, classifier = self.steps(candidate)
        stage, key = self.place.stepper.through(steps, self.place.stage, self.place.key)
        with self.place.stepper.running(classifier, stage, key) as run:
            model = fitted_classifier(classifier.build(), run.X, run.y, run.memo)
        self.warnings.update(dict.fromkeys(run.recorded_in(stage).warnings))
        return stage, model

    @cached_property
    def _nested(self) -> str | None:
        """A searched parameter for which one fit with the largest value serves all smaller ones."""
        last = self.place.steps[-1]
        name = f"{last.role}__{getattr(last.build(), 'nests_in', None)}"
        return (
            name
            if name in self.values and all(isinstance(one, Integral) for one in self.values[name])
            else None
        )

    def held_out(self, candidate: Candidate) -> list[HeldOut]:
        """By fold."""
        nested = self._nested if self._nested in candidate else None
        wanted = candidate[nested] if nested else 0
        if nested:
            candidate = {**candidate, nested: int(np.argmax(self.values[nested]))}
        *steps, classifier = self.steps(candidate)
        stepper, found = self.place.stepper, []
        for number, fold in enumerate(self.folds):
            key = self.place.key.then(StepName("inner fold", str(number)))
            stage, key = stepper.through(
                steps, stepper.cache.once(key, partial(self._split, fold)), key
            )
            key = key.then(classifier.label)
            answers, warnings = stepper.cache.once(
                key, partial(self._ask, classifier, stage, key, nested)
            )
            self.warnings.update(dict.fromkeys(warnings))
            found.append(answers[wanted])
        return found

    def _split(self, fold: Split) -> Stage:
        stage = self.place.stage
        return replace(stage, origin=np.arange(len(stage.y))).split(fold)

    def _ask(
        self, classifier: Step, stage: Stage, key: StepKey, nested: str | None
    ) -> tuple[list[HeldOut], tuple[str, ...]]:
        def answers(model: Any) -> HeldOut:
            own = Answers.of(model, classifier, stage, with_classes=self.needs_classes)
            rows = stage.X_test.copy() if classifier.foreign else stage.X_test
            return HeldOut(
                own, scores_for(self.calibrate, model, rows, stage.n_classes, own.scores)
            )

        with self.place.stepper.running(classifier, stage, key) as run:
            model = fitted_classifier(classifier.build(), run.X, run.y, run.memo)
            models = model.smaller(list(self.values[nested]), stage.X_test) if nested else [model]
            found = list(map(answers, models))
        return found, run.recorded_in(stage).warnings
