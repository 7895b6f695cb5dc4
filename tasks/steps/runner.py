"""Taking rows through steps. What cells or a search's candidates have in common runs once."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import partial

from skewbench.tasks.methods.memo import SharesWork, fit_sharing
from skewbench.tasks.pipeline.outcomes import Failure, StepFailed
from skewbench.tasks.steps.cache import StepCache, StepKey
from skewbench.tasks.steps.guard import StepRun, guarded
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import TRANSFER, Step

Announce = Callable[[StepKey], Failure | None]


def unheard(key: StepKey) -> None:
    return None


@dataclass(frozen=True)
class Stepper:
    """`announce` hears of each step before it runs, and returns a failure if the step must not run again."""

    complete: bool = False  # the table has only numbers, and no gap
    announce: Announce = unheard
    cache: StepCache = field(default_factory=StepCache)

    def through(self, steps: Iterable[Step], stage: Stage, key: StepKey) -> tuple[Stage, StepKey]:
        for step in steps:
            if not (step.idle_if_complete and self.complete):
                key = key.then(step.label)
                stage = self.cache.once(key, partial(self._apply, step, stage, key))
        return stage, key

    def running(self, step: Step, stage: Stage, key: StepKey) -> AbstractContextManager[StepRun]:
        if failure := self.announce(key):
            raise StepFailed(replace(failure, error=f"{step.label}: {failure.error}"))
        return guarded(step, stage)

    def _apply(self, step: Step, stage: Stage, key: StepKey) -> Stage:
        with self.running(step, stage, key) as run:
            estimator = step.build()
            if step.role == "balancer":
                shared = {"memo": run.memo} if isinstance(estimator, SharesWork) else {}
                result = stage.resampled(estimator, *estimator.fit_resample(run.X, run.y, **shared))
            elif step.role == TRANSFER:
                result = stage.transferred(estimator)
            else:
                fit_sharing(estimator, run.X, run.y, run.memo)
                result = stage.transformed(estimator)
        return run.recorded_in(replace(result, fitted=(*stage.fitted, (step.role, estimator))))
