"""What the rebalancing study finds."""

import pandas as pd

from skewbench.analysis.balancer_kinds import with_effect
from skewbench.analysis.gains import gain_findings, traits_of
from skewbench.analysis.importance import rank_shifts
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.summary import summary
from skewbench.analysis.tables import Findings, titled
from skewbench.report.formats import Shown
from skewbench.report.gallery import Subject, drawn
from skewbench.scores.importances import importances_by
from skewbench.scores.view import View
from skewbench.tasks.methods.method import Effect

TITLE = "The impact of rebalancing"
TOP = 3
SHIFTS = (
    f"Means over the data sets. percent_top_kept is the share of the {TOP} most important "
    "features that stay among them. A shift is the number of places that a feature moves."
)


def findings(view: View) -> Findings:
    comparisons = view.comparisons("balancer")
    traits = traits_of(view.store.small_table("datasets").to_pandas())
    grouped = stats(comparisons, "double-scott-knott", StatsOptions())
    tables = {"summary": summary(comparisons, median=True)}
    tables |= {name: table for name, table in grouped.tables.items() if name == "scott_knott"}
    tables["correlations"] = gain_findings(comparisons, traits, "none")["correlations"]
    tables["rank_shifts"] = shifts = _rank_shifts(view)
    moving = with_effect(view.effects(), Effect.MOVES_THRESHOLD)
    resampled = shifts[~shifts["balancer"].isin(moving)]
    kept = resampled.groupby("classifier")["percent_top_kept"].mean()
    shares = ", ".join(f"{percent:.0f}% for {classifier}" for classifier, percent in kept.items())
    sentence = (
        f"After resampling, this share of the {TOP} most important features stays among them: "
        f"{shares}"
    )
    subject = Subject(comparisons[0], view, 0.05)
    figures = {kind: figure for kind in ("scott-knott", "gain") if (figure := drawn(kind, subject))}
    return Shown([*grouped.sentences, f"{sentence}."], tables, grouped.notes, figures=figures)


def _rank_shifts(view: View) -> pd.DataFrame:
    parts = []
    for classifier, importance in importances_by(view, "classifier"):
        top = importance.means.rank(ascending=False, method="first") <= TOP
        kept = 100 * top[top["none"]].mean()
        shifts = rank_shifts(importance, "none")
        parts.append(
            shifts.assign(classifier=classifier, percent_top_kept=shifts["balancer"].map(kept))
        )
    columns = ["percent_top_kept", "mean_shift", "spearman"]
    means = (
        pd.concat(parts)
        .groupby(["classifier", "balancer"], sort=False)[columns]
        .mean()
        .reset_index()
    )
    return titled(means, "How far each balancer moves the features' ranks", [SHIFTS])
