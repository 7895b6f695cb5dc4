"""The scores as a table: each of them, their mean ± SD, or their median with its quartiles."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison, notes_of
from skewbench.analysis.tables import Style, labelled, titled


def score_table(comparisons: Sequence[Comparison], by: str | None) -> pd.DataFrame:
    """Data sets × methods, for one metric. With `by`, each of its levels has its own rows."""
    first = comparisons[0]
    table = first.wide()
    attrs = table.attrs | {"notes": notes_of(comparisons)}
    if by == "dataset":
        table = pd.concat([comparison.wide() for comparison in comparisons])
    elif by:
        attrs["title"] = f"{first.metric_name} by {by}, data set and {first.factor}"
        levels = {comparison.labels[by]: comparison.scores for comparison in comparisons}
        table = pd.concat(levels, names=[by, "dataset"])
    table.attrs = attrs
    return table


def summary(comparisons: Sequence[Comparison], *, median: bool = False) -> pd.DataFrame:
    rows_of = _medians if median else _means
    parts = [labelled(rows_of(comparison), comparison.labels) for comparison in comparisons]
    table, notes = pd.concat(parts), notes_of(comparisons)
    lower = [comparison.metric_name for comparison in comparisons if comparison.lower_is_better]
    if lower:
        notes.append(f"Lower is better for {', '.join(dict.fromkeys(lower))}.")
    if median:
        over = " or ".join(table["median_over"].unique()) or "data sets"
        title = f"Median [first and third quartile] over {over}, by {comparisons[0].factor}"
        return titled(table, title, notes, Style(centre="median"))
    if any(comparison.folds is not None for comparison in comparisons):
        notes.append(
            "The mean is the data set's score by the aggregate, and the SD is of its folds' scores."
        )
    over = " or ".join(table["sd_over"].unique()) or "data sets"
    title = f"Mean ± SD over {over}, by {comparisons[0].factor}"
    return titled(table, title, notes, Style(centre="mean"))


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
