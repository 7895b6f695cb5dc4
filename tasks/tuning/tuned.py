"""What is learnt in inner folds: parameters, a calibration and the decision threshold."""

import warnings
from functools import partial
from typing import Any

import numpy as np
from imblearn.pipeline import Pipeline
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter

from skewbench.storage.datasets.dataset import Role, Split
from skewbench.tasks.balancers import Cut
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.numbering import Renumbered, skips_a_class
from skewbench.tasks.methods.predicting import as_columns, decision_values, likeliest
from skewbench.tasks.methods.wrapping import Wrapping
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.pipeline.plan import Search
from skewbench.tasks.pipeline.scoring import Answers
from skewbench.tasks.schemes.scheme import Rows, Scheme
from skewbench.tasks.steps.cache import StepKey
from skewbench.tasks.steps.runner import Stepper
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step
from skewbench.tasks.tuning.calibration import LEARNT, Calibration, Prior, learnt, scores_for
from skewbench.tasks.tuning.evolution import evolve
from skewbench.tasks.tuning.thresholds import best_threshold, flagged, threshold_for
from skewbench.tasks.tuning.trials import Candidate, Place, Trials


class Tuned(Wrapping):
    """Learns by cross-validation within the rows that it is fitted on, then refits on all of them.

    `threshold_metric` chooses the threshold, if there is one. `judged_at` is a cut that will be applied
    afterwards, so that the search must judge by it too.
    """

    wraps = "pipeline"

    def __init__(
        self,
        pipeline: Any,
        grid: dict[str, list[Any]],
        search: Search,
        scheme: Scheme,
        random_state: int,
        calibrate: str | None = None,
        threshold_metric: NamedMetric | None = None,
        judged_at: Cut | None = None,
        space: dict[str, tuple[float, ...]] | None = None,
    ) -> None:
        self.pipeline = pipeline
        self.grid = grid
        self.search = search
        self.scheme = scheme
        self.random_state = random_state
        self.calibrate = calibrate
        self.threshold_metric = threshold_metric
        self.judged_at = judged_at
        self.space = space

    def fit(
        self,
        X: Any,
        y: Any,
        roles: dict[Role, np.ndarray] | None = None,
        place: Place | None = None,
    ) -> "Tuned":
        """In a run, `place` has the same steps and rows, with the cache that other cells share."""
        if place:
            self.classes_ = np.arange(place.stage.n_classes)
        else:
            self.classes_, y = np.unique(y, return_inverse=True)
            place = self._own_place(X, y, roles or {})
        needs_scores = self.threshold_metric or self.calibrate in LEARNT
        values, folds = {**self.grid, **(self.space or {})}, []
        if values or needs_scores:
            folds = self.scheme.inner_splits(
                Rows(y, place.stage.roles), self.search.folds, self.random_state
            )
        trials = Trials(place, values, folds, self.search.metric.needs_cut, self.calibrate)

        best = self._best_candidate(trials)
        self.chosen_ = {
            f"{name.split('__')[0]}.{_own_name(name)}": value
            for name, value in trials.parameters(best).items()
        }
        held_out = _out_of_fold(trials, best) if needs_scores else None
        stage, classifier = trials.refit(best)
        self.pipeline_ = Pipeline(
            [*stage.fitted[len(place.stage.fitted) :], ("classifier", classifier)]
        )
        self.calibration_ = self._calibration(held_out, y)
        if self.threshold_metric and held_out:
            calibrated = held_out._replace(score=self._calibrated(held_out.score))
            self.chosen_["threshold"] = self.threshold_ = best_threshold(
                calibrated, self.threshold_metric
            )
        for text in trials.warnings:
            if text not in place.stage.warnings:
                warnings.warn(text, Adjusted, stacklevel=2)
        return self

    def _own_place(self, X: Any, y: np.ndarray, roles: dict[Role, np.ndarray]) -> Place:
        steps = [
            Step(role, "", partial(clone, part, safe=False)) for role, part in self.pipeline.steps
        ]
        names = tuple(map(str, range(np.shape(X)[1])))
        stage = Stage(X, y, None, roles, features=names, n_classes=len(self.classes_))
        return Place(steps, stage, Stepper(), StepKey("", 0))

    @property
    def binned_(self) -> bool:
        return bool(getattr(self.pipeline_[-1], "binned_", False))

    def _best_candidate(self, trials: Trials) -> Candidate:
        def merit(candidate: Candidate) -> float:
            folds = zip(trials.folds, trials.held_out(candidate))
            return float(
                np.mean([self._merit(trials.place.stage, fold, own.answers) for fold, own in folds])
            )

        def positions(settings: dict[str, Any]) -> dict[str, int]:
            return {name: trials.values[name].index(value) for name, value in settings.items()}

        evolved = {}
        if self.space:
            evolved = positions(
                evolve(self.space, lambda own: merit(positions(own)), self.random_state)
            )
        choices = {name: list(range(len(values))) for name, values in self.grid.items()}
        grid = ParameterGrid(choices)
        if self.search.kind == "random" and self.search.iterations < len(grid):
            grid = ParameterSampler(choices, self.search.iterations, random_state=self.random_state)
        return max((evolved | candidate for candidate in grid), key=merit) if choices else evolved

    def _merit(self, stage: Stage, fold: Split, answers: Answers) -> float:
        metric, classes = self.search.metric, answers.predicted
        if self.judged_at is not None:
            classes = flagged(
                answers.scores, threshold_for(self.judged_at, stage.y[fold.train], stage.n_classes)
            )
        value = metric.of(
            _predictions(stage, fold.test, answers.scores, classes), answers.are_probabilities
        )
        if np.isnan(value) and not metric.is_counted:
            lack = (
                "the modules' sizes"
                if metric.needs_sizes and Role.SIZE not in stage.roles
                else "probabilities"
            )
            raise ValueError(f"by its definition, tuning for {metric.name} needs {lack}")
        return metric.sign * float(np.nan_to_num(value))

    def _calibration(self, held_out: Predictions | None, y: np.ndarray) -> Calibration | None:
        if held_out and self.calibrate in LEARNT:
            return learnt(self.calibrate, held_out.score, held_out.label)
        return Prior.of(self.pipeline_, y, len(self.classes_)) if self.calibrate else None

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
        if self.threshold_metric:
            numbers = flagged(self._scores(X), self.threshold_)
        else:
            numbers = likeliest(self._scores(X)) if self.calibrate else self.pipeline_.predict(X)
        return np.asarray(self.classes_[np.asarray(numbers).astype(int)])


