"""How much balancing before the split changes the scores."""

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import margin, squared_error


def common(*comparisons: Comparison) -> list[pd.DataFrame]:
    """Each one's scores on the data sets and methods that all have."""
    rows = [
        name for name in comparisons[0].scores.index if all(name in one.scores.index for one in comparisons)
    ]
    columns = [name for name in comparisons[0].methods if all(name in one.methods for one in comparisons)]
    return [one.scores.loc[rows, columns if rows else []] for one in comparisons]


def inflation(honest: Comparison, leaky: Comparison, real_rows: Comparison, alpha: float) -> pd.DataFrame:
    """Positive where balance-first looks better. Its two parts add up to it."""
    in_fold, first = common(honest, leaky)
    real = real_rows.scores.reindex(index=first.index, columns=first.columns).mean(skipna=False)
    sign = -1 if honest.lower_is_better else 1
    units, variance = len(first), squared_error((first - in_fold).to_numpy())
    if honest.folds is not None and leaky.folds is not None:
        # One data set: the protocols have different folds, so their errors add.
        folds = [
            (one.folds[first.columns].to_numpy(), one.test_to_train)
            for one in (honest, leaky)
            if one.folds is not None
        ]
        units, variance = (
            min(len(values) for values, _ in folds),
            np.sum([squared_error(*one) for one in folds], axis=0),
        )
    gain, half = sign * (first.mean() - in_fold.mean()), margin(variance, units, alpha)
    table = {
        "in_fold": in_fold.mean(),
        "balance_first": first.mean(),
        "inflation": gain,
        "ci_low": gain - half,
        "ci_high": gain + half,
        "real_rows_only": real,
        "from_synthetic_rows": sign * (first.mean() - real),
        "from_relatives": sign * (real - in_fold.mean()),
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
