"""Plots of the data set × method scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.compare import differences
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.labels import capitalised
from skewbench.report.canvas import COLOURS, Plot, canvas, colour_bar, legend, panels
from skewbench.report.text import for_figure

MOST_BOXES, MOST_COLUMNS, MOST_BAR_GROUPS = 30, 40, 24
MOST_DIFFERENCES, MOST_PANELS = 12, 6
BETTER, WORSE, UNCLEAR = COLOURS[0], COLOURS[5], "#666666"


def best_first(comparison: Comparison, most: int) -> tuple[list[str], str]:
    """The best methods by mean, and a sentence if that is not all of them."""
    ranked = [
        comparison.methods[i] for i in np.argsort(-comparison.merit.mean(axis=0), kind="stable")
    ]
    if len(ranked) <= most:
        return ranked, ""
    return ranked[:most], f" The best {most} of {len(ranked)} {comparison.factor}s are shown."


def baseline_of(comparison: Comparison, wanted: str | None) -> str:
    """By default the method that does nothing, or else the first."""
    return next(
        str(name)
        for name in (wanted, "none", "majority", *comparison.methods)
        if name in comparison.methods
    )


def _panel_title(comparison: Comparison) -> str:
    title = capitalised(comparison.subject)
    return f"{title} (lower is better)" if comparison.lower_is_better else title


def differences_plot(
    comparisons: Sequence[Comparison], baseline: str | None, alpha: float
) -> Plot | None:
    """A panel for each metric."""
    first = comparisons[0]
    if len(first.methods) < 2 or not len(first.scores):
        return None
    baseline = baseline_of(first, baseline)
    best, cut = best_first(first, MOST_DIFFERENCES)
    methods = [name for name in first.methods if name in best and name != baseline]
    shown = [
        comparison
        for comparison in comparisons
        if baseline in comparison.methods and len(comparison.scores)
    ]
    shown = shown[:MOST_PANELS]
    titles = list(map(_panel_title, shown))
    columns, margin = min(len(shown), 2), 0.07 * min(max(map(len, methods)), 60)
    size = (4.6 + margin) / columns, 0.55 + 0.19 * len(methods)
    figure, grid = panels(
        titles, columns, size, f"Difference from {baseline}", first.labels.get("protocol")
    )
    for position, (axes, comparison) in enumerate(zip(grid, shown)):
        table = differences(comparison, baseline, alpha).reindex(methods)
        above, below = (WORSE, BETTER) if comparison.lower_is_better else (BETTER, WORSE)
        colours = np.select([table["ci_low"] > 0, table["ci_high"] < 0], [above, below], UNCLEAR)
        rows = np.arange(len(methods))
        axes.axvline(0, color="#999999", linewidth=0.8)
        axes.hlines(rows, table["ci_low"], table["ci_high"], colors=colours, linewidth=1.8)
        axes.scatter(table["difference"], rows, color=colours, s=22, zorder=3)
        axes.set_yticks(
            rows, [for_figure(name) if position % columns == 0 else "" for name in methods]
        )
        axes.set_ylim(len(methods) - 0.5, -0.5)
        axes.locator_params(axis="x", nbins=4)
    over = "data sets" if first.folds is None else "folds, corrected for their overlap"
    figure.caption = (
        f"Mean differences with {1 - alpha:.0%} intervals over the {over}, each on its own. "
        f"Blue is clearly better than {baseline}, and orange clearly worse.{cut}"
    )
    if len(first.units) < 2:
        figure.caption = f"Differences on the one test set, which gives no interval.{cut}"
    return figure


def heat_map(comparison: Comparison) -> Plot:
    methods, cut = best_first(comparison, MOST_COLUMNS)
    scores = comparison.scores[methods]
    # Data sets differ far more than methods do, and would take all the colours.
    centred = scores.sub(comparison.scores.mean(axis=1), axis=0)
    reach = max(float(centred.abs().to_numpy().max()), 1e-3)
    annotated = len(methods) <= 16
    width, height = max(2, len(methods) * (0.6 if annotated else 0.22)), 0.3 + 0.21 * len(scores)
    figure, axes = canvas(
        width,
        height,
        f"{comparison.subject} by data set and {comparison.factor}",
        comparison.labels.get("protocol"),
    )
    image = axes.imshow(
        centred,
        aspect="auto",
        cmap="RdBu_r" if comparison.lower_is_better else "RdBu",
        vmin=-reach,
        vmax=reach,
        interpolation="none",
    )
    axes.set_xticks(
        range(len(methods)),
        list(map(for_figure, methods)),
        rotation=45,
        ha="right",
        rotation_mode="anchor",
        fontsize=8,
    )
    axes.set_yticks(range(len(scores)), list(map(for_figure, scores.index)), fontsize=8)
    colour_bar(figure, axes, image)
    if annotated:
        for (row, column), value in np.ndenumerate(scores.to_numpy()):
            bright = abs(centred.iat[row, column]) < 0.6 * reach
            axes.text(
                column,
                row,
                f"{value:.2f}",
                ha="center",
                va="center",
                fontsize=7.5,
                color="black" if bright else "white",
                in_layout=False,
            )
    figure.caption = (
        "Blue is better than the data set's own mean, and red worse. The best mean is on the left."
        + cut
    )
    return figure


def box_plot(comparison: Comparison) -> Plot:
    methods, cut = best_first(comparison, MOST_BOXES)
    units, over = comparison.units, "data sets" if comparison.folds is None else "folds"
    figure, axes = canvas(
        6,
        0.6 + 0.3 * len(methods),
        f"{comparison.subject} over {over}",
        comparison.labels.get("protocol"),
    )
    axes.boxplot(
        [units[method] for method in methods[::-1]],
        orientation="horizontal",
        tick_labels=list(map(for_figure, methods[::-1])),
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#cfe3f1"},
        medianprops={"color": COLOURS[0], "linewidth": 2},
        flierprops={"markersize": 3},
    )
    axes.grid(axis="x", color="#e5e5e5")
    figure.caption = "Boxes span the middle half, and the line is the median." + cut
    return figure


def grouped_bars(
    means: pd.DataFrame, title: str, protocol: str | None, margins: pd.DataFrame | None = None
) -> Plot:
    """A group per row and a colour per column. The axis starts at zero, so lengths are honest."""
    shown = means.head(MOST_BAR_GROUPS)
    figure, axes = canvas(min(9, max(4.5, 0.2 * shown.size + 1)), 3.2, title, protocol)
    width = 0.8 / shown.shape[1]
    bars = [
        axes.bar(
            np.arange(len(shown)) - 0.4 + (i + 0.5) * width,
            shown.iloc[:, i],
            width,
            color=COLOURS[i % len(COLOURS)],
            yerr=None if margins is None else margins.iloc[: len(shown), i],
            error_kw={"elinewidth": 0.8, "ecolor": "#444444"},
        )
        for i in range(shown.shape[1])
    ]
    axes.set_xticks(
        range(len(shown)),
        list(map(for_figure, shown.index)),
        rotation=30,
        ha="right",
        rotation_mode="anchor",
    )
    axes.grid(axis="y", color="#e5e5e5")
    legend(axes, bars, shown.columns)
    figure.caption = (
        f"The first {len(shown)} of {len(means)} groups are shown."
        if len(shown) < len(means)
        else ""
    )
    return figure
