"""Computing cells. A step that several cells have in common runs once."""

import json
import random
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context

from skewbench.storage.datasets.dataset import Dataset
from skewbench.tasks.metrics import METRICS, Scored
from skewbench.tasks.outcomes import Outcome
from skewbench.tasks.plan import Cell, Plan
from skewbench.tasks.pooling import pooled
from skewbench.tasks.predicting import classes_of, scores_of
from skewbench.tasks.seeds import seed_for
from skewbench.tasks.sharing import sharing
from skewbench.tasks.splits import SCHEMES, Population, Split
from skewbench.tasks.stage import Stage
from skewbench.tasks.steps import Step, steps_of
from skewbench.tasks.tuning import Tuned

Path = tuple[object, ...]  # the steps that led to a stage
Verdict = tuple[str, str]  # a status and its cause
SCORE_METRICS = {name: metric for name, metric in METRICS.items() if metric.needs != "counts"}


class StepFailed(Exception):
    """Its arguments are the status and the cause."""


class Computer:
    """Computes the cells of one data set.

    `announce` hears of each step before it runs and returns a verdict if the step must not run again.
    """

    def __init__(
        self,
        plan: Plan,
        datasets: Sequence[Dataset],
        announce: Callable[[Path], Verdict | None] = lambda path: None,
    ) -> None:
        self.plan, self.announce = plan, announce
        self.dataset, self.n_own = pooled(datasets), len(datasets[0].y)
        self.complete = not self.dataset.categories and not np.isnan(self.dataset.X).any()
        self.whole = Stage(
            self.dataset.table, self.dataset.y, np.arange(len(self.dataset.y)), self.dataset.groups
        )
        self.splits: dict[Path, list[Split]] = {}
        self.early: dict[Path, Stage | StepFailed] = {}
        self.late: dict[Path, Stage | StepFailed] = {}

    def outcomes(self, cells: Iterable[Cell]) -> Iterator[Outcome]:
        previous = None
        for cell in cells:
            self._forget(previous, cell)
            previous = cell
            values: dict[str, Any] = {"status": "ok", "engine": self.plan.classifiers[cell.classifier].engine}
            try:
                yield self._outcome(cell, values)
            except StepFailed as failure:
                yield Outcome(cell, values | dict(zip(("status", "error"), failure.args)))

    def _forget(self, previous: Cell | None, cell: Cell) -> None:
        """Keep only the stages that the next cells can use, so that memory stays flat."""
        if previous is None or previous.fold != cell.fold or previous.repeat != cell.repeat:
            self.late.clear()
        if previous is None or previous.balancer != cell.balancer or previous.repeat != cell.repeat:
            self.early.clear()
            self.late = {path: stage for path, stage in self.late.items() if "balancer" not in path[4::2]}
        if len(self.splits) > 20:
            self.splits.clear()

    def _outcome(self, cell: Cell, values: dict[str, Any]) -> Outcome:
        before, after = steps_of(self.plan, self.dataset, cell)
        path: Path = (cell.protocol, cell.repeat)
        stage, path = self._through(self.early, before, self.whole, path)
        split_path = (*path, "fold", cell.fold)
        stage = _remembered(self.late, split_path, lambda: self._split(cell, stage, path))
        stage, path = self._through(self.late, after[:-1], stage, split_path)
        return self._classify(cell, after[-1], stage, path, values)

    def _through(
        self, known: dict[Path, Any], steps: list[Step], stage: Stage, path: Path
    ) -> tuple[Stage, Path]:
        for step in steps:
            if not (step.role == "impute" and self.complete):
                path = (*path, step.role, step.name)
                stage = _remembered(known, path, partial(self._apply, step, stage, path))
        return stage, path

    def _split(self, cell: Cell, stage: Stage, path: Path) -> Stage:
        how = self.plan.splitting
        try:
            if path not in self.splits:
                rows = Population(stage.y, stage.groups, self.n_own)
                seed = seed_for(self.plan.seed, cell.dataset, cell.repeat, "split")
                self.splits[path] = SCHEMES[how.scheme].split(rows, how, seed)
        except ValueError as error:
            raise StepFailed("failed", f"splitting: {error}") from error
        stage = stage.split(self.splits[path][cell.fold])
        if not len(stage.X_test) or not 0 < stage.y.sum() < len(stage.y):
            raise StepFailed(
                "failed", "splitting: the training rows hold one class only, or no row is left to test"
            )
        return stage

    @contextmanager
    def _running(
        self, step: Step, stage: Stage, path: Path, record: dict[str, Any]
    ) -> Iterator[tuple[Any, Any]]:
        """Give a step its training rows. Time it, note its warnings, and name it in its errors."""
        label = f"{step.role} {step.name}".strip()
        if verdict := self.announce(path):
            raise StepFailed(verdict[0], f"{label}: {verdict[1]}")
        X, y = stage.X, stage.y
        if step.foreign:
            # A user's method may write to its input, or draw from the global generators.
            X, y = X.copy(), y.copy()
            random.seed(step.seed)
            np.random.seed(step.seed)
        started = time.perf_counter()
        trusted = not step.foreign
        with (
            warnings.catch_warnings(record=True, action="always") as caught,
            config_context(assume_finite=trusted, skip_parameter_validation=trusted),
            sharing(stage.X, stage.memo),
        ):
            try:
                yield X, y
            except (Exception, SystemExit) as error:
                raise StepFailed("failed", f"{label}: {type(error).__name__}: {error}"[:2000]) from error
        record["seconds"] = stage.seconds | {step.role: time.perf_counter() - started}
        said = (f"{label}: {str(warning.message).strip().partition(chr(10))[0]}" for warning in caught or ())
        record["warnings"] = tuple(dict.fromkeys([*stage.warnings, *said]))

    def _apply(self, step: Step, stage: Stage, path: Path) -> Stage:
        record: dict[str, Any] = {}
        with self._running(step, stage, path, record) as (X, y):
            estimator = step.build()
            if step.role == "balancer":
                result = stage.resampled(estimator, *estimator.fit_resample(X, y))
            else:
                estimator.fit(X, y)
                X_test = None if stage.X_test is None else estimator.transform(stage.X_test)
                kept = getattr(estimator, "kept_", stage.kept)
                result = stage.changed(X=estimator.transform(stage.X), X_test=X_test, kept=kept)
        return replace(result, **record)

    def _classify(self, cell: Cell, step: Step, stage: Stage, path: Path, values: dict[str, Any]) -> Outcome:
        record: dict[str, Any] = {}
        kept, n_balanced = stage.kept, len(stage.y)
        with self._running(step, stage, (*path, step.role, step.name), record) as (X, y):
            model = step.build()
            if isinstance(model, Tuned):
                model.fit(X, y, stage.groups)
                values["tuned"] = json.dumps(model.chosen_, default=str, sort_keys=True)
                kept = getattr(model.pipeline_.named_steps.get("selector"), "kept_", kept)
                n_balanced = getattr(model.pipeline_.named_steps.get("balancer"), "n_rows_", n_balanced)
            else:
                model.fit(X, y)
            test_rows = stage.X_test.copy if step.foreign else lambda: stage.X_test
            scores, is_probability = scores_of(model, test_rows())
            predicted = classes_of(
                model, test_rows(), scores if is_probability and step.likelier_wins else None
            )

        assert stage.y_test is not None and stage.origin_test is not None
        real, size = stage.origin_test >= 0, self.dataset.size
        sizes = (
            np.full(len(real), np.nan) if size is None else np.where(real, size[stage.origin_test], np.nan)
        )
        test = Scored(stage.y_test, scores, sizes if size is not None and real.all() else None)
        values |= dict(
            zip(("tn", "fp", "fn", "tp"), np.bincount(2 * test.y + predicted, minlength=4).tolist())
        )
        values |= {name: metric.of_scores(test, is_probability) for name, metric in SCORE_METRICS.items()}
        values |= {
            "n_train": stage.n_train,
            "n_balanced": n_balanced,
            "n_test": len(real),
            "n_features": len(self.dataset.features if kept is None else kept),
            "features": None if kept is None else [self.dataset.features[i] for i in kept],
            "balance_seconds": record["seconds"].get("balancer", 0.0),
            "select_seconds": record["seconds"].get("selector", 0.0),
            "fit_seconds": record["seconds"]["classifier"],
            "warnings": "\n".join(record["warnings"]) or None,
        }
        rows = np.where(real, self.dataset.rows[stage.origin_test], -1)
        return Outcome(
            cell,
            values,
            {"row": rows, "label": test.y, "score": scores, "predicted": predicted, "size": sizes},
        )


def _remembered(known: dict[Path, Any], path: Path, compute: Callable[[], Stage]) -> Stage:
    if path not in known:
        try:
            known[path] = compute()
        except StepFailed as failure:
            known[path] = StepFailed(*failure.args)
    if isinstance(result := known[path], StepFailed):
        raise StepFailed(*result.args)
    stage: Stage = result
    return stage
