"""Ensembles that choose each member's majority rows by how hard the earlier members found them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import expit, logit

from skewbench.tasks.classifiers.ensembles.ensemble import (
    PARAMETERS,
    Ensemble,
    Workshop,
    probability_of,
)
from skewbench.tasks.methods.parameters import documented

Array = np.ndarray


@documented(
    **PARAMETERS
    | {"n_stages": "The number of balanced samples.", "n_estimators": "The stumps in each stage."}
)
class BalanceCascade(Ensemble):
    """Liu, Wu and Zhou (2009).

    Each stage boosts on a balanced sample, and retires the easiest majority rows. A stage's
    threshold lets through the share of majority rows that brings the classes level by the last
    stage. The thresholds only prune: the ensemble is the plain vote of all stages' stumps.
    """

    usual_member, takes_many_classes = "ensemble:AdaBoostClassifier", False

    def __init__(
        self,
        *,
        n_stages: int = 4,
        n_estimators: int = 10,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_stages = n_stages
        self.n_estimators = n_estimators
        self.compiled = compiled
        self.random_state = random_state

    def _member_parameters(self) -> dict[str, Any]:
        return {"n_estimators": self.n_estimators}

    def _members(self, shop: Workshop) -> Iterator[Any]:
        pool, few = shop.majority, len(shop.minority)
        pass_rate = (few / len(pool)) ** (1 / max(self.n_stages - 1, 1))
        for _ in range(self.n_stages):
            yield (stage := shop.fit(shop.undersample(1, False, shop.minority, pool)))
            hardness = (probability_of(stage, shop.X[pool]) * (1 if shop.rare else -1)).round(12)
            hardest = np.argsort(-hardness, kind="stable")[: math.ceil(pass_rate * len(pool))]
            pool = pool[hardest] if len(hardest) >= few else pool

    def _probability(self, X: Array) -> Array:
        if self.compiled:
            votes = np.array([stage.votes_ for stage in self.members_])
        else:
            votes = np.array([stage.estimator_weights_.sum() for stage in self.members_])
        return np.asarray(expit(votes @ logit(self._probabilities(X)) / (votes.sum() or 1)))


@documented(**PARAMETERS, k_bins="The number of bins of hardness.")
class SelfPacedEnsemble(Ensemble):
    """Liu and others (2020). Early members draw most from easy bins, and late ones from all alike.

    As in the authors' program, every row starts with one error, and the minority is bootstrapped.
    """

    takes_many_classes = False

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        k_bins: int = 5,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.k_bins = k_bins
        self.compiled = compiled
        self.random_state = random_state

    def _members(self, shop: Workshop) -> Iterator[Any]:
        errors, rows = np.ones(len(shop.majority)), shop.X[shop.majority]
        for turn in range(self.n_estimators):
            pace = math.tan(math.pi / 2 * turn / max(self.n_estimators - 1, 1))
            drawn = self._drawn(errors / (turn + 1), pace, len(shop.minority), shop.random)
            few = shop.random.choice(shop.minority, len(shop.minority))
            yield (member := shop.fit(np.concatenate([few, shop.majority[drawn]])))
            errors += np.abs(probability_of(member, rows) - (1 - shop.rare))

    def _drawn(self, hardness: Array, pace: float, count: int, random: Any) -> Array:
        """With replacement. A bin's share is inverse to its mean hardness plus the pace."""
        if hardness.min() == hardness.max() or count == len(hardness):
            return np.asarray(random.randint(len(hardness), size=count))
        edges = np.linspace(hardness.min(), hardness.max(), self.k_bins + 1)
        bins = edges[1:-1].searchsorted(hardness, "right")
        sizes = np.bincount(bins)
        shares = (sizes > 0) / (np.bincount(bins, hardness) / np.maximum(sizes, 1) + pace)
        quotas = np.diff((np.r_[0, shares.cumsum()] * count / shares.sum()).round()).astype(int)
        bin_starts = np.repeat(sizes.cumsum() - sizes, quotas)
        positions = bin_starts + random.randint(np.repeat(sizes, quotas))
        return np.asarray(np.argsort(bins, kind="stable")[positions])
