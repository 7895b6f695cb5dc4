"""Methods that equal another by their definition, in a metric that needs no threshold."""

from collections.abc import Mapping, Sequence

import pandas as pd

from skewbench.analysis.completeness import levels, with_method


def twins_among(
    rows: pd.DataFrame, compared: Sequence[str], scores: pd.DataFrame, uses: Mapping[str, str]
) -> dict[str, str]:
    """Each method that only moves the threshold of another, with that other. `uses` is by balancer."""
    if "balancer" not in compared or "threshold-moving" not in uses.values():
        return {}
    methods = with_method(rows.drop_duplicates(list(compared)), compared)
    unsampled = methods[
        methods["balancer"].astype(str).map(uses).isin(["none", "threshold-moving"])
    ]
    rests = levels(unsampled, compared[1:]).of_rows
    originals: dict[int, str] = {}
    twins = {}
    for balancer, method, rest in sorted(
        zip(unsampled["balancer"], unsampled["method"], rests),
        key=lambda one: uses[one[0]] != "none",
    ):
        original = originals.setdefault(rest, method)
        if (
            original != method
            and uses[balancer] != "none"
            and scores[method].equals(scores[original])
        ):
            twins[method] = original
    return twins
