"""Pieces of the sentences in which tests report."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skewbench.analysis.comparison import Comparison
from skewbench.storage.errors import counted, listed

Result = tuple[str, dict[str, pd.DataFrame]]  # what a test found, and its tables
ALPHA = 0.05


@dataclass(frozen=True)
class StatsOptions:
    alpha: float = ALPHA
    control: str | None = None
    rope: float = 0.01


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def overall(comparison: Comparison, test: str, p: float, options: StatsOptions) -> str:
    verdict = "differ" if p < options.alpha else "show no significant difference"
    methods = counted(len(comparison.methods), comparison.factor)
    datasets = counted(len(comparison.scores), "data set")
    return (
        f"The {methods} {verdict} in {comparison.subject} over {datasets} ({test}, {p_value(p)})."
    )


def differ_from_control(comparison: Comparison, differ: pd.Series, control: str) -> str:
    """`differ` tells it of each pair. Such a test says nothing of the others among themselves."""
    others = counted(len(differ), f"other {comparison.factor}")
    verb = "differs" if differ.sum() == 1 else "differ"
    return f"Of {others}, {differ.sum()} {verb} from {control} in {comparison.subject}"


def against_control(pairs: pd.DataFrame, leads: ArrayLike, control: str, test: str) -> str:
    """`leads` is above 0 for a pair whose `a` is the better."""
    is_first = pairs["a"] == control
    others = np.where(is_first, pairs["b"], pairs["a"])
    gains = np.where(pairs["significant"], leads, 0) * np.where(is_first, -1, 1)
    better, worse = (listed(others[side]) or "no method" for side in (gains > 0, gains < 0))
    return f"Against {control}, {test} finds {better} better and {worse} worse."


def leader(
    comparison: Comparison, pairs: pd.DataFrame, merit: np.ndarray, measure: str, test: str
) -> str:
    """Who leads, and which others a post-hoc test tells it apart from."""
    ranked = [comparison.methods[i] for i in np.argsort(-merit, kind="stable")]
    with_leader = pairs[
        pairs["significant"] & ((pairs["a"] == ranked[0]) | (pairs["b"] == ranked[0]))
    ]
    apart = {*with_leader["a"], *with_leader["b"]}
    behind, level = (
        [name for name in ranked[1:] if (name in apart) == wanted] for wanted in (True, False)
    )
    lead = f"{ranked[0]} has the best {measure}"
    if not behind:
        return f"{lead}, but {test} does not tell it from {listed(level, 5)}."
    rest = f", but not from {listed(level, 5 if len(ranked) <= 10 else 2)}" if level else ""
    told = listed(behind) if len(behind) <= 5 else f"{len(behind)} others"
    return f"{lead}, and {test} tells it from {told}{rest}."
