"""Running one step: its time, its warnings, and its name in its errors."""

import bdb
import time
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from sklearn import config_context

from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.seeds import seed_generators
from skewbench.tasks.steps.failure import Failure, StepFailed
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step, Training

MOST_CHARACTERS = 2000
TASKS = Path(__file__).parents[1]
ENGINE = [TASKS / folder for folder in ("pipeline", "tuning", "steps", "methods")]


@dataclass
class StepRun:
    """A step's training rows and, once it has ended, its record."""

    step: Step
    training: Training
    seconds: float = 0.0
    warnings: tuple[str, ...] = ()

    def recorded_in(self, stage: Stage) -> Stage:
        seconds = stage.seconds
        if column := self.step.timed_in:
            seconds = seconds | {column: seconds.get(column, 0.0) + self.seconds}
        warnings = tuple(dict.fromkeys([*stage.warnings, *self.warnings]))
        return replace(stage, seconds=seconds, warnings=warnings)


@contextmanager
def guarded(step: Step, stage: Stage) -> Iterator[StepRun]:
    if step.foreign:
        # A user's method may write to its input, or draw from the global generators.
        run = StepRun(step, Training(stage.X.copy(), stage.y.copy(), Memo(stage.memo.threads)))
        seed_generators(step.seed)
    else:
        run = StepRun(step, Training(stage.X, stage.y, stage.memo))
    started = time.perf_counter()
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        config_context(assume_finite=not step.foreign, skip_parameter_validation=not step.foreign),
    ):
        try:
            yield run
        except StepFailed:  # of a step inside this one
            raise
        except (Exception, SystemExit) as error:
            if _left_the_debugger(error):  # that ends the run, and is no fault of the method
                raise KeyboardInterrupt from None
            cause = f"{step.label}: {type(error).__name__}: {error}"[:MOST_CHARACTERS]
            raise StepFailed(Failure("failed", cause, _traceback(error))) from error
    run.seconds = time.perf_counter() - started
    first_lines = (str(warning.message).strip().partition("\n")[0] for warning in caught or ())
    run.warnings = tuple(f"{step.label}: {line}" for line in first_lines)


def _left_the_debugger(error: BaseException) -> bool:
    if not isinstance(error, SystemExit):
        return isinstance(error, bdb.BdbQuit)
    # From Python 3.14 on, pdb is left with a plain `sys.exit`.
    *_, (raiser, _line) = traceback.walk_tb(error.__traceback__)
    return raiser.f_globals.get("__name__") == "pdb"


def _traceback(error: BaseException) -> str:
    """From the first frame that is not the engine's own."""
    report = traceback.TracebackException.from_exception(error)
    while len(report.stack) > 1 and Path(report.stack[0].filename).parent in ENGINE:
        del report.stack[0]
    return "".join(report.format()).rstrip()[-4 * MOST_CHARACTERS :]
