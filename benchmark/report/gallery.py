"""The figures by name."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.report import score_plots, store_plots
from skewbench.report.canvas import COLOURS, Plot
from skewbench.report.critical_difference import critical_difference
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown


@dataclass
class Subject:
    comparison: Comparison
    view: View | None  # None for a table of scores
    alpha: float

    @cached_property
    def curves(self) -> pd.DataFrame:
        assert self.view
        return store_plots.curve_points(self.view, self.comparison)


def _bars(subject: Subject) -> Plot:
    """The best methods at each level of another factor or, where none varies, on each data set."""
    comparison, view = subject.comparison, subject.view
    methods, cut = score_plots.best_first(comparison, len(COLOURS))
    means, by = comparison.scores, "data set"
    if view and (others := view.others(view.axes(comparison.factor)[1])):
        by = others[-1]
        groups = view.used(comparison).groupby([by, "method"], observed=True)
        means = groups[comparison.labels["metric"]].mean().unstack()
    figure = score_plots.grouped_bars(
        means[methods], f"Mean {comparison.subject} by {by}", comparison.labels.get("protocol")
    )
    figure.caption += cut
    return figure


def _curve(kind: str) -> Callable[[Subject], Plot | None]:
    return lambda one: store_plots.curve_plot(one.curves, kind, one.comparison) if one.view else None


FIGURES: dict[str, Callable[[Subject], Plot | None]] = {
    "critical-difference": lambda one: critical_difference(one.comparison, one.alpha),
    "box": lambda one: score_plots.box_plot(one.comparison),
    "bars": _bars,
    "heat-map": lambda one: score_plots.heat_map(one.comparison),
    **{kind: _curve(kind) for kind in store_plots.CURVES},
    "features": lambda one: store_plots.kept_features(one.view) if one.view else None,
    "cost": lambda one: store_plots.cost_plot(one.view, one.comparison) if one.view else None,
}


def drawn(kind: str, subject: Subject) -> Plot | None:
    return FIGURES[kind](subject) if len(subject.comparison.scores) else None


def draw(kind: str, subject: Subject) -> Plot:
    if kind not in FIGURES:
        raise InputError(unknown("figure", kind, FIGURES))
    if (figure := drawn(kind, subject)) is None:
        needs = {
            "critical-difference": "two data sets and two methods that differ",
            "features": "a store with a selector",
        }
        raise InputError(
            f"The {kind} figure needs {needs.get(kind, 'a store with finished cells that give it')}."
        )
    return figure
