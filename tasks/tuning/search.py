"""How an experiment tunes: the `[tuning]` section, with its metrics resolved."""

from dataclasses import dataclass

from skewbench.tasks.metrics.named_metric import NamedMetric


@dataclass(frozen=True)
class Search:
    kind: str  # "grid" or "random"
    iterations: int
    folds: int
    metric: NamedMetric
    threshold_metric: NamedMetric
