"""Better, equal and worse counts against a baseline."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison, notes_of
from skewbench.analysis.effects import cliffs_delta, magnitude, margin, squared_error
from skewbench.analysis.tables import Style, labelled, titled


def compare(
    comparisons: Sequence[Comparison], baseline: str, tolerance: float, alpha: float
) -> pd.DataFrame:
    notes = notes_of(comparisons)
    usable = []
    for comparison in comparisons:
        if baseline in comparison.methods and len(comparison.scores):
            usable.append(comparison)
        else:
            notes.append(f"There is no score of {baseline} for {comparison.subject}.")
    if not usable:
        comparisons[0].position(baseline)
    parts = [
        labelled(_rows(comparison, baseline, tolerance, alpha), comparison.labels)
        for comparison in usable
    ]
    table = pd.concat(parts) if parts else pd.DataFrame()
    if table.empty:
        notes.append(f"There is no other {comparisons[0].factor} to compare with {baseline}.")
    notes.append(
        f"Counts are of data sets; equal means within {tolerance:g}. The difference is the "
        f"method's mean less the baseline's, with its {1 - alpha:.0%} confidence interval."
    )
    if any(comparison.folds is not None for comparison in usable):
        notes.append(
            "With one data set, the interval comes from its folds, corrected for their overlap."
        )
    title = f"Each {comparisons[0].factor} against {baseline}"
    return titled(table, title, notes, Style(hidden=("baseline", "tolerance")))


def differences(comparison: Comparison, baseline: str, alpha: float) -> pd.DataFrame:
    """By method, its mean less the baseline's, with the t interval."""
    means, units = comparison.scores.mean(), comparison.units.to_numpy(float)
    gaps = units - units[:, [comparison.position(baseline)]]
    half = margin(squared_error(gaps, comparison.test_to_train), len(units), alpha)
    difference = means - means[baseline]
    return pd.DataFrame(
        {"difference": difference, "ci_low": difference - half, "ci_high": difference + half}
    )


def _rows(comparison: Comparison, baseline: str, tolerance: float, alpha: float) -> pd.DataFrame:
    base = comparison.position(baseline)
    gains = (comparison.merit - comparison.merit[:, [base]]).round(12)
    better, worse, n = (gains > tolerance).sum(axis=0), (gains < -tolerance).sum(axis=0), len(gains)
    units = comparison.units.to_numpy(float)
    deltas = [
        cliffs_delta(column, units[:, base]) if len(units) > 1 else np.nan for column in units.T
    ]
    intervals = differences(comparison, baseline, alpha)
    table = pd.DataFrame(
        {
            comparison.factor: comparison.methods,
            "baseline": baseline,
            "better": better,
            "equal": n - better - worse,
            "worse": worse,
            "percent_better": 100 * better / n,
            "percent_better_or_equal": 100 * (n - worse) / n,
            **{name: column.to_numpy() for name, column in intervals.items()},
            "cliffs_delta": deltas,
            "effect": [None if np.isnan(delta) else magnitude(delta) for delta in deltas],
            "tolerance": tolerance,
        }
    )
    return table.drop(index=base)
