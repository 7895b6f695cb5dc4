"""Mean ± SD, or the median with its quartiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.tables import labelled, titled


def summary(comparisons: Sequence[Comparison], *, median: bool = False) -> pd.DataFrame:
    table = pd.concat(
        [labelled((_medians if median else _means)(one), one.labels) for one in comparisons]
    )
    notes = [note for one in comparisons for note in one.notes]
    if lower := dict.fromkeys(one.metric_name for one in comparisons if one.lower_is_better):
        notes.append(f"Lower is better for {', '.join(lower)}.")
    if median:
        over = " or ".join(table["median_over"].unique()) or "data sets"
        title = f"Median [first and third quartile] over {over}, by {comparisons[0].factor}"
        return titled(table, title, notes, layout="median")
    if any(one.folds is not None for one in comparisons):
        notes.append(
            "The mean is the data set's score by the aggregate, and the SD is of its folds' scores."
        )
    over = " or ".join(table["sd_over"].unique()) or "data sets"
    return titled(table, f"Mean ± SD over {over}, by {comparisons[0].factor}", notes, layout="mean")


def _means(comparison: Comparison) -> pd.DataFrame:
    spread = comparison.units
    methods = comparison.methods if len(comparison.scores) else []
    merit = comparison.merit.mean(axis=0).round(12) if methods else np.empty(0)
    return pd.DataFrame(
        {
            comparison.factor: pd.Series(methods, dtype=object),
            "mean": comparison.scores[methods].mean().to_numpy(float),
            "sd": spread[methods].std().to_numpy(float),
            "n": len(spread),
            "sd_over": "data sets" if comparison.folds is None else "folds",
            "best": merit == merit.max(initial=-np.inf),
        }
    )


def _medians(comparison: Comparison) -> pd.DataFrame:
    units = comparison.units[comparison.methods if len(comparison.scores) else []].astype(float)
    median, q1, q3 = (units.quantile(share).to_numpy(float) for share in (0.5, 0.25, 0.75))
    merit = comparison.sign * median.round(12)
    return pd.DataFrame(
        {
            comparison.factor: pd.Series(units.columns, dtype=object),
            "median": median,
            "q1": q1,
            "q3": q3,
            "n": len(units),
            "median_over": "data sets" if comparison.folds is None else "folds",
            "best": merit == merit.max(initial=-np.inf),
        }
    )
