"""Plots that need more of a store than its scores: spreads, importances, features and timings."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import margin, squared_error
from skewbench.report.canvas import COLOURS, Plot, canvas, colour_bar, legend, legend_below, panels
from skewbench.report.text import for_figure
from skewbench.scores import store_frames
from skewbench.scores.importances import importances
from skewbench.scores.recommendation import OVERALL
from skewbench.scores.view import View

SECONDS = ["balance_seconds", "select_seconds", "fit_seconds"]
MOST_FEATURES, MOST_RANKED, MOST_DATASETS = 40, 15, 8


def _cells(view: View, used: pd.DataFrame, columns: list[str]) -> Iterator[pd.DataFrame]:
    for piece in store_frames.pieces(view.store, columns, view.protocol):
        yield piece.merge(used[[*PIPELINE, "method"]], on=PIPELINE)


class Bars(NamedTuple):
    """Levels × methods."""

    means: pd.DataFrame
    margins: pd.DataFrame  # half the width of each mean's interval


def means_and_margins(
    view: View, comparison: Comparison, by: str, methods: list[str], alpha: float
) -> Bars:
    means, margins = {}, {}
    levels = view.comparisons(
        comparison.factor, by, [comparison.labels["metric"]], among=view.used(comparison)
    )
    for level in levels:
        variance = squared_error(level.units[methods].to_numpy(float), level.test_to_train)
        name = level.labels[by]
        means[name] = level.scores[methods].mean()
        margins[name] = pd.Series(margin(variance, len(level.units), alpha), methods)
    return Bars(pd.DataFrame(means).T, pd.DataFrame(margins).T)


def importance_plot(view: View) -> Plot | None:
    if not (found := importances(view)):
        return None
    names = [OVERALL] if OVERALL in found else list(found)[:MOST_DATASETS]
    rankings = [found[name].ranking().head(MOST_RANKED) for name in names]
    size = 5.5 if len(names) == 1 else 3.8, 0.7 + 0.22 * max(map(len, rankings))
    figure, grid = panels(names, min(len(names), 2), size, "Permutation importance", view.protocol)
    dots = {}
    for axes, name, ranking in zip(grid, names, rankings):
        features, rows = ranking["feature"], range(len(ranking))
        axes.barh(
            rows,
            ranking["importance"],
            xerr=ranking["sd"],
            color="#cfe3f1",
            error_kw={"elinewidth": 0.8},
        )
        for (balancer, means), colour in zip(found[name].means.loc[features].items(), COLOURS):
            dots[balancer] = axes.scatter(means, rows, color=colour, s=12, zorder=3)
        axes.set_yticks(rows, [for_figure(feature, 30) for feature in features])
        axes.set(ylim=(len(ranking) - 0.4, -0.6), xlabel="AUC lost by shuffling")
    legend_below(figure, dots)
    figure.caption = (
        f"Bars are means with the SD over {found[names[0]].spread_over}, and dots the means "
        f"by balancer. At most {MOST_RANKED} features are shown."
    )
    if OVERALL not in found and len(found) > len(names):
        figure.caption += f" These are the first {len(names)} of {len(found)} data sets."
    return figure


def kept_features(view: View) -> Plot | None:
    kept: Counter[tuple[str, str]] = Counter()
    offered: Counter[tuple[str, str]] = Counter()
    features = {
        row["dataset"]: row["features"] for row in view.store.small_table("datasets").to_pylist()
    }
    used = view.pipelines[view.pipelines["complete"]].assign(method="")
    for piece in _cells(view, used, ["features"]):
        groups = piece.dropna(subset="features").groupby(["dataset", "selector"], observed=True)
        for (dataset, selector), lists in groups["features"]:
            counts = lists.explode().value_counts()
            kept.update({(name, selector): count for name, count in counts.items()})
            names = {*features.get(dataset, ()), *counts.index}
            offered.update({(name, selector): len(lists) for name in names})
    if not offered:
        return None
    shares = pd.Series({key: kept[key] / count for key, count in offered.items()}).unstack()
    shown = shares.loc[
        shares.mean(axis=1).sort_values(ascending=False, kind="stable").index[:MOST_FEATURES]
    ]
    width, height = max(2, 0.4 * shown.shape[1]), 0.5 + 0.2 * len(shown)
    figure, axes = canvas(width, height, "Share of folds that kept each feature", view.protocol)
    image = axes.imshow(shown, aspect="auto", cmap="Blues", vmin=0, vmax=1, interpolation="none")
    axes.set_xticks(
        range(shown.shape[1]),
        list(map(for_figure, shown.columns)),
        rotation=45,
        ha="right",
        rotation_mode="anchor",
    )
    axes.set_yticks(range(len(shown)), list(map(for_figure, shown.index)), fontsize=8)
    colour_bar(figure, axes, image)
    cut = (
        f" The {len(shown)} most kept of {len(shares)} are shown."
        if len(shown) < len(shares)
        else ""
    )
    figure.caption = "Over the data sets that have the feature." + cut
    return figure


def cost_plot(view: View, comparison: Comparison) -> Plot:
    used = view.used(comparison)
    sums = [
        piece[SECONDS].sum(axis=1).groupby(piece["method"]).agg(["sum", "size"])
        for piece in _cells(view, used, SECONDS)
    ]
    totals = pd.concat(sums).groupby(level=0).sum()
    points = pd.DataFrame(
        {"cost": 1000 * totals["sum"] / totals["size"], "score": comparison.scores.mean()}
    ).sort_values("cost")
    merit = points["score"] * (-1 if comparison.lower_is_better else 1)
    front = points[merit >= merit.cummax()]
    figure, axes = canvas(5, 3.4, f"Time against {comparison.subject}", view.protocol)
    if len(front) < len(points):
        axes.scatter(points["cost"], points["score"], color="#bbbbbb", s=14)
    named = front.tail(len(COLOURS)) if len(points) > len(COLOURS) else points
    axes.plot(
        front["cost"],
        front["score"],
        color="#777777",
        linewidth=0.8,
        drawstyle="steps-post",
        zorder=1,
    )
    legend(
        axes,
        [
            axes.scatter(*point, color=colour, s=36)
            for point, colour in zip(named.to_numpy(), COLOURS)
        ],
        named.index,
    )
    if points["cost"].max() > 10 * points["cost"].min():
        axes.set_xscale("log")
    axes.set(xlabel="Milliseconds per cell", ylabel=for_figure(f"Mean {comparison.subject}"))
    figure.caption = (
        "Time to balance, select, fit and predict. The line joins the methods that no faster one "
        "beats."
    )
    return figure
