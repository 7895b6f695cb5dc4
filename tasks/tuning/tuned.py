"""What is learnt in inner folds: parameters, a calibration and the decision threshold."""

import warnings
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils.metaestimators import available_if

from skewbench.storage.datasets.dataset import Role, Split
from skewbench.tasks.methods.method import Adjusted, Space
from skewbench.tasks.methods.options import LEARNT_CALIBRATIONS
from skewbench.tasks.methods.predicting import as_columns, decision_values, likeliest
from skewbench.tasks.methods.wrapping import Wrapping
from skewbench.tasks.metrics.named_metric import Predictions
from skewbench.tasks.schemes.scheme import Rows, Scheme
from skewbench.tasks.steps.cache import StepId, StepKey
from skewbench.tasks.steps.classifying import CLASSIFIER, Answers, Classify, Model
from skewbench.tasks.steps.preparing import Prepare, Resample, Transform
from skewbench.tasks.steps.runner import Start, StepRunner, unheard
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Training
from skewbench.tasks.tuning.calibration import Calibration, Prior, learnt, scores_for
from skewbench.tasks.tuning.decision import DecisionRule, FixedCut, TunedCut, flagged
from skewbench.tasks.tuning.evolution import evolve
from skewbench.tasks.tuning.search import Search
from skewbench.tasks.tuning.thresholds import best_threshold
from skewbench.tasks.tuning.trials import Candidate, Steps, Trials

WRAPPED = ("sampler", "selector", "transformer", "estimator")  # where wrappers hold their method


class Tuned(Wrapping):
    """Learns by cross-validation within the rows that it is fitted on, then refits on all of them.

    The search judges candidates under the decision `rule`. A tuned cut is learnt and applied here.
    A fixed one is applied by whatever holds this.
    """

    wraps = "pipeline"

    def __init__(
        self,
        pipeline: Any,
        grid: dict[str, list[Any]],
        space: Space,
        calibrate: str | None,
        rule: DecisionRule,
        search: Search,
        scheme: Scheme,
        random_state: int,
    ) -> None:
        self.pipeline = pipeline
        self.grid = grid
        self.space = space
        self.calibrate = calibrate
        self.rule = rule
        self.search = search
        self.scheme = scheme
        self.random_state = random_state

    def fit(self, X: Any, y: Any, roles: dict[Role, np.ndarray] | None = None) -> "Tuned":
        self.classes_, y = np.unique(y, return_inverse=True)
        names = tuple(map(str, range(np.shape(X)[1])))
        stage = Stage(X, y, None, roles or {}, features=names, n_classes=len(self.classes_))
        self._learn(_steps_in(self.pipeline), Start(StepRunner(), stage, StepKey("", 0)))
        return self

    def fit_in_run(self, steps: Steps, start: Start) -> Model:
        """The same by a cell's own steps, through the cache that other cells share."""
        self.classes_ = np.arange(start.stage.n_classes)
        return Model(self, self._learn(steps, start), self.chosen_)

    def _learn(self, steps: Steps, start: Start) -> Stage:
        """Returns the rows that the classifier got in the end."""
        stage, values = start.stage, {**self.grid, **self.space}
        needs_scores = isinstance(self.rule, TunedCut) or self.calibrate in LEARNT_CALIBRATIONS
        folds = []
        if values or needs_scores:
            rows = Rows(stage.y, stage.roles)
            folds = self.scheme.inner_splits(rows, self.search.folds, self.random_state)
        trials = Trials(steps, start, values, folds, self.search.metric.needs_cut, self.calibrate)
        best = self._best_candidate(trials)
        self.chosen_ = {_short_name(path): value for path, value in trials.parameters(best).items()}
        held_out = _out_of_fold(trials, best) if needs_scores else None

        model = trials.refit(best)
        inside = [(step.slot, step.estimator) for step in model.rows.fitted[len(stage.fitted) :]]
        self.pipeline_ = Pipeline([*inside, (CLASSIFIER, model.estimator)])
        self.calibration_ = self._calibration(held_out, model, stage)
        if isinstance(self.rule, TunedCut) and held_out:
            calibrated = held_out._replace(score=self._calibrated(held_out.score))
            self.threshold_ = best_threshold(calibrated, self.rule.metric)
            self.chosen_["threshold"] = self.threshold_
        for text in trials.warnings:
            if text not in stage.warnings:
                warnings.warn(text, Adjusted, stacklevel=3)
        return model.rows

    @property
    def binned_(self) -> bool:
        return bool(getattr(self.pipeline_[-1], "binned_", False))

    def _best_candidate(self, trials: Trials) -> Candidate:
        def merit(candidate: Candidate) -> float:
            by_fold = zip(trials.folds, trials.held_out(candidate))
            stage = trials.start.stage
            return float(
                np.mean([self._merit(stage, fold, held.answers) for fold, held in by_fold])
            )

        def positions(settings: dict[str, Any]) -> dict[str, int]:
            return {path: trials.values[path].index(value) for path, value in settings.items()}

        evolved = {}
        if self.space:
            best = evolve(
                self.space, lambda settings: merit(positions(settings)), self.random_state
            )
            evolved = positions(best)
        if not self.grid:
            return evolved
        choices = {path: list(range(len(values))) for path, values in self.grid.items()}
        grid = ParameterGrid(choices)
        if self.search.kind == "random" and self.search.iterations < len(grid):
            grid = ParameterSampler(choices, self.search.iterations, random_state=self.random_state)
        return max((evolved | candidate for candidate in grid), key=merit)

    def _merit(self, stage: Stage, fold: Split, answers: Answers) -> float:
        metric, classes = self.search.metric, answers.predicted
        if isinstance(self.rule, FixedCut) and metric.needs_cut:
            threshold = self.rule.threshold(stage.y[fold.train], stage.n_classes)
            classes = flagged(answers.scores, threshold)
        predictions = _predictions(stage, fold.test, answers.scores, classes)
        value = metric.of(predictions, answers.are_probabilities)
        if np.isnan(value) and not metric.is_counted:
            lacks_sizes = metric.needs_sizes and Role.SIZE not in stage.roles
            lack = "the modules' sizes" if lacks_sizes else "probabilities"
            raise ValueError(f"by its definition, tuning for {metric.name} needs {lack}")
        return metric.sign * float(np.nan_to_num(value))

    def _calibration(
        self, held_out: Predictions | None, model: Model, real: Stage
    ) -> Calibration | None:
        if not self.calibrate:
            return None
        if held_out and self.calibrate in LEARNT_CALIBRATIONS:
            return learnt(self.calibrate, held_out.score, held_out.label)
        return Prior.of(model.estimator, model.rows.y, real.y, real.n_classes)

    def _calibrated(self, scores: np.ndarray) -> np.ndarray:
        return self.calibration_(scores) if self.calibration_ else scores

    def _scores(self, X: Any) -> np.ndarray:
        return self._calibrated(scores_for(self.calibrate, self.pipeline_, X, len(self.classes_)))

    @available_if(lambda self: self.calibrate or hasattr(self.pipeline, "predict_proba"))
    def predict_proba(self, X: Any) -> np.ndarray:
        return as_columns(self._scores(X))

    @available_if(lambda self: not self.calibrate and hasattr(self.pipeline, "decision_function"))
    def decision_function(self, X: Any) -> Any:
        return decision_values(self.pipeline_, X, len(self.classes_))

    def predict(self, X: Any) -> np.ndarray:
        if isinstance(self.rule, TunedCut):
            numbers = flagged(self._scores(X), self.threshold_)
        elif self.calibrate:
            numbers = likeliest(self._scores(X))
        else:
            numbers = self.pipeline_.predict(X)
        return np.asarray(self.classes_[np.asarray(numbers).astype(int)])


