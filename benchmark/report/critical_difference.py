"""Demšar's critical-difference diagram."""

import numpy as np

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.friedman import cliques
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.report.canvas import COLOURS, Plot, canvas
from skewbench.report.text import for_figure

MOST_METHODS = 30


def critical_difference(comparison: Comparison, alpha: float) -> Plot | None:
    tables = stats([comparison], "friedman", StatsOptions(alpha)).tables
    if not tables:
        return None
    ranks = tables["ranks"].set_index(comparison.factor)["mean_rank"].head(MOST_METHODS)
    test, k = tables["friedman"].iloc[0], len(comparison.methods)
    bars = cliques(ranks, tables["nemenyi"])
    low, high = (1, k) if k <= MOST_METHODS else (np.floor(ranks.min()), np.ceil(ranks.max()) + 1)
    half, top = (len(ranks) + 1) // 2, 0.6 + 0.4 * len(bars)
    title = (
        f"Mean rank by {comparison.subject} (1 is best); critical difference "
        f"{test['critical_difference']:.2f} at α = {alpha:g}"
    )
    figure, axes = canvas(6, 0.3 + 0.27 * (top + half), title, comparison.labels.get("protocol"))
    reach = 0.03 * (high - low)
    axes.set(xlim=(low, high), ylim=(top + half - 0.4, 0), yticks=[])
    axes.spines[:].set_visible(False)
    axes.spines["top"].set_visible(True)
    axes.xaxis.tick_top()
    axes.xaxis.get_major_locator().set_params(integer=True)
    for position, (name, rank) in enumerate(ranks.items()):
        left = position < half
        level = top + (position if left else len(ranks) - 1 - position)
        edge = low - reach if left else high + reach
        axes.plot(
            [rank, rank, edge], [0, level, level], color="#555555", linewidth=0.8, clip_on=False
        )
        axes.text(
            edge,
            level,
            f" {for_figure(name)} ({rank:.2f}) ",
            ha="right" if left else "left",
            va="center",
            fontsize=9,
        )
    for level, names in enumerate(bars):
        axes.plot(
            ranks[names],
            [0.45 + 0.4 * level] * len(names),
            color=COLOURS[0],
            linewidth=3.5,
            marker="o",
            markersize=4,
            clip_on=False,
            gid="bar",
        )
    if test["significant"]:
        figure.caption = "A bar joins methods that Nemenyi's test does not tell apart."
    else:
        figure.caption = "Friedman's test finds no difference, so one bar joins all methods."
    if k > MOST_METHODS:
        figure.caption += f" The best {MOST_METHODS} of {k} are shown; ranks and tests use all."
    return figure
