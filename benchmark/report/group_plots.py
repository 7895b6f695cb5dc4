"""Plots of Scott-Knott groups, and of where a method gains."""

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.gains import TRAITS, gains_of
from skewbench.analysis.labels import capitalised
from skewbench.analysis.significance.scott_knott import groups_by_dataset, groups_of
from skewbench.report.canvas import COLOURS, Plot, canvas, panels
from skewbench.report.score_plots import MOST_BOXES, baseline_of, best_first
from skewbench.report.text import for_figure

MOST_ROWS = 6


def scott_knott_plot(comparison: Comparison) -> Plot | None:
    """Of the double test, where there are several data sets with folds."""
    if len(comparison.methods) < 2 or len(comparison.units) < 2:
        return None
    first = groups_by_dataset(comparison) if len(comparison.scores) > 1 else None
    values = comparison.units if first is None else first
    merit = comparison.unit_merit if first is None else -first.to_numpy(float)
    order = np.argsort(-merit.mean(axis=0), kind="stable")[:MOST_BOXES]
    groups, shown = groups_of(merit)[order], values.iloc[:, order]

    title = f"Scott-Knott ESD groups by {comparison.subject}"
    if first is not None:
        title = f"Double {title}"
    figure, axes = canvas(5, 0.7 + 0.27 * len(order), title, comparison.labels.get("protocol"))
    for group in np.unique(groups):
        rows, colour = np.flatnonzero(groups == group), COLOURS[(group - 1) % len(COLOURS)]
        members = shown.iloc[:, rows]
        axes.axhspan(
            rows[0] - 0.5, rows[-1] + 0.5, color="#f2f2f2" if group % 2 else "white", zorder=0
        )
        axes.errorbar(
            members.mean(),
            rows,
            xerr=members.std(),
            fmt="o",
            color=colour,
            markersize=5,
            gid=f"group {group}",
        )
        axes.text(
            1.01,
            rows.mean(),
            f"group {group}",
            transform=axes.get_yaxis_transform(),
            va="center",
            size=9,
        )
    axes.set_yticks(range(len(order)), list(map(for_figure, shown.columns)))
    across = (
        capitalised(comparison.metric_name)
        if first is None
        else "Group on each data set (1 is best)"
    )
    axes.set(ylim=(len(order) - 0.5, -0.5), xlabel=for_figure(across))
    over = "data sets" if comparison.folds is None else "folds"
    figure.caption = f"Means ± SD over the {over}. Within a group, differences are negligible."
    if len(order) < merit.shape[1]:
        figure.caption += f" The best {len(order)} of {len(comparison.methods)} are shown."
    return figure


def gain_plot(comparison: Comparison, traits: pd.DataFrame, baseline: str | None) -> Plot | None:
    if len(comparison.methods) < 2 or len(comparison.scores) < 2:
        return None
    baseline = baseline_of(comparison, baseline)
    gains = gains_of(comparison, baseline)
    best, cut = best_first(comparison, MOST_ROWS + 1)
    methods = [name for name in gains if name in best][:MOST_ROWS]
    title = f"Gain in {comparison.subject} over {baseline}"
    names = [name for method in methods for name in (method, "")]
    figure, grid = panels(names, 2, (3.2, 1.7), title, comparison.labels.get("protocol"))
    pairs = ((method, trait) for method in methods for trait in TRAITS)
    for axes, (method, trait) in zip(grid, pairs):
        axes.sharey(grid[0])
        axes.axhline(0, color="#999999", linewidth=0.8)
        axes.scatter(traits[trait].reindex(gains.index), gains[method], color=COLOURS[0], s=14)
        axes.set(xscale="log", xlabel=capitalised(TRAITS[trait]))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
    figure.caption = (
        f"Each dot is a data set. Above the line, the method is better than {baseline}.{cut}"
    )
    return figure
