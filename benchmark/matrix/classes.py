"""Refusing, before any work, what does not suit a data set's number of classes."""

from collections.abc import Iterable, Iterator

from skewbench.experiment.entries import Entry
from skewbench.experiment.specification import Specification
from skewbench.storage.errors import InputError, listed
from skewbench.storage.results.keys import FACTORS
from skewbench.tasks.methods.recipe import AnyRecipe
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.pipeline.plan import Plan
from skewbench.tasks.tuning.decision import TunedCut, decision_rule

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
    if entry.options.sets_one_cut:
        return ONE_CUT
    nested = (_reason(value) for value in entry.params.values() if isinstance(value, Entry))
    return (entry.method and entry.method.two_classes_only) or next(filter(None, nested), None)


def of_recipes(plan: Plan) -> Iterator[str]:
    """What shows only once the classifiers are built."""
    for name, recipe in plan.classifiers.items():
        for balancer in plan.balancers.values():
            rule = decision_rule(balancer.options.cut, recipe, plan.search.threshold_metric)
            if isinstance(rule, TunedCut):
                lack = "it has no probabilities to divide, unless it is calibrated"
                yield f'{balancer.name} with "{name}": {lack}'
                break
        if _gives_its_library_a_ratio(recipe.for_many_classes):
            lack = "its library has no `sampling_strategy` as a ratio for more"
            yield f'classifier "{name}": {lack}'


def _gives_its_library_a_ratio(recipe: AnyRecipe) -> bool:
    bases = getattr(recipe.factory, "__mro__", ())
    is_librarys = any(base.__module__.startswith("imblearn") for base in bases)
    ratios = recipe.values_of("sampling_strategy")
    return is_librarys and any(isinstance(ratio, float) for ratio in ratios)
