"""RUSBoost as Seiffert, Khoshgoftaar, Van Hulse and Napolitano (2010) define it."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn import tree
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

from skewbench.tasks.classifiers.binary import BinaryClassifier, Training
from skewbench.tasks.classifiers.trees import estimators
from skewbench.tasks.parameters import documented

LEAST_LOSS = 1e-10  # a perfect round would get an infinite vote
PARAMETERS = {
    "estimator": "The weak learner, which takes row weights and gives probabilities. By default, a stump.",
    "n_estimators": "The number of rounds.",
    "sampling_strategy": "The minority's size over the majority's in each round, or \"auto\" for 1.",
    "replacement": "Whether majority rows are drawn with replacement.",
}


@documented(**PARAMETERS)
class RUSBoost(BinaryClassifier):
    """AdaBoost.M2 whose learner sees, in each round, the minority and a random part of the majority.

    The pseudo-loss is over all rows and uses the learner's probabilities, so no round ends the boosting.
    """

    _parameter_constraints = {
        "estimator": [HasMethods(["fit", "predict_proba"]), None],
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "sampling_strategy": [Interval(Real, 0, 1, closed="right"), StrOptions({"auto", "majority"})],
        "replacement": ["boolean"],
    }

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        sampling_strategy: Any = "auto",
        replacement: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.sampling_strategy = sampling_strategy
        self.replacement = replacement
        self.random_state = random_state

    def _learner(self, seed: int) -> Any:
        if self.estimator is None:
            return tree.DecisionTreeClassifier(max_depth=1, random_state=seed)
        learner = clone(self.estimator)
        return learner.set_params(
            **{name: seed for name in learner.get_params() if name.endswith("random_state")}
        )

    def _fit(self, rows: Training) -> None:
        X, y, weight, _ = rows
        random = check_random_state(self.random_state)
        is_minority = y == np.bincount(y).argmin()
        minority, majority = np.flatnonzero(is_minority), np.flatnonzero(~is_minority)
        ratio = 1 if isinstance(self.sampling_strategy, str) else self.sampling_strategy
        kept = min(int(len(minority) / ratio), len(majority))
        weight = np.ones(len(y)) if weight is None else weight
        self.learners_, self.samples_, votes = [], [], []
        for _ in range(self.n_estimators):
            weight = weight / weight.sum()
            sample = np.r_[minority, random.choice(majority, kept, self.replacement)]
            learner = self._learner(random.randint(2**31))
            learner.fit(X[sample], y[sample], sample_weight=weight[sample] / weight[sample].mean())
            right = learner.predict_proba(X)[np.arange(len(y)), y]
            loss = np.clip(weight @ (1 - right), LEAST_LOSS, 1 - LEAST_LOSS)
            votes.append(self.learning_rate * np.log((1 - loss) / loss))
            weight = np.maximum(weight * np.exp(-votes[-1] * right), np.finfo(float).tiny)
            self.learners_.append(learner)
            self.samples_.append(sample)
        self.votes_ = np.array(votes)

    def decision_function(self, X: Any) -> np.ndarray:
        return 2 * self._probability(self._rows(X)) - 1

    def _probability(self, X: np.ndarray) -> np.ndarray:
        leanings = np.array([learner.predict_proba(X)[:, 1] - 0.5 for learner in self.learners_])
        return np.asarray(0.5 + self.votes_ @ leanings / (np.abs(self.votes_).sum() or 1))


@documented(**PARAMETERS)
class CompiledRUSBoost(RUSBoost):
    """The same, on the compiled engine's stumps."""

    def __init__(
        self,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        sampling_strategy: Any = "auto",
        replacement: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.sampling_strategy = sampling_strategy
        self.replacement = replacement
        self.random_state = random_state

    def _learner(self, seed: int) -> Any:
        return estimators.DecisionTreeClassifier(max_depth=1, random_state=seed)
