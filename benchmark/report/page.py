"""The HTML report: one file that needs no network and runs no script."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from skewbench.analysis.compare import compare
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.confusion import class_sizes, recalls
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.significance.wording import ALPHA, StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.summary import summary
from skewbench.analysis.tables import Findings, titled
from skewbench.report.canvas import Plot
from skewbench.report.gallery import PER_PIPELINE, Subject, drawn
from skewbench.report.layout import LEAK, spelled_out
from skewbench.report.methods_text import methods_paragraph
from skewbench.report.outputs import FIGURE_KINDS, Output, write_outputs
from skewbench.report.score_plots import baseline_of, differences_plot
from skewbench.report.typesetting import html_table
from skewbench.scores.answer import Advice
from skewbench.scores.importances import importance_findings
from skewbench.scores.status import status
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

MOST_ROWS, MOST_LEVELS, MOST_METHODS_FOR_PAIRS = 1000, 12, 20
ROWS_IN_SIGHT = 16
PER_FACTOR = ("critical-difference", "box", "bars", "heat-map")


@dataclass
class Section:
    title: str
    sentences: list[str] = field(default_factory=list)
    tables: list[pd.DataFrame] = field(default_factory=list)
    figures: dict[str, Plot] = field(default_factory=dict)
    details: list[pd.DataFrame] = field(default_factory=list)  # folded away at first
    more: list[str] = field(default_factory=list)  # sentences that are folded away
    notes: list[str] = field(default_factory=list)

    def draw(self, name: str, kind: str, subject: Subject) -> None:
        if figure := drawn(kind, subject):
            self.figures[name] = figure


def write_report(
    view: View,
    out: Path,
    factor: str | None = None,
    by: str | None = None,
    baseline: str | None = None,
    alpha: float = ALPHA,
    figures: Path | None = None,
    *,
    advice: Advice | None = None,
) -> Path:
    """A caller that needs the view's advice too passes its own, which saves a second bootstrap."""
    advice = advice or Advice(view, alpha)
    factors = [factor] if factor else _usual_factors(view, by)

    def overall(name: str) -> Subject:
        return Subject(view.comparisons(name, None, list(view.metrics)[:1])[0], view, alpha)

    subjects = {name: overall(name) for name in factors}
    compared = {name: _spelled(view.comparisons(name, by)) for name in factors}
    methods = {name: comparisons[0].methods for name, comparisons in compared.items()}
    known = [method for names in methods.values() for method in names]
    if baseline is not None and baseline not in known:
        raise InputError(unknown("baseline", baseline, known))
    by_factor = [_factor_section(compared[name], subjects[name], by, baseline) for name in factors]
    with_baseline = next((name for name in factors if baseline in methods[name]), factors[0])
    lead = _answer_section(advice, with_baseline, baseline)
    lead.notes = list(dict.fromkeys([*_caveats(by_factor), *lead.notes]))
    pipelines = subjects.get("pipeline") or overall("pipeline")
    sections = [
        lead,
        _choice_section(advice),
        *by_factor,
        *_further_sections(pipelines, subjects[factors[-1]]),
        *_closing([view], alpha),
    ]
    return _write(_study_name(view), sections, view.protocol == BALANCE_FIRST, out, figures)


def _usual_factors(view: View, by: str | None) -> list[str]:
    free = [factor for factor in view.varying if factor != by]
    return [*free, "pipeline"] if len(free) > 1 else [view.axes(None, by)[0]]


def _spelled(comparisons: list[Comparison]) -> list[Comparison]:
    return [comparison.spelled() for comparison in comparisons]


def _caveats(sections: list[Section]) -> list[str]:
    """Those under each section's summary. The protocol has a warning of its own."""
    notes = dict.fromkeys(note for section in sections for note in section.tables[0].attrs["notes"])
    return [note for note in notes if isinstance(note, Caveat) and note.concern != Concern.PROTOCOL]


def _answer_section(advice: Advice, factor: str, baseline: str | None) -> Section:
    said = advice.answer()
    section = Section("Answer", said.sentences, notes=said.notes)
    comparisons = _spelled(advice.asked.comparisons(factor))
    if figure := differences_plot(comparisons, baseline, advice.alpha):
        section.figures["differences"] = figure
    return section


def _choice_section(advice: Advice) -> Section:
    if advice.recommender is None:
        return Section("What to use")
    found = advice.recommender.findings()
    return Section("What to use", tables=[found["recommendation"]], details=[found["ties"]])


def _further_sections(pipelines: Subject, timed: Subject) -> list[Section]:
    probabilities, rest = Section("Thresholds and probabilities"), Section("Features and time")
    for kind in (*PER_PIPELINE, "roc", "precision-recall"):
        probabilities.draw(kind, kind, pipelines)
    for kind in ("importance", "features", "cost"):
        rest.draw(kind, kind, timed)
    if "importance" in rest.figures and pipelines.view:
        found = importance_findings(pipelines.view, None)
        rest.sentences, rest.details = found.sentences, list(found.tables.values())
    return [_classes_section(pipelines), probabilities, rest]


