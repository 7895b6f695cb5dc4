"""Plots of the stored predictions."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import levels
from skewbench.analysis.curves import (
    CALIBRATION,
    FLAG_ALL,
    NET_BENEFIT,
    PRECISION_RECALL,
    ROC,
    MethodRows,
    curves,
)
from skewbench.analysis.labels import capitalised, metric_label
from skewbench.analysis.rescoring import by_repeat
from skewbench.matrix.metrics import named_metrics
from skewbench.report.canvas import COLOURS, Plot, legend_below, panels
from skewbench.report.score_plots import best_first
from skewbench.scores.predictions import tested
from skewbench.scores.view import View
from skewbench.tasks.metrics.two_classes import EXPECTED_COST

MOST_PANELS, FEWEST_IN_BIN = 6, 5
CURVES = {
    ROC: ("ROC curves", "False-alarm rate", "Recall"),
    PRECISION_RECALL: ("Precision-recall curves", "Recall", "Precision"),
    CALIBRATION: ("Calibration", "Predicted probability", "Share of positives"),
    NET_BENEFIT: ("Decision curves", "Threshold", "Net benefit"),
}
READINGS = {
    CALIBRATION: "Under the dotted line, the probabilities are too high. "
    f"Bins of fewer than {FEWEST_IN_BIN} rows are left out. ",
    NET_BENEFIT: "Finds per row, less the false alarms weighted by the threshold's odds. "
    "A model is of use where it lies above both 0 and the dotted line, which flags every row. ",
}
SOURCE = "From the first repeat's predictions, pooled over folds and averaged over the data sets."
MANY_CLASSES = " Of more than two classes, each is set against the rest, and none has a threshold."
OVER_THRESHOLD = ("gmean", "mcc", "f1", "recall", "precision")
GUIDE = {"color": "#999999", "linestyle": ":"}


@dataclass(frozen=True)
class Curves:
    points: pd.DataFrame
    slots: pd.DataFrame  # the `panel` and `line` of each method that is drawn, the best first
    metrics: list[str]  # that have a curve over the threshold
    caption: str
    protocol: str

    def of(self, curve: str, method: str) -> pd.DataFrame:
        return self.points[(self.points["curve"] == curve) & (self.points["method"] == method)]

    def having(self, curve: str) -> pd.DataFrame:
        return self.slots[
            self.slots.index.isin(self.points["method"][self.points["curve"] == curve])
        ]


def read_curves(view: View, comparison: Comparison) -> Curves:
    comparison, used = comparison.distinct(), view.used(comparison)
    slots = _slots(view, comparison, used)
    used = used.loc[used["method"].isin(slots.index), [*PIPELINE, "method"]]

    def first_repeats() -> Iterator[MethodRows]:
        for dataset in used["dataset"].unique():
            if (cells := view.cells.of(dataset)) is not None:
                cells = cells[cells["repeat"] == 0].merge(used, on=PIPELINE)
                for (first, *_), rows, _ in by_repeat(
                    cells, tested(view.store, view.protocol, cells)
                ):
                    yield MethodRows(cells["method"][first], rows, cells["probabilities"][first])

    asked = [name for name, metric in view.metrics.items() if metric.is_counted]
    if view.cost_ratio:
        asked.append(EXPECTED_COST)
    names = list(dict.fromkeys([*asked, *OVER_THRESHOLD]))[:MOST_PANELS]
    caption = SOURCE
    if any(map(view.manifest.is_multiclass, used["dataset"].unique())):
        caption += MANY_CLASSES
    if len(slots) < len(comparison.methods):
        caption += (
            f" The best {len(slots)} of {len(comparison.methods)} {comparison.factor}s are shown."
        )
    return Curves(
        curves(first_repeats(), named_metrics(names, view.cost_ratio), FEWEST_IN_BIN),
        slots,
        names,
        caption,
        view.protocol,
    )


def _slots(view: View, comparison: Comparison, used: pd.DataFrame) -> pd.DataFrame:
    """A line for each level of the first factor, in a panel for each combination of the others."""
    ranked = (
        used.drop_duplicates("method").set_index("method").loc[best_first(comparison, len(used))[0]]
    )
    line, *rest = view.axes(comparison.factor)[1]
    rests = levels(ranked, rest)
    slots = pd.DataFrame({"panel": rests.names[rests.of_rows], "line": ranked[line]})
    best = slots["panel"].unique()[:MOST_PANELS], slots["line"].unique()[: len(COLOURS)]
    return slots[slots["panel"].isin(best[0]) & slots["line"].isin(best[1])]


def curve_plot(found: Curves, kind: str) -> Plot | None:
    if not len(slots := found.having(kind)):
        return None
    title, across, up = CURVES[kind]
    names = list(slots["panel"].unique())
    figure, grid = panels(
        names,
        min(len(names), 3),
        (2.15, 2.3) if len(names) > 1 else (4, 3.6),
        title,
        found.protocol,
    )
    colours = dict(zip(found.slots["line"].drop_duplicates().sort_values(), COLOURS))
    lines = {}
    for method, panel, line in slots.sort_values("line").itertuples():
        points, marker = found.of(kind, method), "o" if kind == CALIBRATION else None
        axes = grid[names.index(panel)]
        (lines[line],) = axes.plot(
            points["x"], points["y"], color=colours[line], marker=marker, markersize=3
        )
    for axes in grid:
        axes.set(xlim=(0, 1), ylim=(0, 1.02), xlabel=across, ylabel=up)
        if kind == NET_BENEFIT:
            _frame_benefits(axes, found, slots.index[0])
        elif kind != PRECISION_RECALL:
            axes.plot([0, 1], [0, 1], **GUIDE)
    legend_below(figure, lines)
    figure.caption = READINGS.get(kind, "") + found.caption
    return figure


def _frame_benefits(axes: Any, found: Curves, method: str) -> None:
    """As far as some model is of use."""
    everyone = found.of(FLAG_ALL, method)
    models = found.points[found.points["curve"] == NET_BENEFIT]
    most = max(models["y"].max(), everyone["y"].max(), 1e-3)
    reach = models["x"][models["y"] > 0.05 * most].max()
    axes.plot(everyone["x"], everyone["y"], **GUIDE)
    axes.axhline(0, color="#999999", linewidth=0.8)
    axes.set(xlim=(0, min(1, 1.5 * reach)), ylim=(-0.3 * most, 1.1 * most))


def threshold_plot(found: Curves) -> Plot | None:
    if not len(methods := found.having(NET_BENEFIT).index):
        return None
    labels = [capitalised(metric_label(name)) for name in found.metrics]
    figure, grid = panels(labels, 3, (2.15, 2), "Each metric against the threshold", found.protocol)
    lines = {}
    for axes, metric in zip(grid, found.metrics):
        for method, colour in zip(methods, COLOURS):
            points = found.of(metric, method)
            (lines[method],) = axes.plot(points["x"], points["y"], color=colour, linewidth=1.2)
        axes.set(xlim=(0, 1), xlabel="Threshold")
    legend_below(figure, lines)
    cut = f" Of those, the best {len(COLOURS)} are drawn." if len(methods) > len(COLOURS) else ""
    figure.caption = f"A peak that is read off this figure is optimistic. {found.caption}{cut}"
    return figure
