"""Better, equal and worse counts against a baseline."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import cliffs_delta, magnitude, margin, squared_error
from skewbench.analysis.tables import labelled, titled


def compare(
    comparisons: Sequence[Comparison], baseline: str, tolerance: float, alpha: float
) -> pd.DataFrame:
    notes = [note for one in comparisons for note in one.notes]
    usable = [one for one in comparisons if baseline in one.methods and len(one.scores)]
    if not usable:
        comparisons[0].position(baseline)
    notes += [
        f"There is no score of {baseline} for {one.subject}."
        for one in comparisons
        if not any(one is u for u in usable)
    ]
    parts = [labelled(_rows(one, baseline, tolerance, alpha), one.labels) for one in usable]
    table = pd.concat(parts) if parts else pd.DataFrame()
    if table.empty:
        notes.append(f"There is no other {comparisons[0].factor} to compare with {baseline}.")
    notes.append(
        f"Counts are of data sets; equal means within {tolerance:g}. The difference is the method's mean "
        f"less the baseline's, with its {1 - alpha:.0%} confidence interval."
    )
    if any(one.folds is not None for one in usable):
        notes.append(
            "With one data set, the interval comes from its folds, corrected for their overlap."
        )
    return titled(
        table,
        f"Each {comparisons[0].factor} against {baseline}",
        notes,
        hidden=["baseline", "tolerance"],
    )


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
    table = pd.DataFrame(
        {
            comparison.factor: comparison.methods,
            "baseline": baseline,
            "better": better,
            "equal": n - better - worse,
            "worse": worse,
            "percent_better": 100 * better / n,
            "percent_better_or_equal": 100 * (n - worse) / n,
            **{
                name: column.to_numpy()
                for name, column in differences(comparison, baseline, alpha).items()
            },
            "cliffs_delta": deltas,
            "effect": [None if np.isnan(delta) else magnitude(delta) for delta in deltas],
            "tolerance": tolerance,
        }
    )
    return table.drop(index=base)
