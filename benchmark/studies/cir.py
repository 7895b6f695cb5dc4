"""The CIR paper's tables, ours beside the published."""

from typing import Any

import pandas as pd

from skewbench.analysis.compare import compare
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.summary import summary
from skewbench.analysis.tables import Findings, titled
from skewbench.report.canvas import COLOURS, LEAK_STAMP, Plot, canvas, legend
from skewbench.report.formats import Shown
from skewbench.scores.view import View

TITLE = "Reproducing the CIR paper"
METRICS = ("gmean", "accuracy", "precision", "recall", "f1", "specificity")
BASELINES = ("smote", "kmeans-smote")
TOLERANCE = 0.005  # the paper gives scores to two places
KEYS = ["metric", "classifier"]
CONVENTIONS = ["protocol", "aggregate"]


def findings(first: View, in_fold: View, published: dict[str, Any]) -> Findings:
    def quoted(table: str, level: str | None) -> pd.DataFrame:
        parts = [
            pd.DataFrame(columns)
            .add_prefix("published_")
            .assign(
                metric=metric,
                classifier=published["classifiers"],
                **({level: name} if level else {}),
            )
            for metric, block in published[table].items()
            for name, columns in (block.items() if level else [(None, block)])
        ]
        return pd.concat(parts)

    def beside(
        ours: pd.DataFrame,
        table: str,
        level: str | None,
        columns: list[str],
        title: str,
        notes: list[str],
    ) -> pd.DataFrame:
        keys = [*KEYS, level] if level else KEYS
        paired = [name for column in columns for name in (column, f"published_{column}")]
        return titled(
            quoted(table, level).merge(ours, on=keys)[[*keys, *paired, *CONVENTIONS]], title, notes
        )

    leaky, honest = (view.comparisons("balancer", "classifier") for view in (first, in_fold))
    counts = _counts(leaky)
    equal = [f"Equal means within {TOLERANCE}."]
    tables = {
        "table1": _table1(first, published["table1"]),
        "table4": beside(
            summary(leaky),
            "table4",
            "balancer",
            ["mean", "sd"],
            "Table 4: mean and SD over data sets",
            [],
        ),
    }
    for number, baseline in enumerate(BASELINES, 5):
        against = counts[counts["baseline"] == baseline].assign(
            percent=lambda rows: rows["percent_better_or_equal"]
        )
        title = f"Table {number}: data sets where CIR is better than or equal to {baseline}"
        tables[f"table{number}"] = beside(
            against, "tables5_6", "baseline", ["better", "equal", "percent"], title, equal
        )
    improved = counts.assign(percent=counts["percent_better"])
    tables["table7"] = beside(
        improved,
        "table7",
        "baseline",
        ["percent"],
        "Table 7: percent of data sets where CIR is better",
        equal,
    )
    if anova := stats(leaky, "anova", StatsOptions()).tables:
        tables["table8"] = beside(
            anova["anova"],
            "table8",
            None,
            ["f", "p"],
            "Table 8: one-way ANOVA of the three balancers",
            [],
        )
    tables["in_fold"] = summary(honest)
    overall = [view.comparisons("balancer") for view in (first, in_fold)]
    wins = pd.concat([_counts(overall[0]), _counts(overall[1], ("none", *BASELINES))])
    columns = [
        "protocol",
        "metric",
        "baseline",
        "better",
        "equal",
        "worse",
        "difference",
        "ci_low",
        "ci_high",
        "aggregate",
    ]
    tables["protocols"] = titled(
        wins[columns],
        "CIR against each baseline, averaged over the classifiers",
        ["Equal means an exact tie."],
    )
    return Shown(
        _sentences(tables, overall[0][0], overall[1][0]),
        tables,
        figures={"protocols": _figure(overall[0][0], overall[1][0])},
    )


def _counts(comparisons: list[Comparison], baselines: tuple[str, ...] = BASELINES) -> pd.DataFrame:
    tolerance = TOLERANCE if "classifier" in comparisons[0].labels else 1e-9
    counts = pd.concat([compare(comparisons, baseline, tolerance, 0.05) for baseline in baselines])
    return counts[counts["balancer"] == "cir"]


def _table1(view: View, published: dict[str, list[int]]) -> pd.DataFrame:
    rows = [
        (
            row["dataset"],
            row["rows"] - row["positives"],
            published[row["dataset"]][0],
            row["positives"],
            published[row["dataset"]][1],
        )
        for row in view.store.small_table("datasets").to_pylist()
        if row["dataset"] in published
    ]
    table = pd.DataFrame(
        rows, columns=["dataset", "clean", "published_clean", "defective", "published_defective"]
    )
    return titled(
        table,
        "Table 1: modules per data set",
        ["The paper prints the two headings the other way round."],
    )


def _sentences(tables: dict[str, pd.DataFrame], leaky: Comparison, honest: Comparison) -> list[str]:
    sizes, means = tables["table1"], tables["table4"]
    agree = (
        (sizes["clean"] == sizes["published_clean"])
        & (sizes["defective"] == sizes["published_defective"])
    ).sum()

    def versus(comparison: Comparison, baseline: str) -> str:
        scores = comparison.scores
        return (
            f"{baseline} on {(scores['cir'] > scores[baseline]).sum()} of {len(scores)} data sets "
            f"(mean {scores['cir'].mean():.3f} against {scores[baseline].mean():.3f})"
        )

    distance = (means["mean"] - means["published_mean"]).abs().mean()
    return [
        f"Table 1's counts agree on {agree} of {len(sizes)} data sets. Under balance-first, our "
        f"{len(means)} means of Table 4 lie {distance:.3f} from the published ones on average.",
        f"Under balance-first, CIR has a higher G-mean than {versus(leaky, 'smote')}.",
        f"In-fold, CIR has a higher G-mean than {versus(honest, 'smote')}, and than "
        f"{versus(honest, 'none')}.",
        "CIR's synthetic rows lie on one line. Under balance-first they are also in the test sets, "
        "where a classifier can recognise them. In-fold, only real rows are tested.",
    ]


def _figure(leaky: Comparison, honest: Comparison) -> Plot:
    figure, axes = canvas(
        5.5, 2.3, f"Mean G-mean over {len(honest.scores)} data sets and all classifiers", None
    )
    names = honest.methods[::-1]
    ends = [comparison.scores.mean().reindex(names) for comparison in (honest, leaky)]
    axes.hlines(range(len(names)), *ends, color="#bbbbbb", zorder=1)
    dots = [
        axes.scatter(values, range(len(names)), color=colour, s=50)
        for values, colour in zip(ends, COLOURS)
    ]
    for values in ends:
        for level, value in enumerate(values):
            axes.annotate(
                f"{value:.3f}",
                (value, level),
                (0, 6),
                textcoords="offset points",
                ha="center",
                fontsize=8,
            )
    axes.set_yticks(range(len(names)), names)
    axes.margins(x=0.1, y=0.2)
    legend(axes, dots, ["in-fold", "balance-first (inflated)"])
    figure.caption = f"Orange is the {LEAK_STAMP}."
    return figure
