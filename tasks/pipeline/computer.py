"""Computing cells, by taking each one's rows through its steps."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Split
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.two_classes import Scored
from skewbench.tasks.pipeline.assembly import Assembly
from skewbench.tasks.pipeline.importance import importances
from skewbench.tasks.pipeline.outcomes import Columns, Outcome
from skewbench.tasks.pipeline.plan import Cell, Plan
from skewbench.tasks.pipeline.scoring import scored
from skewbench.tasks.schemes.altering import altered
from skewbench.tasks.schemes.pooling import pooled
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.steps.cache import StepCache, StepId, StepKey
from skewbench.tasks.steps.classifying import Answers, Classify, Model
from skewbench.tasks.steps.failure import Failure, StepFailed
from skewbench.tasks.steps.runner import Announce, Start, StepRunner, unheard
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step
from skewbench.tasks.tuning.decision import FixedCut, flagged

LACKS_A_CLASS = "a class had no row left to train on, so it is never predicted"


class _Tested(NamedTuple):
    """What came of one fit. Cells that differ only in a fixed cut share it."""

    stage: Stage
    answers: Answers
    chosen: dict[str, Any]  # by tuning
    values: dict[str, Any]  # by column of the results
    details: dict[str, Columns]


class Computer:
    """Computes the cells of one data set, with some `threads` for what can use several."""

    def __init__(
        self,
        plan: Plan,
        datasets: Sequence[Dataset],
        announce: Announce = unheard,
        threads: int = 1,
    ) -> None:
        self.dataset, self.n_tested = pooled(datasets), len(datasets[0].y)
        self.plan = plan.for_classes(self.dataset.n_classes)
        self.is_complete = not self.dataset.categories and not np.isnan(self.dataset.X).any()
        self.runner = StepRunner(announce)
        self.stages, self.splits = self.runner.cache, StepCache()
        self.whole = Stage(
            self.dataset.table,
            self.dataset.y,
            np.arange(len(self.dataset.y)),
            self.dataset.roles,
            features=self.dataset.features,
            memo=Memo(threads),
            n_classes=self.dataset.n_classes,
        )

    def outcomes(self, cells: Iterable[Cell]) -> Iterator[Outcome]:
        by_training_set = groupby(cells, lambda cell: (cell.repeat, cell.fold, cell.balancer))
        for training_set, its_cells in by_training_set:
            self.stages.keep_for(*training_set)
            self.splits.keep_for(*training_set)
            for cell in its_cells:
                values = {"engine": self.plan.classifiers[cell.classifier].engine}
                try:
                    yield self._outcome(cell, values)
                except StepFailed as failed:
                    yield Outcome.failed(cell, failed.failure, values)

    def _outcome(self, cell: Cell, values: dict[str, Any]) -> Outcome:
        steps = Assembly(self.plan, self.dataset, cell, self.is_complete).steps()
        key = StepKey(cell.protocol, cell.repeat)
        stage, key = self.runner.through(steps.before_split, self.whole, key)
        fold = self.stages.once(key.in_fold(cell.fold), partial(self._split, cell, stage, key))
        stage, key = self.runner.through(steps.after_split, fold, key.in_fold(cell.fold))
        test = partial(self._test, cell, steps.classifier, fold, Start(self.runner, stage, key))
        tested = self.stages.once(key.then(steps.classifier.id), test)

        answers, chosen, values = tested.answers, tested.chosen, values | tested.values
        if isinstance(steps.rule, FixedCut):
            threshold = steps.rule.threshold(stage.y, stage.n_classes)
            chosen = chosen | {"threshold": threshold}
            answers = answers._replace(predicted=flagged(answers.scores, threshold))
        if chosen:
            values["tuned"] = json.dumps(chosen, default=str, sort_keys=True)
        outcome = scored(cell, self.dataset, tested.stage, answers, values)
        return replace(outcome, details=outcome.details | tested.details)

    def _seed(self, *names: object) -> int:
        return seed_for(self.plan.seed, self.dataset.seed_name, *names)

    def _split(self, cell: Cell, stage: Stage, key: StepKey) -> Stage:
        train, test = self.splits.once(key, partial(self._draw_splits, cell, stage))[cell.fold]
        seed_of = partial(self._seed, cell.repeat, cell.fold)
        train, labels = altered(train, stage.y, self.dataset, seed_of)
        if not len(test) or np.count_nonzero(np.bincount(labels)) < 2:
            cause = "splitting: the training rows hold one class only, or no row is left to test"
            raise StepFailed(Failure("failed", cause))
        return replace(stage.split(Split(train, test)), y=labels)

    def _draw_splits(self, cell: Cell, stage: Stage) -> list[Split]:
        rows = Rows(stage.y, stage.roles, self.n_tested, self.dataset.splits)
        try:
            return self.plan.scheme.splits(rows, self._seed(cell.repeat, "split"))
        except ValueError as error:
            raise StepFailed(Failure("failed", f"splitting: {error}")) from error

    def _test(self, cell: Cell, step: Classify, fold: Stage, start: Start) -> _Tested:
        """`fold` holds the rows as they were split, and `start` as the last step gets them."""
        stage, key = start.stage, start.key.then(step.id)
        with self.runner.running(step, stage, key) as run:
            model = step.fit(run.training, start)
            answers = step.answers(model.estimator, stage)
            if stage.n_classes > 2 and not np.bincount(stage.y, minlength=stage.n_classes).all():
                warnings.warn(LACKS_A_CLASS, Adjusted, stacklevel=1)
        details: dict[str, Columns] = {}
        if self.plan.importance:
            assert fold.y_test is not None
            shuffling = Step(
                StepId("importance"), step.build, f"with {step.name}", step.seed, step.foreign
            )
            with self.runner.running(shuffling, stage, key.then(shuffling.id)):
                details["importances"] = importances(
                    stage.like_test_rows,
                    lambda X: scores_of(model.estimator, X, stage.n_classes)[0],
                    fold.X_test,
                    Scored(fold.y_test, answers.scores),
                    fold.features,
                    self._seed(cell.repeat, cell.fold, "importance"),
                    row_by_row=self.plan.classifiers[cell.classifier].method.learns,
                )
        return _Tested(run.recorded_in(stage), answers, model.chosen, _described(model), details)


def _described(model: Model) -> dict[str, Any]:
    """The columns that tell what the classifier was fitted on."""
    rows = model.rows
    values = {
        "n_balanced": len(rows.y),
        "n_features": len(rows.features),
        "features": list(rows.features) if rows.selected else None,
    }
    if getattr(model.estimator, "binned_", False):
        return values | {"engine": "compiled-binned"}
    return values
