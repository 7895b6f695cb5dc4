"""Liu, Wu and Zhou's BalanceCascade, which imbalanced-learn does not have."""

import math
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import ensemble
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from skewbench.tasks.classifiers.binary import BinaryClassifier, Training
from skewbench.tasks.classifiers.trees.estimators import AdaBoostClassifier
from skewbench.tasks.parameters import documented

PARAMETERS = {
    "n_stages": "The number of balanced samples.",
    "n_estimators": "The boosted stumps in each stage.",
}


@documented(**PARAMETERS)
class BalanceCascade(BinaryClassifier):
    """Each stage boosts on a balanced sample, then retires the majority rows that it finds easiest.

    A stage's threshold lets through the share of majority rows that brings the classes level by the
    last stage. The thresholds only prune: the ensemble is the plain vote of all stages' stumps.
    """

    _booster: Any = ensemble.AdaBoostClassifier
    _parameter_constraints = {
        name: [Interval(Integral, 1, None, closed="left")] for name in ("n_stages", "n_estimators")
    }

    def __init__(self, *, n_stages: int = 4, n_estimators: int = 10, random_state: Any = None) -> None:
        self.n_stages = n_stages
        self.n_estimators = n_estimators
        self.random_state = random_state

    def _fit(self, rows: Training) -> None:
        X, y, weight, _ = rows
        random = check_random_state(self.random_state)
        self.minority_ = int(np.bincount(y).argmin())
        is_minority = y == self.minority_
        minority, pool = np.flatnonzero(is_minority), np.flatnonzero(~is_minority)
        pass_rate = (len(minority) / len(pool)) ** (1 / max(self.n_stages - 1, 1))
        self.stages_, self.pools_ = [], []
        for _ in range(self.n_stages):
            sample = np.r_[minority, random.choice(pool, len(minority), replace=False)]
            stage = self._booster(n_estimators=self.n_estimators, random_state=random.randint(2**31))
            stage.fit(X[sample], is_minority[sample], None if weight is None else weight[sample])
            votes = stage.decision_function(X[pool])
            hardest = np.argsort(-votes, kind="stable")[: math.ceil(pass_rate * len(pool))]
            self.stages_.append(stage)
            self.pools_.append(pool)
            if len(hardest) >= len(minority):
                pool = pool[hardest]

    def _votes(self, stage: Any) -> float:
        return float(stage.estimator_weights_.sum())

    def _probability(self, X: np.ndarray) -> np.ndarray:
        margins = [stage.decision_function(X) for stage in self.stages_]
        margin = np.average(margins, axis=0, weights=list(map(self._votes, self.stages_)))
        return np.asarray(expit(margin if self.minority_ else -margin))


@documented(**PARAMETERS)
class CompiledBalanceCascade(BalanceCascade):
    """The same, on the compiled engine's AdaBoost."""

    _booster = AdaBoostClassifier

    def _votes(self, stage: Any) -> float:
        return float(stage.votes_)