@dataclass(frozen=True, kw_only=True)
class Tune(Classify):
    """The step whose estimator is `Tuned`. It holds the steps that run in the inner folds."""

    inside: Steps

    def fit(self, training: Training, start: Start) -> Model:
        # The whole search is one step to whoever times it.
        unwatched = start._replace(runner=replace(start.runner, announce=unheard))
        model: Model = self.build().fit_in_run(self.inside, unwatched)
        return model


def _steps_in(pipeline: Any) -> Steps:
    *parts, (_, classifier) = pipeline.steps
    preparing: list[Prepare] = []
    for slot, part in parts:
        kind = Resample if hasattr(part, "fit_resample") else Transform
        preparing.append(kind(StepId(slot), partial(clone, part, safe=False)))
    return Steps(preparing, Classify(StepId(CLASSIFIER), partial(clone, classifier, safe=False)))


def _predictions(
    stage: Stage, rows: np.ndarray, scores: np.ndarray, classes: np.ndarray
) -> Predictions:
    sizes = stage.roles[Role.SIZE][rows] if Role.SIZE in stage.roles else np.full(len(rows), np.nan)
    return Predictions(stage.y[rows], scores, classes.astype(np.int64), sizes)


def _out_of_fold(trials: Trials, candidate: Candidate) -> Predictions:
    """Pooled, for one inner fold has too few positives to judge by."""
    scores = np.concatenate([held.uncalibrated for held in trials.held_out(candidate)])
    rows = np.concatenate([fold.test for fold in trials.folds])
    return _predictions(trials.start.stage, rows, scores, np.zeros(len(rows)))


def _short_name(path: str) -> str:
    """As in `balancer.k_neighbors`, without the wrapper that leads to the parameter."""
    slot, _, name = path.partition("__")
    wrapper, _, inner = name.partition("__")
    return f"{slot}.{inner if wrapper in WRAPPED else name}"
