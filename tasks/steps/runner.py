"""Taking rows through steps. What cells or a search's candidates have in common runs once."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from skewbench.tasks.steps.cache import StepCache, StepKey
from skewbench.tasks.steps.failure import Failure, StepFailed
from skewbench.tasks.steps.guard import StepRun, guarded
from skewbench.tasks.steps.preparing import Prepare
from skewbench.tasks.steps.stage import FittedStep, Stage
from skewbench.tasks.steps.step import Step

# Hears of each step before it runs, and returns a failure if the step must not run again.
Announce = Callable[[StepKey], Failure | None]


def unheard(key: StepKey) -> None:
    return None


@dataclass(frozen=True)
class StepRunner:
    announce: Announce = unheard
    cache: StepCache = field(default_factory=StepCache)

    def through(
        self, steps: Iterable[Prepare], stage: Stage, key: StepKey
    ) -> tuple[Stage, StepKey]:
        for step in steps:
            key = key.then(step.id)
            stage = self.cache.once(key, partial(self._apply, step, stage, key))
        return stage, key

    def running(self, step: Step, stage: Stage, key: StepKey) -> AbstractContextManager[StepRun]:
        if failure := self.announce(key):
            raise StepFailed(replace(failure, error=f"{step.label}: {failure.error}"))
        return guarded(step, stage)

    def _apply(self, step: Prepare, stage: Stage, key: StepKey) -> Stage:
        with self.running(step, stage, key) as run:
            estimator = step.build()
            result = step.apply(estimator, stage, run.training)
        fitted = FittedStep(step.id.slot, estimator, step.changes_test_rows)
        return run.recorded_in(replace(result, fitted=(*stage.fitted, fitted)))


class Start(NamedTuple):
    """Where further steps set out from: some rows, and their key in the runner's cache."""

    runner: StepRunner
    stage: Stage
    key: StepKey
