"""A method's gain over a baseline, against each data set's imbalance and events per variable."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtr

from skewbench.analysis.comparison import Comparison, notes_of
from skewbench.analysis.confusion import class_sizes
from skewbench.analysis.tables import Findings, labelled, titled
from skewbench.tasks.metrics.two_classes import share_of

TRAITS = {"imbalance": "imbalance", "epv": "events per variable"}
FEWEST_DATASETS = 4
ABOUT = (
    "A gain is above 0 where the method is better. The imbalance is the majority's size over the "
    "minority's, and epv is the minority's size over the number of features."
)
CORRELATIONS = (
    "Spearman's correlation over the data sets, with its p by the t approximation, uncorrected."
)


def traits_of(described: pd.DataFrame) -> pd.DataFrame:
    """From a store's table of data sets."""
    traits: dict[str, dict[str, float]] = {}
    for row in described.to_dict("records"):
        sizes = class_sizes(row)
        values = {
            "imbalance": float(share_of(max(sizes), min(sizes))),
            "epv": min(sizes) / len(row["features"]),
        }
        traits |= dict.fromkeys(filter(pd.notna, [row["dataset"], row.get("variant_of")]), values)
    return pd.DataFrame(list(traits.values()), pd.Index(list(traits), name="dataset"), list(TRAITS))


def gains_of(comparison: Comparison, baseline: str) -> pd.DataFrame:
    """Data sets × the other methods."""
    gains = comparison.merit - comparison.merit[:, [comparison.position(baseline)]]
    table = pd.DataFrame(gains.round(12), comparison.scores.index, comparison.methods)
    return table.drop(columns=baseline)


def gain_findings(
    comparisons: Sequence[Comparison], traits: pd.DataFrame, baseline: str
) -> Findings:
    overall, each = [], []
    for comparison in comparisons:
        gains = gains_of(comparison, baseline).rename_axis(
            index="dataset", columns=comparison.factor
        )
        correlations = _correlations(gains, traits.reindex(gains.index))
        overall.append(labelled(correlations, comparison.labels))
        rows = gains.stack().rename("gain").reset_index().join(traits, on="dataset")
        labels = {key: value for key, value in comparison.labels.items() if key != "dataset"}
        each.append(labelled(rows, labels))
    tables = {
        "correlations": titled(pd.concat(overall), f"Gains over {baseline}", [ABOUT, CORRELATIONS]),
        "gains": titled(pd.concat(each), f"Gains over {baseline}, by data set", [ABOUT]),
    }
    return Findings([], tables, notes_of(comparisons))


def _correlations(gains: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame({"mean_gain": gains.mean()})
    for name, trait in traits.items():
        known = gains[trait.notna()]
        rho = known.assign(**{"": trait}).corr("spearman", min_periods=FEWEST_DATASETS)[""].drop("")
        t = rho * np.sqrt((len(known) - 2) / np.maximum(1 - rho**2, 1e-300))
        table[f"with_{name}"], table[f"{name}_p"] = rho, 2 * stdtr(len(known) - 2, -t.abs())
    return table.reset_index()
