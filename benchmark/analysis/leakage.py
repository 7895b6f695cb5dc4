"""How much balancing before the split, or shuffling time, changes the scores."""

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import margin, squared_error


def common(*comparisons: Comparison) -> list[pd.DataFrame]:
    """Each one's scores on the data sets and methods that all have."""
    tables = [comparison.scores for comparison in comparisons]
    rows = [name for name in tables[0].index if all(name in table.index for table in tables)]
    columns = [name for name in tables[0] if all(name in table for table in tables)]
    return [table.loc[rows, columns if rows else []] for table in tables]


def _gain(honest: Comparison, leaky: Comparison, alpha: float) -> dict[str, pd.Series]:
    """How much better the leaky scores look, with its interval."""
    plain, inflated = common(honest, leaky)
    units, variance = len(plain), squared_error((inflated - plain).to_numpy())
    if honest.folds is not None and leaky.folds is not None:
        # One data set: the two have different folds, so their errors add.
        errors = [
            squared_error(comparison.units[plain.columns].to_numpy(), comparison.test_to_train)
            for comparison in (honest, leaky)
        ]
        units, variance = min(len(honest.folds), len(leaky.folds)), np.sum(errors, axis=0)
    gain, half = honest.sign * (inflated.mean() - plain.mean()), margin(variance, units, alpha)
    return {"inflation": gain, "ci_low": gain - half, "ci_high": gain + half}


def _three_means(honest: Comparison, leaky: Comparison, between: Comparison) -> list[pd.Series]:
    plain, inflated = common(honest, leaky)
    return [plain.mean(), inflated.mean(), between.scores.reindex_like(plain).mean(skipna=False)]


def inflation(
    honest: Comparison, leaky: Comparison, real_rows: Comparison, alpha: float
) -> pd.DataFrame:
    """Positive where balance-first looks better. Its two parts add up to it."""
    in_fold, first, real = _three_means(honest, leaky, real_rows)
    table = {
        "in_fold": in_fold,
        "balance_first": first,
        **_gain(honest, leaky, alpha),
        "real_rows_only": real,
        "from_synthetic_rows": honest.sign * (first - real),
        "from_relatives": honest.sign * (real - in_fold),
    }
    return pd.DataFrame(table).rename_axis(honest.factor).reset_index()


def time_inflation(
    honest: Comparison, leaky: Comparison, permuted: Comparison, alpha: float
) -> pd.DataFrame:
    """Positive where shuffled folds look better than time order. Its two parts add up to it."""
    in_order, shuffled, same_sizes = _three_means(honest, leaky, permuted)
    table = {
        "time_order": in_order,
        "shuffled": shuffled,
        **_gain(honest, leaky, alpha),
        "same_sizes": same_sizes,
        "from_order": honest.sign * (same_sizes - in_order),
        "from_more_rows": honest.sign * (shuffled - same_sizes),
    }
    return pd.DataFrame(table).rename_axis(honest.factor).reset_index()


def rankings(honest: Comparison, leaky: Comparison) -> pd.DataFrame:
    ranks = [
        scores.mean().round(12).rank(method="min", ascending=honest.lower_is_better).astype(int)
        for scores in common(honest, leaky)
    ]
    table = pd.DataFrame(
        {"rank_in_fold": ranks[0], "rank_balance_first": ranks[1], "changed": ranks[0] != ranks[1]}
    )
    return table.rename_axis(honest.factor).reset_index()


def side_by_side(honest: Comparison, leaky: Comparison) -> pd.DataFrame:
    in_fold, first = common(honest, leaky)
    return (
        pd.DataFrame({"in_fold": in_fold.mean(), "balance_first": first.mean()})
        .rename_axis(honest.factor)
        .reset_index()
    )
