"""The part of an audit that measures what shuffling rows across time does."""

from collections.abc import Sequence

import pandas as pd

from skewbench.analysis import leakage
from skewbench.analysis.tables import Findings, labelled, titled
from skewbench.scores.view import View

NOTE = (
    "Inflation is how much better shuffled folds look than time order, with its 95% confidence "
    "interval. same_sizes is time order on permuted times. from_order is what that gains on as "
    "many training rows, and from_more_rows is the rest."
)


def add_time_findings(findings: Findings, views: Sequence[View], alpha: float) -> None:
    """The views are in time order, in shuffled folds, and in the order of permuted times."""
    parts = [
        labelled(leakage.time_inflation(honest, leaky, permuted, alpha), honest.labels)
        for honest, leaky, permuted in zip(*(view.comparisons() for view in views))
    ]
    findings.tables["time"] = titled(pd.concat(parts), "Inflation by shuffling time", [NOTE])
    if len(first := parts[0]):
        mean = first.mean(numeric_only=True)
        findings.sentences.append(
            f"Shuffling rows across time takes the mean {first['metric'].iloc[0]} from "
            f"{mean['time_order']:.3f} to {mean['shuffled']:.3f}. With no more training rows "
            f"than time order has, it gives {mean['same_sizes']:.3f}."
        )
