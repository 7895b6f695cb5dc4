"""Refusing, before any work, what does not suit a data set's number of classes."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any

from skewbench.experiment.entries import Entry
from skewbench.experiment.specification import Specification
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, listed
from skewbench.storage.results.keys import FACTORS
from skewbench.tasks.balancers import SHARE
from skewbench.tasks.methods.recipe import Recipe
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.pipeline.plan import Plan

ONE_CUT = "it sets one threshold between two classes"


def refuse(problems: Iterable[str], multiclass: list[str]) -> None:
    """`multiclass` names the data sets with more than two classes."""
    if multiclass and (lines := [f"- {problem}." for problem in problems]):
        lead = f"There are more than two classes in {listed(multiclass)}, and these need two:"
        way_out = "Leave them out, or set one class against the rest with --positive."
        raise InputError("\n".join([lead, *lines, way_out]))


def of_metrics(metrics: Iterable[NamedMetric]) -> Iterator[str]:
    for name in dict.fromkeys(metric.name for metric in metrics if metric.needs_two_classes):
        yield f"the metric {name}: it is defined by a positive and a negative class"


def of_entries(experiment: Specification) -> Iterator[str]:
    if experiment.cost_ratio:
        yield "the cost ratio: it weighs a miss against a false alarm"
    for entry in (entry for factor in FACTORS for entry in getattr(experiment, f"{factor}s")):
        if reason := _reason(entry):
            yield f'{entry.axis} "{entry.name}": {reason}'


def _reason(entry: Entry) -> str | None:
    if entry.tune_threshold or entry.cut not in (None, SHARE):
        return ONE_CUT
    nested = (_reason(value) for value in entry.params.values() if isinstance(value, Entry))
    return (entry.method and entry.method.two_classes_only) or next(filter(None, nested), None)


def of_recipes(plan: Plan) -> Iterator[str]:
    """What shows only once the classifiers are built."""
    moving = [name for name, recipe in plan.balancers.items() if recipe.cut]
    for name, recipe in plan.classifiers.items():
        if moving and not (recipe.gives_probabilities or recipe.calibrate):
            yield f'{moving[0]} with "{name}": it has no probabilities to divide, unless it is calibrated'
        if _gives_its_library_a_ratio(recipe.for_many_classes):
            yield f'classifier "{name}": its library has no `sampling_strategy` as a ratio for more'


def check_priors(plan: Plan, datasets: Iterable[Dataset]) -> None:
    bayes = [recipe for recipe in plan.classifiers.values() if recipe.builtin == "naive-bayes"]
    for dataset, recipe in product(datasets, bayes):
        if any(
            one is not None and len(one) != dataset.n_classes
            for one in _values_of("priors", recipe)
        ):
            raise InputError(
                f'classifier "{recipe.name}": {dataset.name} has {dataset.n_classes} classes, '
                "so `priors` needs as many numbers."
            )


def _values_of(parameter: str, recipe: Recipe) -> list[Any]:
    return recipe.tune.get(parameter) or [recipe.params.get(parameter)]


def _gives_its_library_a_ratio(recipe: Recipe) -> bool:
    is_librarys = any(
        kind.__module__.startswith("imblearn") for kind in getattr(recipe.factory, "__mro__", ())
    )
    return is_librarys and any(
        isinstance(one, float) for one in _values_of("sampling_strategy", recipe)
    )
