"""Ensembles whose members are independent. The first three stand in for imbalanced-learn's."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from skewbench.tasks.classifiers.ensembles.ensemble import PARAMETERS, Ensemble, Workshop
from skewbench.tasks.classifiers.ensembles.library_bagging import NO_MINORITY
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.parameters import documented


class _Undersampling(Ensemble):
    def __init__(
        self,
        n_estimators: int = 10,
        *,
        sampling_strategy: Any = "auto",
        replacement: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.sampling_strategy = sampling_strategy
        self.replacement = replacement
        self.random_state = random_state

    def _members(self, shop: Workshop) -> Iterator[Any]:
        for _ in range(self.n_estimators):
            yield shop.fit(self._balanced(shop, *self._pools(shop)))

    def _pools(self, shop: Workshop) -> list[np.ndarray]:
        """The rows of each class that a member may get, the fewest first."""
        return shop.by_size

    def _balanced(self, shop: Workshop, few: np.ndarray, *others: np.ndarray) -> np.ndarray:
        if not others:
            warnings.warn(NO_MINORITY, Adjusted, stacklevel=2)
            return few
        if self.sampling_strategy == "majority":
            balanced = shop.undersample(1, self.replacement, few, others[-1])
            return np.concatenate([balanced, *others[:-1]])
        if self.sampling_strategy == "all" and self.replacement:
            few = few[shop.random.randint(len(few), size=len(few))]
        return shop.undersample(self._ratio, self.replacement, few, *others)


@documented(**PARAMETERS)
class EasyEnsemble(_Undersampling):
    """AdaBoost on each of some balanced samples."""

    usual_member, takes_many_classes = "ensemble:AdaBoostClassifier", False


@documented(**PARAMETERS)
class BalancedBagging(_Undersampling):
    """A tree on each of some bootstrap samples, which are undersampled first."""

    def _pools(self, shop: Workshop) -> list[np.ndarray]:
        return shop.pools(shop.random.randint(len(shop.y), size=len(shop.y)))


@documented(**PARAMETERS)
class BalancedRandomForest(_Undersampling):
    """A forest whose trees each get a bootstrap of the minority, and as many majority rows."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_depth: int | None = None,
        max_features: float | str | None = "sqrt",
        sampling_strategy: Any = "all",
        replacement: bool = True,
        random_state: Any = None,
    ) -> None:
        super().__init__(
            n_estimators,
            sampling_strategy=sampling_strategy,
            replacement=replacement,
            random_state=random_state,
        )
        self.max_depth = max_depth
        self.max_features = max_features

    def _member_parameters(self) -> dict[str, Any]:
        return {"max_depth": self.max_depth, "max_features": self.max_features}


@documented(**PARAMETERS)
class SMOTEBagging(Ensemble):
    """Wang and Yao (2009).

    In turn, 10% to 100% of a bag's minority is drawn, and SMOTE makes the rest.
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        k_neighbors: int = 5,
        compiled: bool = False,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.k_neighbors = k_neighbors
        self.compiled = compiled
        self.random_state = random_state

    def _members(self, shop: Workshop) -> Iterator[Any]:
        size = len(shop.majority)
        for bag in range(self.n_estimators):
            drawn = size * (bag % 10 + 1) // 10
            sample = [shop.random.choice(shop.majority, size)]
            sample += [shop.random.choice(pool, drawn) for pool in shop.by_size[:-1]]
            made = shop.smote([size - drawn] * (len(sample) - 1), self.k_neighbors)
            yield shop.fit(np.concatenate(sample), new_rows=made)
