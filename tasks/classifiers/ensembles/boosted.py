"""Boosting for imbalanced classes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from skewbench.tasks.classifiers.ensembles.ensemble import (
    PARAMETERS,
    Ensemble,
    Workshop,
    probability_of,
)
from skewbench.tasks.methods.parameters import documented

Array = np.ndarray
LEAST_LOSS = 1e-10  # a perfect round would get an infinite vote


def _pseudo_losses(support: Array, y: Array) -> Array:
    """By row and wrong class: how far a member prefers it to the right one, from 0 to 1."""
    if support.ndim == 1:
        return np.asarray(np.abs(support - y))
    is_right = y[:, None] == np.arange(support.shape[1])
    return np.asarray(((1 - support[is_right][:, None] + support) / 2)[~is_right])


class _Boosting(Ensemble):
    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.compiled = compiled
        self.random_state = random_state

    def _member_parameters(self) -> dict[str, Any]:
        return {"max_depth": 1}

    def _member(self, shop: Workshop, weight: Array) -> Any:
        return shop.fit(np.arange(len(weight)), weight)

    def _support(self, probabilities: Array) -> Array:
        """How far a member speaks for the positive class."""
        return probabilities

    def _costs(self, shop: Workshop) -> Array:
        """Of an error in each row, up to 1. The first weights are in proportion to them."""
        return np.ones(len(shop.y))

    def _growth(self, wrong: Array, costs: Array) -> Array:
        """Of the logarithm of each row's weight, for each unit of a member's vote."""
        return wrong

    def _members(self, shop: Workshop) -> Iterator[Any]:
        """AdaBoost.M2, which weighs each pair of a row and a wrong class. It never stops early."""
        self.votes_, costs = np.zeros(self.n_estimators), self._costs(shop)
        logs = np.log(costs if shop.rows.weight is None else costs * shop.rows.weight)
        logs, costs = (np.repeat(by_row, shop.rows.n_classes - 1) for by_row in (logs, costs))
        for turn in range(self.n_estimators):
            weight = np.maximum(softmax(logs), np.finfo(float).tiny)
            yield (member := self._member(shop, weight.reshape(len(shop.y), -1).sum(axis=1)))
            support = self._support(probability_of(member, shop.X, shop.rows.n_classes))
            wrong = _pseudo_losses(support, shop.y)
            loss = min(max(weight @ wrong, LEAST_LOSS), 1 - LEAST_LOSS)
            self.votes_[turn] = self.learning_rate * np.log((1 - loss) / loss)
            logs = logs + self.votes_[turn] * self._growth(wrong, costs)

    def _margin(self, X: Array) -> Array:
        leanings = 2 * self._support(self._probabilities(X)) - 1
        all_votes = np.abs(self.votes_).sum() or 1
        return np.asarray(self.votes_ @ np.moveaxis(leanings, 0, -2) / all_votes)

    def decision_function(self, X: Any) -> Array:
        return self._margin(self._rows(X))

    def _probability(self, X: Array) -> Array:
        shares = (1 + self._margin(X)) / 2
        return shares if shares.ndim == 1 else shares / shares.sum(axis=1, keepdims=True)


@documented(**PARAMETERS)
class RUSBoost(_Boosting):
    """Seiffert and others (2010): a round sees the minority and a random part of the majority."""

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        sampling_strategy: Any = "auto",
        replacement: bool = False,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            estimator,
            n_estimators=n_estimators,
            learning_rate=learning_rate,
            compiled=compiled,
            random_state=random_state,
        )
        self.sampling_strategy = sampling_strategy
        self.replacement = replacement

    def _member(self, shop: Workshop, weight: Array) -> Any:
        return shop.fit(shop.undersample(self._ratio, self.replacement, *shop.by_size), weight)


@documented(**PARAMETERS)
class SMOTEBoost(_Boosting):
    """Chawla and others (2003): each round sees all rows, and SMOTE's for that round alone."""

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        sampling_strategy: Any = "auto",
        k_neighbors: int = 5,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            estimator,
            n_estimators=n_estimators,
            learning_rate=learning_rate,
            compiled=compiled,
            random_state=random_state,
        )
        self.sampling_strategy = sampling_strategy
        self.k_neighbors = k_neighbors

    def _member(self, shop: Workshop, weight: Array) -> Any:
        wanted = int(self._ratio * len(shop.majority))
        lacking = [max(wanted - len(pool), 0) for pool in shop.by_size[:-1]]
        return shop.fit(np.arange(len(weight)), weight, shop.smote(lacking, self.k_neighbors))


@documented(**PARAMETERS)
class AdaCost(_Boosting):
    """Fan and others (1999), with AdaBoost's votes: the paper's often turn negative (Ting 2000).

    An error costs the minority's size over that of the row's class.
    """

    takes_many_classes = False

    def _support(self, probabilities: Array) -> Array:
        return (probabilities > 0.5).astype(float)

    def _costs(self, shop: Workshop) -> Array:
        return np.asarray(len(shop.minority) / np.bincount(shop.y)[shop.y])

    def _growth(self, wrong: Array, costs: Array) -> Array:
        return np.where(wrong, 1 + costs, costs - 1) / 4

    def _probability(self, X: Array) -> Array:
        return np.asarray(expit(2 * self._margin(X)))
