"""Each method's score as the training rows get more imbalanced, or noisier."""

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.labels import capitalised
from skewbench.report.canvas import COLOURS, Plot, legend_below, panels
from skewbench.report.score_plots import best_first
from skewbench.report.text import for_figure
from skewbench.scores.view import View
from skewbench.storage.results.manifest import Name

ACROSS = {
    "imbalance": "Imbalance of the training rows",
    "label_noise": "Share of training labels flipped",
}


def series_plot(view: View, comparison: Comparison) -> Plot | None:
    if not any(key in meaning for meaning in view.manifest.meanings.values() for key in ACROSS):
        return None
    apart = view.comparisons(
        comparison.factor, metrics=[comparison.labels["metric"]], variants_apart=True
    )[0]
    lines = {key: means for key in ACROSS if len(means := _along(view, apart.scores, key)) > 1}
    if not lines:
        return None
    methods, cut = best_first(comparison, len(COLOURS))
    title = f"{capitalised(comparison.subject)} along the series"
    figure, grid = panels([""] * len(lines), len(lines), (4, 3), title, view.protocol)
    drawn = {}
    for axes, (key, means) in zip(grid, lines.items()):
        for method, colour in zip(methods, COLOURS):
            (drawn[method],) = axes.plot(
                means.index, means[method], color=colour, marker="o", markersize=4
            )
        axes.set(xscale="log" if key == "imbalance" else "linear", xlabel=ACROSS[key])
        axes.set_ylabel(for_figure(capitalised(comparison.metric_name)))
        axes.set_xticks(means.index, [f"{level:g}" for level in means.index])
        axes.minorticks_off()
    legend_below(figure, drawn)
    figure.caption = (
        f"Means over the data sets that have every point. The test rows never change.{cut}"
    )
    return figure


def _along(view: View, scores: pd.DataFrame, key: str) -> pd.DataFrame:
    """Levels × methods. A data set that lacks a level would put a step in every line, so it
    stays out.
    """
    levels = [view.manifest.meanings[Name("dataset", name)].get(key) for name in scores.index]
    originals = list(map(view.manifest.original, scores.index))
    means = scores.groupby([pd.Series(keys, scores.index) for keys in (levels, originals)]).mean()
    counts = means.groupby(level=1)[means.columns[0]].transform("size")
    return means[counts == means.index.get_level_values(0).nunique()].groupby(level=0).mean()