def _classes_section(subject: Subject) -> Section:
    section, view = Section("Classes"), subject.view
    if view and any(map(view.manifest.is_multiclass, view.pipelines["dataset"].unique())):
        for kind in ("confusion", "class-recall"):
            section.draw(kind, kind, subject)
        section.details = [titled(recalls(subject.confusions, "pipeline"), "Each class's recall")]
    return section


def write_study(title: str, findings: Findings, views: Sequence[View], out: Path) -> Path:
    """A report on an audit or a packaged study, with a section for each protocol."""
    tables = [table for name, table in findings.tables.items() if name != "failures"]
    sections = [
        Section("Findings", [*findings.sentences, *findings.notes], figures=findings.figures),
        Section("Tables", tables=tables),
    ]
    for view in views:
        section = Section(view.protocol.capitalize())
        comparisons = _spelled(view.comparisons("balancer"))
        section.tables.append(summary(comparisons))
        for kind in PER_FACTOR[:2]:
            section.draw(f"{view.protocol}-{kind}", kind, Subject(comparisons[0], view, 0.05))
        sections.append(section)
    return _write(title, sections + _closing(views, 0.05), False, out, None)


def _factor_section(
    comparisons: list[Comparison], overall: Subject, by: str | None, baseline: str | None
) -> Section:
    view, factor, alpha = overall.view, overall.comparison.factor, overall.alpha
    assert view
    primary = comparisons[:: len(view.metrics)]
    tested = stats(comparisons, None, StatsOptions(alpha))
    sentences = list(dict.fromkeys(tested.sentences[:: len(view.metrics)]))  # of the first metric
    section = Section(f"{factor.capitalize()}s", sentences, [summary(comparisons)])
    section.more = [said for said in dict.fromkeys(tested.sentences) if said not in sentences]
    methods = comparisons[0].methods
    if len(methods) > 1 and len(comparisons[0].scores):
        section.tables.append(
            compare(comparisons, baseline_of(comparisons[0], baseline), 1e-9, alpha)
        )
    section.details = list(tested.tables.values())
    for test in ("scott-knott", "wilcoxon", "bayes", "anova", "rm-anova"):
        few = len(methods) <= MOST_METHODS_FOR_PAIRS or test == "scott-knott"
        if few and test not in tested.tables:
            section.details += stats(primary, test, StatsOptions(alpha)).tables.values()
    for number, comparison in enumerate(primary[:MOST_LEVELS] if by and by != "dataset" else [], 1):
        section.draw(
            f"{factor}-{by}-{number}-critical-difference",
            "critical-difference",
            Subject(comparison, view, alpha),
        )
    # With one data set, a heat map would be one row, and the pipelines' bars one group.
    kinds = (
        PER_FACTOR
        if len(overall.comparison.scores) > 1
        else PER_FACTOR[: 2 if factor == "pipeline" else 3]
    )
    for kind in (*kinds, "series"):
        section.draw(f"{factor}-{kind}", kind, overall)
    return section


def _closing(views: Sequence[View], alpha: float) -> list[Section]:
    state = status(views[0].store)
    described = views[0].store.small_table("datasets").to_pandas()
    datasets = described.reindex(
        columns=["dataset", "rows", "positives", "features", "target", "positive"]
    )
    datasets = datasets.astype({"positives": "Int64"}).assign(
        features=datasets["features"].map(len)
    )
    datasets.insert(2, "classes", [len(class_sizes(row)) for row in described.to_dict("records")])
    return [
        Section(
            "Failures",
            state.sentences,
            [table for name, table in state.tables.items() if name != "cells"],
        ),
        Section(
            "Methods",
            [methods_paragraph(view, alpha) for view in views],
            details=[titled(datasets, "Data sets")],
        ),
    ]


def _study_name(view: View) -> str:
    return f"Results of {view.store.location.rstrip('/').rpartition('/')[2]}"


def _table(table: pd.DataFrame) -> Markup:
    layout = spelled_out(table.head(MOST_ROWS))
    if len(table) > MOST_ROWS:
        shown = f"Only the first {MOST_ROWS:,} of {len(table):,} entries are shown."
        layout.notes.insert(0, f"{shown} The commands print them all.")
    if len(layout.rows) > ROWS_IN_SIGHT:
        layout.notes.insert(0, f"Scroll the table for all {len(layout.rows):,} rows.")
    return Markup(html_table(layout))


def _image(figure: Plot) -> dict[str, Any]:
    # As an image, an SVG can neither run a script nor clash with another's ids.
    svg = figure.encoded("svg", live_text=True)
    points = re.search(rb'width="([\d.]+)pt"', svg)
    return {
        "data": base64.b64encode(svg).decode(),
        "width": round(float(points[1]) * 4 / 3) if points else 600,
    }


def _write(
    title: str, sections: list[Section], leaky: bool, out: Path, folder: Path | None
) -> Path:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, trim_blocks=True
    )
    sections = [part for part in sections if part.sentences or part.tables or part.figures]
    page = templates.get_template("page.html").render(
        title=title, sections=sections, warning=LEAK if leaky else "", table=_table, image=_image
    )
    figures = [
        Output(folder / f"{name}.{kind}", kind, figure.encoded(kind))
        for section in sections
        for name, figure in section.figures.items()
        for kind in FIGURE_KINDS
        if folder
    ]
    write_outputs([Output(out, "html", page.encode()), *figures])
    return out
