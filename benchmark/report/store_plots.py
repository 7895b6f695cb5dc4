"""Plots that need more of a store than its scores: predictions, kept features and timings."""

from collections import Counter
from collections.abc import Iterator

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.curves import MethodRows, curves
from skewbench.analysis.rescoring import by_repeat
from skewbench.report.canvas import COLOURS, Plot, canvas, colour_bar, legend
from skewbench.report.score_plots import best_first
from skewbench.report.text import for_figure
from skewbench.scores import store_frames
from skewbench.scores.predictions import tested
from skewbench.scores.view import View

CURVES = {
    "roc": ("ROC curves", "false-alarm rate", "recall"),
    "precision-recall": ("Precision-recall curves", "recall", "precision"),
    "calibration": ("Calibration", "predicted probability", "observed share of positives"),
}
SECONDS = ["balance_seconds", "select_seconds", "fit_seconds"]
MOST_FEATURES = 40


def _cells(view: View, used: pd.DataFrame, columns: list[str]) -> Iterator[pd.DataFrame]:
    for piece in store_frames.pieces(view.store, columns, view.protocol):
        yield piece.merge(used[[*PIPELINE, "method"]], on=PIPELINE)


def curve_points(view: View, comparison: Comparison) -> pd.DataFrame:
    used = view.used(comparison)
    used = used[used["method"].isin(best_first(comparison, len(COLOURS))[0])]

    def first_repeats() -> Iterator[MethodRows]:
        for dataset in comparison.scores.index:
            if (cells := view.cells_of(dataset)) is not None:
                cells = cells[cells["repeat"] == 0].merge(used[[*PIPELINE, "method"]], on=PIPELINE)
                for (first, *_), rows in by_repeat(cells, tested(view.store, view.protocol, cells)):
                    yield MethodRows(cells["method"][first], rows, cells["probabilities"][first])

    return curves(first_repeats())


def curve_plot(points: pd.DataFrame, kind: str, comparison: Comparison) -> Plot | None:
    methods, cut = best_first(comparison, len(COLOURS))
    points = points[points["curve"] == kind]
    if not len(points):
        return None
    title, across, up = CURVES[kind]
    figure, axes = canvas(4.2, 4, title, comparison.labels["protocol"])
    if kind != "precision-recall":
        axes.plot([0, 1], [0, 1], color="#bbbbbb", linestyle=":")
    lines = {
        method: axes.plot(
            own["x"], own["y"], color=colour, marker="o" if kind == "calibration" else None, markersize=3
        )[0]
        for method, colour in zip(methods, COLOURS)
        if len(own := points[points["method"] == method])
    }
    axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel=across, ylabel=up)
    legend(axes, lines.values(), lines)
    figure.caption = (
        "From the first repeat's predictions, pooled over folds and averaged over data sets and pipelines."
        + cut
    )
    return figure


def kept_features(view: View) -> Plot | None:
    kept: Counter[tuple[str, str]] = Counter()
    offered: Counter[tuple[str, str]] = Counter()
    features = {row["dataset"]: row["features"] for row in view.store.small_table("datasets").to_pylist()}
    used = view.pipelines[view.pipelines["complete"]].assign(method="")
    for piece in _cells(view, used, ["features"]):
        for (dataset, selector), lists in piece.dropna(subset="features").groupby(
            ["dataset", "selector"], observed=True
        )["features"]:
            counts = lists.explode().value_counts()
            kept.update({(name, selector): count for name, count in counts.items()})
            offered.update(
                {(name, selector): len(lists) for name in {*features.get(dataset, ()), *counts.index}}
            )
    if not offered:
        return None
    shares = pd.Series({key: kept[key] / count for key, count in offered.items()}).unstack()
    shown = shares.loc[shares.mean(axis=1).sort_values(ascending=False, kind="stable").index[:MOST_FEATURES]]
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
    cut = f" The {len(shown)} most kept of {len(shares)} are shown." if len(shown) < len(shares) else ""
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
    figure, axes = canvas(5, 3.4, f"Cost against {comparison.subject}", view.protocol)
    if len(front) < len(points):
        axes.scatter(points["cost"], points["score"], color="#bbbbbb", s=14)
    named = front.tail(len(COLOURS)) if len(points) > len(COLOURS) else points
    axes.plot(front["cost"], front["score"], color="#777777", linewidth=0.8, drawstyle="steps-post", zorder=1)
    legend(
        axes,
        [axes.scatter(*point, color=colour, s=36) for point, colour in zip(named.to_numpy(), COLOURS)],
        named.index,
    )
    if points["cost"].max() > 10 * points["cost"].min():
        axes.set_xscale("log")
    axes.set(xlabel="milliseconds per cell", ylabel=for_figure(f"mean {comparison.subject}"))
    figure.caption = (
        "Time to balance, select, fit and predict. The line joins the methods that no faster one beats."
    )
    return figure
