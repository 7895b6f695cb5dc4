"""Cliff's delta for every pair."""

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import cliffs_delta, magnitude
from skewbench.analysis.significance.wording import (
    Result,
    StatsOptions,
    against_control,
    differ_from_control,
)
from skewbench.storage.errors import counted


def cliff(comparison: Comparison, options: StatsOptions) -> Result:
    a, b, pairs = comparison.pairs(options.control)
    scores = comparison.scores.to_numpy(float)
    pairs["cliffs_delta"] = [cliffs_delta(scores[:, i], scores[:, j]) for i, j in zip(a, b)]
    pairs["effect"] = pairs["cliffs_delta"].map(magnitude)
    if options.control is not None:
        judged = pairs.assign(significant=pairs["effect"] != "negligible")
        count = differ_from_control(comparison, judged["significant"], options.control)
        leads = comparison.sign * pairs["cliffs_delta"]
        sides = against_control(judged, leads, options.control, "it")
        return f"{count} by more than a negligible Cliff's delta. {sides}", {"cliff": pairs}
    sentence = (
        f"Of {counted(len(pairs), 'pair')}, {(pairs['effect'] != 'negligible').sum()} differ in "
        f"{comparison.subject} by more than a negligible Cliff's delta."
    )
    return sentence, {"cliff": pairs}