def _predictions(
    stage: Stage, rows: np.ndarray, scores: np.ndarray, classes: np.ndarray
) -> Predictions:
    sizes = stage.roles[Role.SIZE][rows] if Role.SIZE in stage.roles else np.full(len(rows), np.nan)
    return Predictions(stage.y[rows], scores, classes.astype(np.int64), sizes)


def _out_of_fold(trials: Trials, candidate: Candidate) -> Predictions:
    """Pooled, for one inner fold has too few positives to judge by."""
    scores = np.concatenate([answers.uncalibrated for answers in trials.held_out(candidate)])
    rows = np.concatenate([fold.test for fold in trials.folds])
    return _predictions(trials.place.stage, rows, scores, np.zeros(len(rows)))


def _own_name(path: str) -> str:
    """A parameter's name without the step and the wrapper that lead to it."""
    name = path.partition("__")[2]
    wrapper, _, rest = name.partition("__")
    return rest if wrapper in ("sampler", "selector", "transformer", "estimator") else name


def fit_with_roles(pipeline: Any, X: Any, y: np.ndarray, roles: dict[Role, np.ndarray]) -> Any:
    """The last step gets the roles if it takes them, and no step before it changes the rows."""
    last = pipeline[-1]
    takes_them = has_fit_parameter(getattr(last, "estimator", last), "roles")
    resamples = "balancer" in pipeline.named_steps
    # Only after the balancer is it known whether a class is lacking.
    pipeline.set_params(classifier=Renumbered(last))
    pipeline.fit(X, y, **{"classifier__roles": roles} if takes_them and not resamples else {})
    if not skips_a_class(pipeline[-1].classes_):
        pipeline.set_params(classifier=pipeline[-1].estimator_)
    return pipeline
