"""Features by their permutation importance, and how far each balancer moves their ranks."""

from typing import NamedTuple

import pandas as pd

from skewbench.storage.results.keys import FACTORS


class Importance(NamedTuple):
    """On one data set, or over several."""

    means: pd.DataFrame  # features × balancers
    spread: pd.Series  # by feature
    spread_over: str
    pipelines: int  # that went into it

    def ranking(self) -> pd.DataFrame:
        mean = self.means.mean(axis=1)
        table = pd.DataFrame({"importance": mean, "sd": self.spread, "sd_over": self.spread_over})
        table.insert(0, "rank", _ranks(mean, "min").astype(int))
        if self.means.shape[1] > 1:
            table = table.join(_ranks(self.means, "min").astype(int).add_prefix("rank with "))
        return table.sort_values("rank", kind="stable").rename_axis("feature").reset_index()


def _ranks(values: pd.DataFrame, ties: str) -> pd.DataFrame:
    return values.round(12).rank(ascending=False, method=ties)


def on_dataset(cells: pd.DataFrame) -> Importance:
    """`cells` hold an `importance` for each cell and `feature`."""
    keys = [*FACTORS, "repeat", "fold"]
    table = cells.dropna(subset="importance").set_index([*keys, "feature"])["importance"].unstack()
    # Balance-first selects before the split, and a feature that it dropped is of no importance.
    table = table.reindex(columns=cells["feature"].unique()).fillna(0)
    means = table.groupby("balancer", observed=True).mean().rename(index=str).T
    folds = table.groupby(["repeat", "fold"]).mean()
    return Importance(means, folds.std(), "folds", len(cells.drop_duplicates(list(FACTORS))))


def over_datasets(each: list[Importance]) -> Importance:
    stacked = pd.concat([importance.means for importance in each])
    spread = stacked.mean(axis=1).groupby(level=0).std()
    return Importance(
        stacked.groupby(level=0, sort=False).mean(),
        spread,
        "data sets",
        sum(importance.pipelines for importance in each),
    )


def rank_shifts(importance: Importance, baseline: str) -> pd.DataFrame:
    ranks = _ranks(importance.means, "average")
    others = ranks.drop(columns=baseline)
    moves = others.sub(ranks[baseline], axis=0).abs()
    # From the ranks' own standard scores, which are NaN without a warning where all ranks tie.
    standard = (ranks - ranks.mean()) / ranks.std(ddof=0)
    return (
        pd.DataFrame(
            {
                "baseline": baseline,
                "mean_shift": moves.mean(),
                "largest_shift": moves.max(),
                "spearman": standard[others.columns].mul(standard[baseline], axis=0).mean(),
                "top_feature": others.idxmin(),
            }
        )
        .rename_axis("balancer")
        .reset_index()
    )
