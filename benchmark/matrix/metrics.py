"""From a metric's name, import path or function to a `NamedMetric`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import EXPECTED_COST

Metric = str | Callable[..., float]


def named_metric(
    written: Metric, cost_ratio: float | None = None, folder: Path = Path()
) -> NamedMetric:
    if isinstance(written, str) and ":" not in written:
        return _built_in(written, cost_ratio)
    if isinstance(written, str):
        from skewbench.matrix.plugins import import_object

        written = import_object(written, folder)
    metric = NamedMetric(getattr(written, "__name__", type(written).__name__), written)
    if len(metric.parameters) < 2:
        raise InputError(
            f'metric "{metric.name}": it must be a function of the labels and the scores.'
        )
    return metric


def named_metrics(written: Iterable[Metric], cost_ratio: float | None = None) -> list[NamedMetric]:
    """For one table, where a user's function must not pass for the built-in metric beside it."""
    metrics = [named_metric(item, cost_ratio) for item in written]
    taken = {metric.name for metric in metrics if metric.builtin}
    return [
        replace(metric, name=f"{metric.name} (own)")
        if metric.name in taken and not metric.builtin
        else metric
        for metric in metrics
    ]


def _built_in(written: str, cost_ratio: float | None) -> NamedMetric:
    name = written.casefold().replace("-", "_")
    if name not in METRICS:
        raise InputError(
            f"{unknown('metric', written, METRICS)} "
            "A function of your own is named as module:function.",
            written,
        )
    if name == EXPECTED_COST and cost_ratio is None:
        raise InputError(
            f"{name} needs to know how many false alarms a miss is worth: --cost-ratio.", written
        )
    return NamedMetric(name, cost_ratio=cost_ratio if name == EXPECTED_COST else None)
