"""The figures by name."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.confusion import Confusion
from skewbench.analysis.curves import CALIBRATION, NET_BENEFIT
from skewbench.analysis.gains import traits_of
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.refusals import refuse_idle
from skewbench.report import class_plots, curve_plots, group_plots, score_plots, store_plots
from skewbench.report.canvas import COLOURS, Plot, stacked
from skewbench.report.critical_difference import critical_difference
from skewbench.report.series_plot import series_plot
from skewbench.scores.confusions import confusions
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown

MOST_PARTS = 12
# Where a figure shows no score, the metric still decides its methods and their order.
RANKING = ("factor", "metric", "cost_ratio")
SCORING = (*RANKING, "aggregate")  # for those that show the scores into which folds are aggregated
# A mean over classifiers would hide what these show.
PER_PIPELINE = (CALIBRATION, NET_BENEFIT, "threshold")


@dataclass
class Subject:
    comparison: Comparison
    view: View | None  # None for a table of scores
    alpha: float
    baseline: str | None = None

    def __post_init__(self) -> None:
        self.comparison = self.comparison.spelled()

    @cached_property
    def curves(self) -> curve_plots.Curves:
        assert self.view
        return curve_plots.read_curves(self.view, self.comparison)

    @cached_property
    def confusions(self) -> list[Confusion]:
        assert self.view
        return list(confusions(self.view, self.comparison))


def _bars(subject: Subject) -> Plot:
    """The best methods at each level of another factor or, where none varies, on each data set."""
    comparison, view = subject.comparison, subject.view
    methods, cut = score_plots.best_first(comparison, len(COLOURS))
    by = (view.others(view.axes(comparison.factor)[1]) or ["dataset"])[-1] if view else "dataset"
    title = f"{comparison.subject} by {by.replace('dataset', 'data set')}"
    protocol = comparison.labels.get("protocol")
    if view is None:
        figure = score_plots.grouped_bars(comparison.scores[methods], title, protocol)
    else:
        bars = store_plots.means_and_margins(view, comparison, by, methods, subject.alpha)
        figure = score_plots.grouped_bars(bars.means, title, protocol, bars.margins)
        if bars.margins.count().any():
            figure.caption += f" Error bars are {1 - subject.alpha:.0%} intervals."
    figure.caption = (figure.caption + cut).strip()
    return figure


def _differences(subject: Subject) -> Plot | None:
    return score_plots.differences_plot([subject.comparison], subject.baseline, subject.alpha)


def _critical_difference(subject: Subject) -> Plot | None:
    return critical_difference(subject.comparison.distinct(), subject.alpha)


def _scott_knott(subject: Subject) -> Plot | None:
    return group_plots.scott_knott_plot(subject.comparison.distinct())


def _gain(subject: Subject) -> Plot | None:
    if subject.view is None:
        return None
    traits = traits_of(subject.view.store.small_table("datasets").to_pandas())
    return group_plots.gain_plot(subject.comparison, traits, subject.baseline)


def _curve(kind: str) -> Callable[[Subject], Plot | None]:
    return lambda subject: curve_plots.curve_plot(subject.curves, kind) if subject.view else None


def _threshold(subject: Subject) -> Plot | None:
    return curve_plots.threshold_plot(subject.curves) if subject.view else None


def _of_classes(plot: Callable[..., Plot]) -> Callable[[Subject], Plot | None]:
    return lambda subject: plot(subject.comparison, subject.confusions) if subject.view else None


def _of_cells(plot: Callable[[View, Comparison], Plot | None]) -> Callable[[Subject], Plot | None]:
    return lambda subject: plot(subject.view, subject.comparison) if subject.view else None


def _of_features(plot: Callable[[View], Plot | None]) -> Callable[[Subject], Plot | None]:
    return lambda subject: plot(subject.view) if subject.view else None


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Subject], Plot | None]
    keys: tuple[str, ...] = SCORING  # the options that it takes, beside those that choose the cells
    store_keys: tuple[str, ...] = ()  # and those that it takes only on a store
    shows_costs: bool = False  # whatever the metric


FIGURES = {
    "differences": Kind(_differences, (*SCORING, "baseline", "alpha")),
    "critical-difference": Kind(_critical_difference, (*SCORING, "alpha")),
    "scott-knott": Kind(_scott_knott, RANKING),
    "gain": Kind(_gain, (*SCORING, "baseline")),
    "box": Kind(lambda subject: score_plots.box_plot(subject.comparison)),
    "bars": Kind(_bars, store_keys=("alpha",)),
    "heat-map": Kind(lambda subject: score_plots.heat_map(subject.comparison)),
    **{kind: Kind(_curve(kind), RANKING) for kind in curve_plots.CURVES},
    "threshold": Kind(_threshold, RANKING, shows_costs=True),
    "confusion": Kind(_of_classes(class_plots.confusion_plot), RANKING),
    "class-recall": Kind(_of_classes(class_plots.class_recall_plot), RANKING),
    "series": Kind(_of_cells(series_plot)),
    "importance": Kind(_of_features(store_plots.importance_plot), ()),
    "features": Kind(_of_features(store_plots.kept_features), ()),
    "cost": Kind(_of_cells(store_plots.cost_plot)),
}


def check_options(kind: str, chosen: Iterable[str], *, has_store: bool) -> None:
    if kind not in FIGURES:
        raise InputError(unknown("figure", kind, FIGURES))
    keys = {name: row.keys + (row.store_keys if has_store else ()) for name, row in FIGURES.items()}
    declared = {key for row in FIGURES.values() for key in row.keys + row.store_keys}
    refuse_idle([key for key in chosen if key in declared], kind, keys)


def drawn(kind: str, subject: Subject) -> Plot | None:
    if subject.baseline is not None:
        subject.comparison.position(subject.baseline)
    figure = FIGURES[kind].draw(subject) if len(subject.comparison.scores) else None
    for note in subject.comparison.notes:
        if figure and isinstance(note, Caveat) and note.concern == Concern.SAW_TESTED:
            figure.caption += f" {note}"
    return figure


def draw_each(kind: str, subjects: Mapping[str, Subject]) -> Plot:
    """One below the other, each under its name."""
    shown = list(subjects.items())[:MOST_PARTS]
    figure = stacked({name: partial(draw, kind, subject) for name, subject in shown})
    if len(subjects) > MOST_PARTS:
        figure.caption += (
            f" These are the first {MOST_PARTS} of {len(subjects)}. --where picks others."
        )
    return figure


def draw(kind: str, subject: Subject) -> Plot:
    if (figure := drawn(kind, subject)) is None:
        needs = {
            "differences": "two methods with a score",
            "critical-difference": "two data sets and two methods that differ",
            "scott-knott": "two methods, with several data sets or folds",
            "gain": "a store with two data sets and two methods",
            "series": "a store from a run with several values of --imbalance or --label-noise",
            **dict.fromkeys(
                [NET_BENEFIT, "threshold"], "a store with probabilities for two classes"
            ),
            "features": "a store with a selector",
            "importance": "a store from a run with --importance",
        }
        need = needs.get(kind, "a store with finished cells that give it")
        raise InputError(f"The {kind} figure needs {need}.")
    return figure
