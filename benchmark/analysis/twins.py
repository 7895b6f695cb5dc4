"""Methods that equal another by their definition, in a metric that needs no threshold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from skewbench.analysis.balancer_kinds import with_effect
from skewbench.analysis.completeness import levels, with_method
from skewbench.storage.errors import listed
from skewbench.tasks.methods.method import Effect
from skewbench.tasks.metrics.named_metric import NamedMetric


def twins_among(
    rows: pd.DataFrame,
    compared: Sequence[str],
    scores: pd.DataFrame,
    metric: NamedMetric,
    effects: Mapping[str, Effect],
) -> dict[str, str]:
    """Each method that only moves another's threshold, with that other."""
    moving = with_effect(effects, Effect.MOVES_THRESHOLD)
    if metric.needs_cut or "balancer" not in compared or not moving:
        return {}
    methods = with_method(rows.drop_duplicates(list(compared)), compared)
    balancers = methods["balancer"].astype(str)
    # Those with no balancing come first, so that they are the originals.
    plain = with_effect(effects, Effect.NONE)
    unsampled = pd.concat([methods[balancers.isin(names)] for names in (plain, moving)])
    contexts = levels(unsampled, compared[1:]).of_rows
    originals: dict[int, str] = {}
    twins = {}
    for balancer, method, context in zip(unsampled["balancer"], unsampled["method"], contexts):
        original = originals.setdefault(context, method)
        if original != method and balancer in moving and scores[method].equals(scores[original]):
            twins[method] = original
    return twins


def note_on_twins(effects: Mapping[str, Effect]) -> str:
    moving = listed(with_effect(effects, Effect.MOVES_THRESHOLD))
    return f"In a metric that needs no threshold, {moving} equals none, so the two are not tested."
