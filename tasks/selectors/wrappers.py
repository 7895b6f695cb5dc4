"""Selectors that judge subsets by fitting a classifier on the training rows."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval

from skewbench.storage.datasets.dataset import Role
from skewbench.storage.datasets.inference.copies import row_patterns
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented
from skewbench.tasks.metrics.many_classes import aucs
from skewbench.tasks.preprocessing.scaling import Standardize
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.selectors.judging import Judge, judge_for
from skewbench.tasks.selectors.ranking import SupervisedSelector

Array = np.ndarray


class _Wrapper(SupervisedSelector):
    copies_apart = False  # set for a data set that holds copies
    _parameter_constraints = SupervisedSelector._parameter_constraints | {
        "estimator": [HasMethods("fit"), None],
        "folds": [Interval(Integral, 2, None, closed="left")],
        "ants": [AT_LEAST_ONE],
        "iterations": [AT_LEAST_ONE],
        "evaporation": [Interval(Real, 0, 1, closed="neither")],
    }

    def __init__(
        self,
        k: int | None = None,
        *,
        fraction: float | None = None,
        estimator: Any = None,
        folds: int = 3,
        random_state: Any = None,
    ) -> None:
        self.k = k
        self.fraction = fraction
        self.estimator = estimator
        self.folds = folds
        self.random_state = random_state

    def _choose(self, X: Array, y: Array, memo: Memo) -> Array:
        count = self._wanted(X.shape[1])
        if count == X.shape[1]:
            return np.ones(count, dtype=bool)
        # A constant column has no variance, which Gaussian Naive Bayes divides by.
        varying = np.flatnonzero(np.ptp(X, axis=0) > 0)
        if len(varying) > count:
            varying = varying[self._search(Standardize().fit_transform(X[:, varying]), y, count)]
        return np.isin(np.arange(X.shape[1]), varying if len(varying) else [0])

    def _judge(self, X: Array, y: Array) -> Judge:
        roles = {Role.COPY: row_patterns(X)} if self.copies_apart else {}
        folds = Rows(y, roles).inner_folds(self.folds, self.random_state)
        return judge_for(self.estimator, X, y, folds)


@documented()
class ForwardSelection(_Wrapper):
    """Adds the feature that raises the cross-validated AUC most, in turn."""

    def _search(self, X: Array, y: Array, count: int) -> Any:
        judge, chosen = self._judge(X, y), np.zeros(X.shape[1], bool)
        for _ in range(count):
            subsets = chosen | (np.flatnonzero(~chosen)[:, None] == np.arange(X.shape[1]))
            chosen = subsets[judge(subsets).round(12).argmax()]
        return chosen


@documented()
class RecursiveElimination(_Wrapper):
    """Drops the feature with the smallest coefficient, in turn."""

    def __init__(
        self, k: int | None = None, *, fraction: float | None = None, estimator: Any = None
    ) -> None:
        super().__init__(k, fraction=fraction, estimator=estimator)

    def _search(self, X: Array, y: Array, count: int) -> Any:
        judge = LogisticRegression(max_iter=1000) if self.estimator is None else self.estimator
        elimination = RFE(judge, n_features_to_select=count, step=max(1, X.shape[1] // 50))
        return elimination.fit(X, y).get_support()


@documented(
    ants="The subsets drawn in each iteration.",
    iterations="The number of iterations.",
    evaporation="The share of the pheromone that is lost in each.",
)
class AntColony(_Wrapper):
    """Ants draw subsets by pheromone times a feature's own AUC. The best so far lays pheromone."""

    def __init__(
        self,
        k: int | None = None,
        *,
        fraction: float | None = None,
        estimator: Any = None,
        folds: int = 3,
        ants: int = 10,
        iterations: int = 12,
        evaporation: float = 0.2,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            k, fraction=fraction, estimator=estimator, folds=folds, random_state=random_state
        )
        self.ants = ants
        self.iterations = iterations
        self.evaporation = evaporation

    def _search(self, X: Array, y: Array, count: int) -> Array:
        random = check_random_state(self.random_state)
        labels = range(y.max() + 1) if y.max() > 1 else [1]
        leanings = [np.abs(aucs((y == label).astype(int), X.T) - 0.5) for label in labels]
        judge, appeal = self._judge(X, y), np.mean(leanings, axis=0) + 0.05
        pheromone = np.ones(X.shape[1])
        judged: dict[tuple[int, ...], float] = {}
        for _ in range(self.iterations):
            chance = pheromone * appeal / (pheromone @ appeal)
            drawn = (
                random.choice(X.shape[1], count, replace=False, p=chance) for _ in range(self.ants)
            )
            distinct = dict.fromkeys(tuple(sorted(subset)) for subset in drawn)
            if new := [subset for subset in distinct if subset not in judged]:
                subsets = np.zeros((len(new), X.shape[1]), bool)
                np.put_along_axis(subsets, np.array(new), True, axis=1)
                judged |= dict(zip(new, judge(subsets)))
            best = max(judged, key=judged.__getitem__)
            pheromone *= 1 - self.evaporation
            pheromone[list(best)] += self.evaporation * judged[best]
        return np.array(best)
