"""What a worker is told: the methods, the cells, and the settings that all cells share."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from skewbench.tasks.methods.recipe import AnyRecipe, BalancerRecipe, ClassifierRecipe
from skewbench.tasks.schemes.scheme import Scheme
from skewbench.tasks.tuning.search import Search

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
        return sum(len(training_set.fits) for training_set in self.training_sets)

    def cells(self) -> list[Cell]:
        return [
            Cell(self.dataset, balancer, selector, classifier, self.protocol, repeat, fold)
            for repeat, fold, balancer, fits in self.training_sets
            for selector, classifier in fits
        ]


@dataclass(frozen=True)
class Plan:
    balancers: dict[str, BalancerRecipe]
    selectors: dict[str, AnyRecipe]
    classifiers: dict[str, ClassifierRecipe]
    preprocess: tuple[AnyRecipe, ...]
    visible_gaps: bool
    select_first: bool
    scheme: Scheme
    search: Search
    seed: int
    importance: bool

    def for_classes(self, n_classes: int) -> "Plan":
        if n_classes == 2:
            return self
        classifiers = {name: recipe.for_many_classes for name, recipe in self.classifiers.items()}
        return replace(self, classifiers=classifiers)

    def kernels(self, n_classes: int) -> set[str]:
        axes = self.balancers, self.selectors, self.for_classes(n_classes).classifiers
        recipes: list[AnyRecipe] = [recipe for axis in axes for recipe in axis.values()]
        return {module for recipe in recipes for module in recipe.kernels(n_classes)}


def shares_fits_with_none(balancer: BalancerRecipe) -> bool:
    """Whether classifiers are fitted with this balancer as with none."""
    return not balancer.method.effect.changes_training and not balancer.options.tunes_the_cut
