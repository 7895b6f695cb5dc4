"""Plots of the data set × method scores."""

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.report.canvas import COLOURS, Plot, canvas, colour_bar, legend
from skewbench.report.text import for_figure

MOST_BOXES, MOST_COLUMNS, MOST_BAR_GROUPS = 30, 40, 24


def best_first(comparison: Comparison, most: int) -> tuple[list[str], str]:
    """The best methods by mean, and a sentence if that is not all of them."""
    ranked = [comparison.methods[i] for i in np.argsort(-comparison.merit.mean(axis=0), kind="stable")]
    return ranked[:most], f" The best {most} of {len(ranked)} {comparison.factor}s are shown." if len(
        ranked
    ) > most else ""


def heat_map(comparison: Comparison) -> Plot:
    methods, cut = best_first(comparison, MOST_COLUMNS)
    scores = comparison.scores[methods]
    annotated = len(methods) <= 16
    width, height = max(2, len(methods) * (0.6 if annotated else 0.22)), 0.3 + 0.21 * len(scores)
    figure, axes = canvas(
        width,
        height,
        f"{comparison.subject} by data set and {comparison.factor}",
        comparison.labels.get("protocol"),
    )
    image = axes.imshow(
        scores,
        aspect="auto",
        cmap="viridis_r" if comparison.lower_is_better else "viridis",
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
            bright = (image.norm(value) > 0.55) != comparison.lower_is_better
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
    figure.caption = "Brighter is better, and the best mean is on the left." + cut
    return figure


def box_plot(comparison: Comparison) -> Plot:
    methods, cut = best_first(comparison, MOST_BOXES)
    units, over = (
        (comparison.scores, "data sets") if comparison.folds is None else (comparison.folds, "folds")
    )
    figure, axes = canvas(
        6, 0.6 + 0.3 * len(methods), f"{comparison.subject} over {over}", comparison.labels.get("protocol")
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


def grouped_bars(means: pd.DataFrame, title: str, protocol: str | None) -> Plot:
    """One group per row and one colour per column. The axis starts at zero, so lengths are honest."""
    shown = means.head(MOST_BAR_GROUPS)
    figure, axes = canvas(min(9, max(4.5, 0.2 * shown.size + 1)), 3.2, title, protocol)
    width = 0.8 / shown.shape[1]
    bars = [
        axes.bar(
            np.arange(len(shown)) - 0.4 + (i + 0.5) * width,
            shown.iloc[:, i],
            width,
            color=COLOURS[i % len(COLOURS)],
        )
        for i in range(shown.shape[1])
    ]
    axes.set_xticks(
        range(len(shown)), list(map(for_figure, shown.index)), rotation=30, ha="right", rotation_mode="anchor"
    )
    axes.grid(axis="y", color="#e5e5e5")
    legend(axes, bars, shown.columns)
    figure.caption = (
        f"The first {len(shown)} of {len(means)} groups are shown." if len(shown) < len(means) else ""
    )
    return figure
