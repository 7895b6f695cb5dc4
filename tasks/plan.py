"""What a worker is told: the methods, the cells, and the settings that all cells share."""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from skewbench.tasks.splits import Splitting

IN_FOLD, BALANCE_FIRST = "in-fold", "balance-first"


class Cell(NamedTuple):
    dataset: str
    balancer: str
    selector: str
    classifier: str
    protocol: str
    repeat: int
    fold: int


@dataclass(frozen=True)
class Task:
    """Training sets of one data set, each with the cells that share it."""

    datasets: tuple[str, ...]  # the tested one, then any that only train
    protocol: str
    # Repeat, fold, balancer, and the (selector, classifier) pairs.
    training_sets: tuple[tuple[int, int, str, tuple[tuple[str, str], ...]], ...]
    cost: float = 0.0

    def cells(self) -> list[Cell]:
        return [
            Cell(self.datasets[0], balancer, selector, classifier, self.protocol, repeat, fold)
            for repeat, fold, balancer, pairs in self.training_sets
            for selector, classifier in pairs
        ]


@dataclass(frozen=True)
class Recipe:
    """How to make one method's estimator."""

    name: str
    factory: Any = None  # a class, or an estimator to copy; None adds no step
    params: dict[str, Any] = field(default_factory=dict)
    takes_seed: bool = False
    builtin: str | None = None
    engine: str = "sklearn"
    kernels: str | None = None
    cost: float = 30.0
    standardize: bool = False
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tune_threshold: bool = False

    def build(self, seed: int) -> Any:
        params = {
            name: value.build(seed) if isinstance(value, Recipe) else copy.deepcopy(value)
            for name, value in self.params.items()
        }
        if (hasattr(self.factory, "fit") and not isinstance(self.factory, type)) or not callable(
            self.factory
        ):
            from sklearn.base import clone

            estimator = clone(self.factory, safe=False)
            return _seeded(estimator.set_params(**params) if params else estimator, seed)
        for value in params.values():
            _seeded(value, seed)
        return self.factory(**({"random_state": seed} if self.takes_seed else {}) | params)


def _seeded(estimator: Any, seed: int) -> Any:
    """Fill in each `random_state` that the user left open, at any depth."""
    if hasattr(estimator, "get_params") and not isinstance(estimator, type):
        own = estimator.get_params()
        if open_seeds := [
            name for name, value in own.items() if name.endswith("random_state") and value is None
        ]:
            estimator.set_params(**dict.fromkeys(open_seeds, seed))
    elif getattr(estimator, "random_state", 0) is None:
        estimator.random_state = seed
    return estimator


@dataclass(frozen=True)
class Search:
    kind: str
    iterations: int
    folds: int
    metric: str
    threshold_metric: str


@dataclass(frozen=True)
class Plan:
    balancers: dict[str, Recipe]
    selectors: dict[str, Recipe]
    classifiers: dict[str, Recipe]
    preprocess: tuple[Recipe, ...]
    select_first: bool
    splitting: Splitting
    search: Search
    seed: int

    def kernels(self) -> list[str]:
        recipes = [*self.selectors.values(), *self.classifiers.values()]
        recipes += [
            value for recipe in recipes for value in recipe.params.values() if isinstance(value, Recipe)
        ]
        return sorted({recipe.kernels for recipe in recipes if recipe.kernels})
