"""Computing cells, by walking each one's steps."""

import json
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Split
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.two_classes import Scored
from skewbench.tasks.pipeline.assembly import steps_of
from skewbench.tasks.pipeline.importance import importances
from skewbench.tasks.pipeline.outcomes import Columns, Failure, Outcome, StepFailed
from skewbench.tasks.pipeline.plan import Cell, Plan
from skewbench.tasks.pipeline.scoring import Answers, scored
from skewbench.tasks.schemes.altering import altered
from skewbench.tasks.schemes.pooling import pooled
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.steps.cache import StepCache, StepKey
from skewbench.tasks.steps.runner import Announce, Stepper, unheard
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step
from skewbench.tasks.tuning.thresholds import threshold_for
from skewbench.tasks.tuning.trials import Place
from skewbench.tasks.tuning.tuned import Tuned


class _Fitted(NamedTuple):
    """What came of one fit. Cells that differ only in their cut share it."""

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
        self.dataset, self.n_own = pooled(datasets), len(datasets[0].y)
        self.plan = plan.for_classes(self.dataset.n_classes)
        self.stepper = Stepper(
            not self.dataset.categories and not np.isnan(self.dataset.X).any(), announce
        )
        self.whole = Stage(
            self.dataset.table,
            self.dataset.y,
            np.arange(len(self.dataset.y)),
            self.dataset.roles,
            features=self.dataset.features,
            memo=Memo(threads),
            n_classes=self.dataset.n_classes,
        )
        self.stages, self.splits = self.stepper.cache, StepCache()

    def outcomes(self, cells: Iterable[Cell]) -> Iterator[Outcome]:
        training_set = None
        for cell in cells:
            if training_set != (training_set := (cell.repeat, cell.fold, cell.balancer)):
                self.stages.keep_for(cell)
                self.splits.keep_for(cell)
            values = {"engine": self.plan.classifiers[cell.classifier].engine}
            try:
                yield self._outcome(cell, values)
            except StepFailed as failed:
                yield Outcome.failed(cell, failed.failure, values)

    def _outcome(self, cell: Cell, values: dict[str, Any]) -> Outcome:
        before, (*after, classifier) = steps_of(self.plan, self.dataset, cell)
        stage, key = self.stepper.through(before, self.whole, StepKey(cell.protocol, cell.repeat))
        split = self.stages.once(key.in_fold(cell.fold), partial(self._split, cell, stage, key))
        stage, key = self.stepper.through(after, split, key.in_fold(cell.fold))
        classify = partial(self._classify, cell, classifier, split, stage, key)
        fitted = self.stages.once(key.then(classifier.label), classify)
        answers, values = fitted.answers, values | fitted.values
        chosen = fitted.chosen
        if classifier.cut is not None:
            chosen = chosen | {"threshold": threshold_for(classifier.cut, stage.y, stage.n_classes)}
            answers = answers.cut_at(chosen["threshold"])
        if chosen:
            values["tuned"] = json.dumps(chosen, default=str, sort_keys=True)
        outcome = scored(cell, self.dataset, fitted.stage, answers, values)
        return replace(outcome, details=outcome.details | fitted.details)

    def _seed(self, *names: object) -> int:
        return seed_for(self.plan.seed, self.dataset.seed_name, *names)

    def _split(self, cell: Cell, stage: Stage, key: StepKey) -> Stage:
        train, test = self.splits.once(key, partial(self._draw_splits, cell, stage))[cell.fold]
        train, labels = altered(
            train, stage.y, self.dataset, partial(self._seed, cell.repeat, cell.fold)
        )
        split = replace(stage.split(Split(train, test)), y=labels)
        if not len(test) or not Rows(split.y).has_two_classes(np.arange(len(train))):
            cause = "splitting: the training rows hold one class only, or no row is left to test"
            raise StepFailed(Failure("failed", cause))
        return split

    def _draw_splits(self, cell: Cell, stage: Stage) -> list[Split]:
        rows = Rows(stage.y, stage.roles, self.n_own, self.dataset.splits)
        try:
            return self.plan.scheme.splits(rows, self._seed(cell.repeat, "split"))
        except ValueError as error:
            raise StepFailed(Failure("failed", f"splitting: {error}")) from error

    def _tell_lacking_classes(self, stage: Stage) -> None:
        if not np.bincount(stage.y, minlength=stage.n_classes).all():
            warnings.warn(
                "a class had no row left to train on, so it is never predicted",
                Adjusted,
                stacklevel=2,
            )

    def _classify(
        self, cell: Cell, step: Step, split: Stage, stage: Stage, key: StepKey
    ) -> _Fitted:
        """`split` holds the fold's rows as they were, and `stage` as the classifier gets them."""
        chosen, values = {}, dict[str, Any]()
        details: dict[str, Columns] = {}
        with self.stepper.running(step, stage, key.then(step.label)) as run:
            model = step.build()
            if isinstance(model, Tuned):
                # The whole search is one step to whoever times it.
                model.fit(
                    run.X,
                    run.y,
                    place=Place(step.inside, stage, replace(self.stepper, announce=unheard), key),
                )
                inside, chosen = model.pipeline_.named_steps, model.chosen_
                if "balancer" in inside:
                    values["n_balanced"] = int(inside["balancer"].counts_.sum())
                stage = reduce(Stage.named_by, list(inside.values())[:-1], stage)
            else:
                model = fitted_classifier(model, run.X, run.y, run.memo)
            answers = Answers.of(model, step, stage)
            if self.dataset.is_multiclass:
                self._tell_lacking_classes(stage)
        if getattr(model, "binned_", False):
            values["engine"] = "compiled-binned"
        if self.plan.importance:
            assert split.y_test is not None
            shuffling = replace(step, role="importance with")
            with self.stepper.running(shuffling, stage, key.then(step.label).then(shuffling.label)):
                details["importances"] = importances(
                    stage.like_test_rows,
                    lambda X: scores_of(model, X, stage.n_classes)[0],
                    split.X_test,
                    Scored(split.y_test, answers.scores),
                    split.features,
                    self._seed(cell.repeat, cell.fold, "importance"),
                    row_by_row=self.plan.classifiers[cell.classifier].learns,
                )
        return _Fitted(run.recorded_in(stage), answers, chosen, values, details)
