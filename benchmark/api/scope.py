"""The keywords that every analysis takes."""

import inspect
import textwrap
from collections.abc import Callable, Sequence
from typing import Any, TypedDict, TypeVar

from skewbench.matrix.metrics import Metric
from skewbench.scores.filters import Filter
from skewbench.storage.errors import InputError

Metrics = Metric | Sequence[Metric] | None
Analysis = TypeVar("Analysis", bound=Callable[..., Any])


class Scope(TypedDict, total=False):
    factor: str | None  # balancer, selector, classifier or pipeline; by default the first that varies
    by: str | None  # compare within each level of another factor, or of "dataset"
    where: Filter | None
    exclude: Filter | None
    protocol: str | None
    aggregate: str
    cost_ratio: float | None
    lower_is_better: bool  # for a table of scores


SCOPE = """
        **scope
            `factor` is what to compare: "balancer", "selector", "classifier" or "pipeline". `by` compares
            within each level of another factor, or each "dataset". `where` and `exclude` map an axis to
            names. `protocol`, `aggregate` and `cost_ratio` are as on the command line. `lower_is_better` is
            for a table of scores.
        """


def takes_scope(method: Analysis) -> Analysis:
    method.__doc__ = inspect.cleandoc(method.__doc__ or "") + textwrap.dedent(SCOPE)
    return method


def as_list(metric: Metrics) -> list[Any]:
    return [metric] if isinstance(metric, str) or callable(metric) else list(metric or ())


def check_levels(alpha: float, **margins: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}.")
    for name, value in margins.items():
        if not value >= 0:
            raise InputError(f"{name} must be 0 or more, not {value}.")
