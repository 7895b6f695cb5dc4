"""The keywords that every analysis takes."""

import inspect
import textwrap
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypedDict, TypeVar

from skewbench.analysis.refusals import flag, given_in
from skewbench.matrix.metrics import Metric
from skewbench.scores.filters import Filter
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics.two_classes import EXPECTED_COST

Metrics = Metric | Sequence[Metric] | None
Analysis = TypeVar("Analysis", bound=Callable[..., Any])


class Scope(TypedDict, total=False):
    factor: str | None  # balancer, selector, classifier or pipeline; else the first that varies
    by: str | None  # compare within each level of another factor, or of "dataset"
    where: Filter | None
    exclude: Filter | None
    protocol: str | None
    aggregate: str | None
    cost_ratio: float | None
    lower_is_better: bool  # for a table of scores


SCOPE = """
        **scope
            `factor` is what to compare: "balancer", "selector", "classifier" or "pipeline". `by`
            compares within each level of another factor, or each "dataset". `where` and `exclude`
            map an axis to names. `protocol`, `aggregate` and `cost_ratio` are as on the command
            line. `lower_is_better` is for a table of scores.
        """


def takes_scope(method: Analysis) -> Analysis:
    method.__doc__ = inspect.cleandoc(method.__doc__ or "") + textwrap.dedent(SCOPE)
    return method


def as_list(metric: Metrics) -> list[Any]:
    return [metric] if isinstance(metric, str) or callable(metric) else list(metric or ())


def check_one_metric(metric: Metrics, analysis: str) -> None:
    if (count := len(as_list(metric))) > 1:
        raise InputError(f"{analysis} takes one metric, not {count}. Ask for each in turn.")


def check_keywords(scope: Scope) -> None:
    if misspelt := scope.keys() - Scope.__annotations__.keys():
        raise InputError(unknown("keyword", min(misspelt), ["metric", *Scope.__annotations__]))


def refuse(scope: Scope, keys: Iterable[str], reason: str) -> None:
    """These keys could have no effect, for this reason."""
    if idle := [key for key in keys if key in given_in(scope)]:
        raise InputError(f"{reason}, so {flag(idle[0])} would have no effect. Leave it out.")


def check_cost_ratio(scope: Scope, metrics: Collection[str]) -> None:
    if EXPECTED_COST not in metrics:
        refuse(scope, ["cost_ratio"], f"{EXPECTED_COST} is not among the metrics")


def check_levels(alpha: float, **margins: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}.")
    for name, value in margins.items():
        if not value >= 0:
            raise InputError(f"{name} must be 0 or more, not {value}.")
