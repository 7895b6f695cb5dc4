"""Nested search for parameters and for the decision threshold."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, ParameterGrid, RandomizedSearchCV

from skewbench.storage.datasets.dataset import Role
from skewbench.tasks.encoding import take_rows
from skewbench.tasks.metrics import METRICS, Counts, Scored
from skewbench.tasks.plan import Search
from skewbench.tasks.predicting import classes_of, scores_of
from skewbench.tasks.schemes.scheme import Rows, Scheme
from skewbench.tasks.wrapping import Wrapping


class Tuned(Wrapping):
    """Chooses by cross-validation within the rows that it is fitted on, then refits on all of them."""

    wraps = "pipeline"

    def __init__(
        self,
        pipeline: Any,
        grid: dict[str, list[Any]],
        search: Search,
        scheme: Scheme,
        threshold: bool,
        random_state: int,
    ) -> None:
        self.pipeline = pipeline
        self.grid = grid
        self.search = search
        self.scheme = scheme
        self.threshold = threshold
        self.random_state = random_state

    def fit(self, X: Any, y: Any, roles: dict[Role, np.ndarray] | None = None) -> "Tuned":
        self.classes_, y = np.unique(y, return_inverse=True)
        folds = self.scheme.inner_splits(Rows(y, roles or {}), self.search.folds, self.random_state)
        params = self._best_params(X, y, folds) if self.grid else {}
        self.pipeline_ = clone(self.pipeline).set_params(**params)
        self.chosen_ = {f"{name.split('__')[0]}.{_own_name(name)}": value for name, value in params.items()}
        if self.threshold:
            self.chosen_["threshold"] = self._best_threshold(X, y, folds)
        self.pipeline_.fit(X, y)
        return self

    def _best_params(self, X: Any, y: np.ndarray, folds: list[Any]) -> dict[str, Any]:
        search = GridSearchCV
        if self.search.kind == "random" and self.search.iterations < len(ParameterGrid(self.grid)):
            search = partial(
                RandomizedSearchCV, n_iter=self.search.iterations, random_state=self.random_state
            )
        judged = search(
            self.pipeline, self.grid, scoring=self._merit, cv=folds, refit=False, error_score="raise"
        )
        return dict(judged.fit(X, y).best_params_)

    def _merit(self, model: Any, X: Any, y: np.ndarray) -> float:
        metric = METRICS[self.search.metric]
        if metric.needs == "counts":
            counts = Counts.of(y, classes_of(model, X, None))
            value = np.nan_to_num(metric.compute(Counts(*map(float, counts))))
        else:
            scores, is_probability = scores_of(model, X)
            value = metric.of_scores(Scored(y, scores), is_probability)
            if np.isnan(value):
                raise ValueError(f"by its definition, tuning for {self.search.metric} needs probabilities")
        return float(-value if metric.lower_is_better else value)

    def _best_threshold(self, X: Any, y: np.ndarray, folds: list[Any]) -> float:
        """The best cut of the pooled out-of-fold scores. One inner fold has too few positives to judge by."""
        fits = ((clone(self.pipeline_).fit(take_rows(X, train), y[train]), test) for train, test in folds)
        scores = np.concatenate([scores_of(fitted, take_rows(X, test))[0] for fitted, test in fits])
        true, false = np.array(
            Scored(np.concatenate([y[test] for _, test in folds]), scores).curve, dtype=float
        )
        metric = METRICS[self.search.threshold_metric]
        merits = np.nan_to_num(metric.compute(Counts(true, false, false[-1] - false, true[-1] - true)))[1:]
        distinct = np.unique(scores)[::-1]
        cuts = np.r_[(distinct[:-1] + distinct[1:]) / 2, distinct[-1]]
        return float(cuts[merits.argmin() if metric.lower_is_better else merits.argmax()])

    def predict(self, X: Any) -> np.ndarray:
        if self.threshold:
            positive = scores_of(self.pipeline_, X)[0] >= self.chosen_["threshold"]
        else:
            positive = self.pipeline_.predict(X)
        return np.asarray(self.classes_[np.asarray(positive).astype(int)])


def _own_name(path: str) -> str:
    """A parameter's name without the step and the wrapper that lead to it."""
    name = path.partition("__")[2]
    wrapper, _, rest = name.partition("__")
    return rest if wrapper in ("sampler", "selector", "transformer", "estimator") else name
