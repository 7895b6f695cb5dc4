"""What a worker is told: the methods, the cells, and the settings that all cells share."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from skewbench.tasks.methods.recipe import Recipe
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.schemes.scheme import Scheme

IN_FOLD, BALANCE_FIRST = "in-fold", "balance-first"


class Cell(NamedTuple):
    dataset: str
    balancer: str
    selector: str
    classifier: str
    protocol: str
    repeat: int
    fold: int


class Fit(NamedTuple):
    selector: str
    classifier: str


class TrainingSet(NamedTuple):
    """The balanced rows of one fold, and what is to be fitted on them."""

    repeat: int
    fold: int
    balancer: str
    fits: tuple[Fit, ...]


@dataclass(frozen=True)
class Task:
    """Some training sets of one data set."""

    dataset: str
    trainers: tuple[str, ...]  # other data sets, where the scheme trains on them
    protocol: str
    training_sets: tuple[TrainingSet, ...]
    cost: float = 0.0

    @property
    def datasets(self) -> tuple[str, ...]:
        return self.dataset, *self.trainers

    @property
    def n_cells(self) -> int:
        return sum(len(one.fits) for one in self.training_sets)

    def cells(self) -> list[Cell]:
        return [
            Cell(
                self.dataset,
                one.balancer,
                fit.selector,
                fit.classifier,
                self.protocol,
                one.repeat,
                one.fold,
            )
            for one in self.training_sets
            for fit in one.fits
        ]


@dataclass(frozen=True)
class Search:
    kind: str
    iterations: int
    folds: int
    metric: NamedMetric
    threshold_metric: NamedMetric


@dataclass(frozen=True)
class Plan:
    balancers: dict[str, Recipe]
    selectors: dict[str, Recipe]
    classifiers: dict[str, Recipe]
    preprocess: tuple[Recipe, ...]
    visible_gaps: bool
    select_first: bool
    scheme: Scheme
    search: Search
    seed: int
    importance: bool

    def for_classes(self, n_classes: int) -> "Plan":
        if n_classes == 2:
            return self
        return replace(
            self, classifiers={name: one.for_many_classes for name, one in self.classifiers.items()}
        )

    def kernels(self) -> list[str]:
        recipes = [*self.balancers.values(), *self.selectors.values(), *self.classifiers.values()]
        recipes += [
            value
            for recipe in recipes
            for value in recipe.params.values()
            if isinstance(value, Recipe)
        ]
        return sorted({module for recipe in recipes for module in recipe.kernels})
