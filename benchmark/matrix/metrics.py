"""From a metric's name, import path or function to a `NamedMetric`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, METRICS

Metric = str | Callable[..., float]


def named_metric(
    given: Metric, cost_ratio: float | None = None, folder: Path = Path()
) -> NamedMetric:
    if isinstance(given, str) and ":" not in given:
        return _built_in(given, cost_ratio)
    if isinstance(given, str):
        from skewbench.matrix.plugins import import_object

        given = import_object(given, folder)
    metric = NamedMetric(getattr(given, "__name__", type(given).__name__), given)
    if len(metric.parameters) < 2:
        raise InputError(
            f'metric "{metric.name}": it must be a function of the labels and the scores.'
        )
    return metric


def named_metrics(given: Iterable[Metric], cost_ratio: float | None = None) -> list[NamedMetric]:
    """For one table, where a user's function must not pass for the built-in metric beside it."""
    metrics = [named_metric(one, cost_ratio) for one in given]
    taken = {metric.name for metric in metrics if metric.builtin}
    return [
        replace(one, name=f"{one.name} (own)") if one.name in taken and not one.builtin else one
        for one in metrics
    ]


def _built_in(given: str, cost_ratio: float | None) -> NamedMetric:
    name = given.casefold().replace("-", "_")
    if name not in METRICS:
        raise InputError(
            f"{unknown('metric', given, METRICS)} A function of your own is named as module:function.",
            given,
        )
    if name == EXPECTED_COST and cost_ratio is None:
        raise InputError(
            f"{name} needs to know how many false alarms a miss is worth: --cost-ratio.", given
        )
    return NamedMetric(name, cost_ratio=cost_ratio if name == EXPECTED_COST else None)
