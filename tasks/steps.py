"""The steps of a cell's pipeline. Workers and `Experiment.pipeline` both build from here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from imblearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from skewbench.storage.datasets.dataset import Dataset
from skewbench.tasks.balancers import CLASS_WEIGHT
from skewbench.tasks.balancers.balancer import Balancer
from skewbench.tasks.balancers.class_weight import ClassWeighted
from skewbench.tasks.caching import StepName
from skewbench.tasks.classifiers.by_size import BySize
from skewbench.tasks.encoding import Impute, OneHot, OnNumbers
from skewbench.tasks.plan import BALANCE_FIRST, Cell, Plan
from skewbench.tasks.recipe import Recipe
from skewbench.tasks.seeds import seed_for
from skewbench.tasks.selectors.selector import Selector
from skewbench.tasks.tuning import Tuned


@dataclass(frozen=True)
class Step:
    role: str
    name: str  # with the role, it tells apart the steps that cells cannot share
    build: Callable[[], Any]
    seed: int = 0
    foreign: bool = False  # it may run a user's code
    grid: dict[str, list[Any]] = field(default_factory=dict)
    likelier_wins: bool = False  # it is known to predict the class with the larger probability

    @property
    def label(self) -> StepName:
        return StepName(self.role, self.name)


def steps_of(plan: Plan, dataset: Dataset, cell: Cell) -> tuple[list[Step], list[Step]]:
    """The steps that come before the split, and those that come after it."""
    balancer, selector = plan.balancers[cell.balancer], plan.selectors[cell.selector]
    classifier = plan.classifiers[cell.classifier]
    early = cell.protocol == BALANCE_FIRST
    # A ranking by size reads one raw column, so no step may change or drop the columns.
    by_size = classifier.factory is BySize

    def step(role: str, recipe: Recipe, wrap: Callable[[Any], Any], inside: str) -> Step:
        fold = None if early and role != "classifier" else cell.fold
        seed = seed_for(plan.seed, cell.dataset, cell.repeat, fold, role, recipe.name)
        grid = {f"{role}__{inside}{name}": values for name, values in recipe.grid(seed).items()}
        likelier_wins = recipe.builtin is not None and not recipe.params
        return Step(
            role, recipe.name, lambda: wrap(recipe.build(seed)), seed, recipe.foreign, grid, likelier_wins
        )

    first = [Step("impute", "", partial(Impute, dataset.features, tuple(dataset.categories)))]
    if not by_size:
        first += [
            step(f"preprocess{i + 1}", one, OnNumbers, "transformer__")
            for i, one in enumerate(plan.preprocess)
        ]
    balance = [step("balancer", balancer, Balancer, "sampler__")] if balancer.factory is not None else []
    select = (
        [step("selector", selector, Selector, "selector__")]
        if selector.factory is not None and not by_size
        else []
    )
    first += select + balance if plan.select_first else balance + select

    last = [Step("encode", "", OneHot)] if dataset.categories and not by_size else []
    if classifier.standardize:
        last.append(Step("standardize", "", StandardScaler))
    if by_size:
        column = dataset.features.index(str(dataset.size_column))
        last.append(step("classifier", classifier, lambda model: model.set_params(column=column), ""))
    elif balancer.builtin == CLASS_WEIGHT:
        weighted = step("classifier", classifier, ClassWeighted, "estimator__")
        last.append(replace(weighted, name=f"{classifier.name} with {balancer.name}"))
    else:
        last.append(step("classifier", classifier, lambda model: model, ""))

    before, after = (first, last) if early else ([], first + last)
    if classifier.tune_threshold or any(one.grid for one in after):
        after = [_tuned(plan, cell, after)]
    return before, after


def _tuned(plan: Plan, cell: Cell, steps: list[Step]) -> Step:
    """The whole pipeline inside the search, so that it balances within the inner folds."""
    grid = {name: values for step in steps for name, values in step.grid.items()}
    seed = seed_for(plan.seed, cell.dataset, cell.repeat, cell.fold, "tuning")
    threshold = plan.classifiers[cell.classifier].tune_threshold
    name = f"{cell.classifier} (tuned with {cell.balancer} and {cell.selector})"
    return Step(
        "classifier",
        name,
        lambda: Tuned(as_pipeline(steps), grid, plan.search, plan.scheme, threshold, seed),
        seed,
        True,
    )


def as_pipeline(steps: list[Step]) -> Pipeline:
    return Pipeline([(step.role, step.build()) for step in steps])
