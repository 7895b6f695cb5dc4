"""Plots of what becomes of each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import LogLocator

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.confusion import Confusion, recalls
from skewbench.report.canvas import COLOURS, Plot, canvas, legend, panels
from skewbench.report.score_plots import best_first
from skewbench.report.text import for_figure

MOST_METHODS, MOST_DATASETS, MOST_WITH_NUMBERS = 3, 4, 8
MOST_JOINED = 20  # dots, of one method


def confusion_plot(comparison: Comparison, found: Sequence[Confusion]) -> Plot:
    """A row for each data set, those with more than two classes first."""
    methods, cut = best_first(comparison, MOST_METHODS)
    many_first = sorted(found, key=lambda matrix: len(matrix.classes) == 2)
    datasets = list(dict.fromkeys(matrix.dataset for matrix in many_first))
    by_names = {(matrix.dataset, matrix.method): matrix for matrix in found}
    shown = [
        by_names[dataset, method] for dataset in datasets[:MOST_DATASETS] for method in methods
    ]
    figure, grid = panels(
        [matrix.method for matrix in shown],
        len(methods),
        (2.9, 2.8),
        "Confusion matrices",
        comparison.labels.get("protocol"),
    )
    for axes, matrix in zip(grid, shown):
        _draw_matrix(axes, matrix)
    if len(datasets) > MOST_DATASETS:
        cut += f" These are {MOST_DATASETS} of {len(datasets)} data sets. --where picks others."
    figure.caption = (
        "Each row tells what became of a true class's rows, in percent. The diagonal is its "
        f"recall.{cut}"
    )
    return figure


def _draw_matrix(axes: Any, confusion: Confusion) -> None:
    shares, names = confusion.shares, [for_figure(name, 12) for name in confusion.classes]
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(labelsize=min(8, 90 / len(names)))
    axes.set(xlabel="Predicted", ylabel=for_figure(confusion.dataset, 28))
    for (row, column), share in np.ndenumerate(shares) if len(names) <= MOST_WITH_NUMBERS else ():
        if not np.isnan(share):
            colour = "white" if share > 0.6 else "black"
            axes.text(
                column, row, f"{100 * share:.0f}", ha="center", va="center", size=8, color=colour
            )


def class_recall_plot(comparison: Comparison, found: Sequence[Confusion]) -> Plot:
    methods, cut = best_first(comparison, len(COLOURS))
    table = recalls(found, "method").dropna()
    table["share"] = table["rows"] / table.groupby(["dataset", "method"])["rows"].transform("sum")
    has_one_dataset = table["dataset"].nunique() == 1
    figure, axes = canvas(5, 3.4, "Recall by class size", comparison.labels.get("protocol"))
    dots = []
    for method, colour in zip(methods, COLOURS):
        points = table[table["method"] == method].sort_values("share")
        dots.append(
            axes.scatter(
                points["share"],
                points["recall"],
                color=colour,
                s=16 if has_one_dataset else 7,
                alpha=0.7,
            )
        )
        if len(points) > MOST_JOINED:
            fifths = np.arange(len(points)) * 5 // len(points)
            points = points.groupby(fifths)[["share", "recall"]].mean()
        axes.plot(points["share"], points["recall"], color=colour, linewidth=1.2)
    axes.set(
        xscale="log",
        ylim=(-0.03, 1.03),
        xlabel="The class's share of its data set",
        ylabel="Recall",
    )
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.xaxis.set_major_locator(
        LogLocator(subs=(1, 2, 5) if table["share"].min() > 0.005 else (1,))
    )
    axes.minorticks_off()
    legend(axes, dots, methods)
    figure.caption = "Each dot is a class."
    if len(table) > MOST_JOINED * len(comparison.methods):
        figure.caption += " Lines join the means of each fifth."
    figure.caption += cut
    return figure
