"""Selectors that judge subsets by fitting a classifier on the training rows."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_selection import RFE, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval

from skewbench.storage.datasets.copies import row_patterns
from skewbench.storage.datasets.dataset import Role
from skewbench.tasks.metrics import Scored, auc
from skewbench.tasks.parameters import documented
from skewbench.tasks.predicting import scores_of
from skewbench.tasks.schemes.folds import Split
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.selectors.ranking import AT_LEAST_ONE, SupervisedSelector
from skewbench.tasks.sharing import Memo

Array = np.ndarray


def _auc(estimator: Any, X: Array, y: Array) -> float:
    return auc(Scored(y, scores_of(estimator, X)[0]))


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
            varying = varying[self._search(scale(X[:, varying]), y, count)]
        return np.isin(np.arange(X.shape[1]), varying if len(varying) else [0])

    def _inner_folds(self, X: Array, y: Array) -> list[Split]:
        roles = {Role.COPY: row_patterns(X)} if self.copies_apart else {}
        return Rows(y, roles).inner_folds(self.folds, self.random_state)

    def _judge(self) -> Any:
        return GaussianNB() if self.estimator is None else self.estimator


@documented()
class ForwardSelection(_Wrapper):
    """Adds the feature that raises the cross-validated AUC most, in turn."""

    def _search(self, X: Array, y: Array, count: int) -> Any:
        folds = self._inner_folds(X, y)
        search = SequentialFeatureSelector(self._judge(), n_features_to_select=count, scoring=_auc, cv=folds)
        return search.fit(X, y).get_support()


@documented()
class RecursiveElimination(_Wrapper):
    """Drops the feature with the smallest coefficient, in turn."""

    def __init__(self, k: int | None = None, *, fraction: float | None = None, estimator: Any = None) -> None:
        super().__init__(k, fraction=fraction, estimator=estimator)

    def _search(self, X: Array, y: Array, count: int) -> Any:
        judge = LogisticRegression(max_iter=1000) if self.estimator is None else self.estimator
        return RFE(judge, n_features_to_select=count, step=max(1, X.shape[1] // 50)).fit(X, y).get_support()


@documented(
    ants="The subsets drawn in each iteration.",
    iterations="The number of iterations.",
    evaporation="The share of the pheromone that is lost in each.",
)
class AntColony(_Wrapper):
    """Ants draw subsets by pheromone times a feature's own AUC. The best subset so far lays pheromone."""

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
        super().__init__(k, fraction=fraction, estimator=estimator, folds=folds, random_state=random_state)
        self.ants = ants
        self.iterations = iterations
        self.evaporation = evaporation

    def _search(self, X: Array, y: Array, count: int) -> Array:
        random = check_random_state(self.random_state)
        folds = self._inner_folds(X, y)
        appeal = np.array([abs(auc(Scored(y, column)) - 0.5) for column in X.T]) + 0.05
        pheromone = np.ones(X.shape[1])
        judged: dict[tuple[int, ...], float] = {}
        for _ in range(self.iterations):
            chance = pheromone * appeal / (pheromone @ appeal)
            for _ in range(self.ants):
                subset = tuple(sorted(random.choice(X.shape[1], count, replace=False, p=chance)))
                if subset not in judged:
                    part = X[:, subset]
                    fits = ((clone(self._judge()).fit(part[train], y[train]), test) for train, test in folds)
                    judged[subset] = float(
                        np.mean([_auc(fitted, part[test], y[test]) for fitted, test in fits])
                    )
            best = max(judged, key=judged.__getitem__)
            pheromone *= 1 - self.evaporation
            pheromone[list(best)] += self.evaporation * judged[best]
        return np.array(best)
