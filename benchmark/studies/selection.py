"""The selection paper's tables, ours beside the published."""

from dataclasses import replace
from typing import Any

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.tables import Findings, titled
from skewbench.report.formats import Shown
from skewbench.report.score_plots import grouped_bars
from skewbench.scores.view import View

TITLE = "Reproducing the selection paper"
METRICS = ("auc",)
K = 20  # the number of features for the side-by-side tables
LEAK = (
    "Under balance_first, the data were balanced and the features selected before splitting, "
    "which inflates scores."
)


def findings(first: View, in_fold: View, published: dict[str, Any]) -> Findings:
    paper = pd.DataFrame(published["auc"], published["datasets"])
    ours = {view.protocol: view.comparisons("pipeline")[0] for view in (first, in_fold)}
    paper = paper.loc[
        [
            name
            for name in paper.index
            if all(name in comparison.scores.index for comparison in ours.values())
        ]
    ]
    at_k = {
        protocol: _at(comparison, K)[paper.columns].loc[paper.index]
        for protocol, comparison in ours.items()
    }
    columns = {"published": paper} | {
        protocol.replace("-", "_"): scores for protocol, scores in at_k.items()
    }
    long = pd.DataFrame({name: scores.unstack() for name, scores in columns.items()}).rename_axis(
        ["pipeline", "dataset"]
    )

    tables = {
        f"table{number}": titled(
            long.loc[published[f"table{number}"]].reset_index(),
            f"Table {number}: AUC of Naive Bayes, keeping {K} features",
            [LEAK],
        )
        for number in (4, 5)
    }
    if len(paper) > 1:
        tests = stats(
            [
                replace(comparison, scores=at_k[name][published["table5"]])
                for name, comparison in ours.items()
            ],
            "friedman-pairs",
            StatsOptions(),
        )
        pairs = tests["friedman_pairs"].assign(published_p=published["table6"] * 2)
        tables["table6"] = titled(
            pairs[["protocol", "a", "b", "published_p", "p", "exact_p"]],
            "Table 6: two-method Friedman tests",
        )
    tables["by_k"] = by_k = _by_k(ours, paper)
    figures = {
        name: grouped_bars(
            scores[published["table5"]],
            f"AUC, {'as published' if name == 'published' else f'ours, {name}'}",
            name,
        )
        for name, scores in ({"published": paper} | at_k).items()
    }
    distance = by_k[by_k["k"] == K].groupby("protocol")["from_paper"].mean()
    gains = {
        name: (scores["smote+relief"] - scores["none+none"]).mean()
        for name, scores in ({"published": paper} | at_k).items()
    }
    sentences = [
        f"With {K} features, our AUCs for the selectors lie {distance['balance-first']:.3f} from "
        f"the published ones on average under balance-first, and {distance['in-fold']:.3f} "
        "in-fold.",
        f"SMOTE with Relief changes plain Naive Bayes's mean AUC by {gains['published']:+.3f} in "
        f"the paper, by {gains['balance-first']:+.3f} under balance-first and by "
        f"{gains['in-fold']:+.3f} in-fold.",
        "The paper states neither its protocol nor how many features it kept, and its row counts "
        "match no published copy of the data.",
        f"With {len(paper)} data sets, the smallest exact p of the two-method Friedman test is "
        f"{2 * 0.5 ** len(paper):g}.",
    ]
    return Shown(sentences, tables, figures=figures)


def _at(comparison: Comparison, k: int) -> pd.DataFrame:
    """The scores with `k` features, under the paper's names."""
    names = {name: name.removesuffix(f"-k={k}") for name in comparison.methods}
    kept = [name for name in names.values() if "-k=" not in name]
    return comparison.scores.rename(columns=names)[kept]


def _by_k(ours: dict[str, Comparison], paper: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for protocol, comparison in ours.items():
        for k in sorted(
            {int(name.rpartition("=")[2]) for name in comparison.methods if "-k=" in name}
        ):
            scores = _at(comparison, k).loc[paper.index]
            rows += [
                (
                    protocol,
                    name,
                    k,
                    scores[name].mean(),
                    (scores[name] - paper[name]).abs().mean() if name in paper else None,
                )
                for name in scores
                if not name.endswith("+none")
            ]
    table = pd.DataFrame(
        rows, columns=["protocol", "pipeline", "k", "auc", "from_paper"]
    ).sort_values(["protocol", "pipeline", "k"])
    return titled(
        table,
        "Mean AUC by the number of features kept",
        ["from_paper is the mean absolute difference from the published AUCs."],
    )
