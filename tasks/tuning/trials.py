"""A pipeline's candidates on the inner folds of one training set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from numbers import Integral
from typing import Any, NamedTuple, TypeVar

import numpy as np

from skewbench.storage.datasets.dataset import Split
from skewbench.tasks.steps.cache import StepId, StepKey
from skewbench.tasks.steps.classifying import Answers, Classify, Model
from skewbench.tasks.steps.preparing import Prepare
from skewbench.tasks.steps.runner import Start
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step
from skewbench.tasks.tuning.calibration import scores_for

# By parameter, a position among its values. A value itself may have no name to go in a key.
Candidate = Mapping[str, int]
AnyStep = TypeVar("AnyStep", bound=Step)


class Steps(NamedTuple):
    preparing: Sequence[Prepare]
    classifier: Classify


class HeldOut(NamedTuple):
    answers: Answers  # with classes only if they were asked for
    uncalibrated: np.ndarray  # what a calibration starts from


@dataclass(frozen=True)
class Trials:
    """All steps go through the cells' cache, so candidates and classifiers share what they can."""

    steps: Steps
    start: Start
    values: Mapping[str, Sequence[Any]]  # by each parameter's path in the pipeline
    folds: Sequence[Split]
    needs_classes: bool
    calibrate: str | None
    warnings: dict[str, None] = field(default_factory=dict)  # of every step, cached or not

    def parameters(self, candidate: Candidate) -> dict[str, Any]:
        return {path: self.values[path][position] for path, position in candidate.items()}

    def held_out(self, candidate: Candidate) -> list[HeldOut]:
        """By fold."""
        nested = self._nested if self._nested in candidate else None
        wanted = candidate[nested] if nested else 0
        if nested:
            candidate = {**candidate, nested: int(np.argmax(self.values[nested]))}
        preparing, classifier = self._steps_of(candidate)
        runner, by_fold = self.start.runner, []
        for number, fold in enumerate(self.folds):
            key = self.start.key.then(StepId("inner fold", settings=number))
            split = runner.cache.once(key, partial(self._split, fold))
            stage, key = runner.through(preparing, split, key)
            key = key.then(classifier.id)
            ask = partial(self._ask, classifier, stage, key, nested)
            answers, warnings = runner.cache.once(key, ask)
            self.warnings.update(dict.fromkeys(warnings))
            by_fold.append(answers[wanted])
        return by_fold

    def refit(self, candidate: Candidate) -> Model:
        """The classifier, fitted on all rows."""
        preparing, classifier = self._steps_of(candidate)
        runner = self.start.runner
        stage, key = runner.through(preparing, self.start.stage, self.start.key)
        with runner.running(classifier, stage, key) as run:
            model = classifier.fit(run.training, Start(runner, stage, key))
        self.warnings.update(dict.fromkeys(run.recorded_in(stage).warnings))
        return model

    def _steps_of(self, candidate: Candidate) -> Steps:
        def with_values(step: AnyStep) -> AnyStep:
            lead = f"{step.id.slot}__"
            positions = {
                path: candidate[path] for path in sorted(candidate) if path.startswith(lead)
            }
            parameters = self.parameters(positions)
            by_name = {path.removeprefix(lead): value for path, value in parameters.items()}
            return step.as_candidate(by_name, positions)

        preparing = [with_values(step) for step in self.steps.preparing]
        return Steps(preparing, with_values(self.steps.classifier))

    @cached_property
    def _nested(self) -> str | None:
        """A searched parameter for which one fit with the largest value serves all smaller ones."""
        classifier = self.steps.classifier
        path = f"{classifier.id.slot}__{getattr(classifier.build(), 'nests_in', None)}"
        if path in self.values and all(isinstance(value, Integral) for value in self.values[path]):
            return path
        return None

    def _split(self, fold: Split) -> Stage:
        stage = self.start.stage
        return replace(stage, origin=np.arange(len(stage.y))).split(fold)

    def _ask(
        self, classifier: Classify, stage: Stage, key: StepKey, nested: str | None
    ) -> tuple[list[HeldOut], tuple[str, ...]]:
        """The answers for each value of a nested parameter, and the warnings."""
        ask = classifier.answers if self.needs_classes else classifier.scores

        def held_out(estimator: Any) -> HeldOut:
            answers, rows = ask(estimator, stage), classifier.test_rows(stage)
            return HeldOut(
                answers,
                scores_for(self.calibrate, estimator, rows, stage.n_classes, answers.scores),
            )

        runner = self.start.runner
        with runner.running(classifier, stage, key) as run:
            estimators = [classifier.fit(run.training, Start(runner, stage, key)).estimator]
            if nested:
                estimators = estimators[0].smaller(list(self.values[nested]), stage.X_test)
            answers = list(map(held_out, estimators))
        return answers, run.recorded_in(stage).warnings
