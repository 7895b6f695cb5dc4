"""From a source of scores to a figure, or to a package for reviewers."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skewbench.analysis.refusals import given_in
from skewbench.api.scope import Metrics, Scope, check_levels, check_one_metric
from skewbench.api.score_sources import ScoreSource, StoreSource
from skewbench.matrix.metrics import Metric
from skewbench.report.outputs import check_output
from skewbench.scores.view import View
from skewbench.storage.results.store import Store

if TYPE_CHECKING:
    from skewbench.report.canvas import Plot


def figure(
    source: ScoreSource,
    kind: str,
    metric: Metric | None,
    baseline: str | None,
    alpha: float | None,
    scope: Scope,
) -> "Plot":
    from skewbench.analysis.significance.wording import ALPHA
    from skewbench.report import gallery

    chosen = given_in({"metric": metric or None, "baseline": baseline, "alpha": alpha, **scope})
    gallery.check_options(kind, chosen, has_store=source.has_cells)
    check_one_metric(metric, "figure")
    alpha = ALPHA if alpha is None else alpha
    check_levels(alpha)
    scope = source.scope_about(baseline, scope)
    usual_factor = "pipeline" if kind in gallery.PER_PIPELINE else None
    parts = source.parts(metric, scope, usual_factor, shows_costs=gallery.FIGURES[kind].shows_costs)
    subjects = {
        level: gallery.Subject(part.comparison, part.view, alpha, baseline)
        for level, part in parts.items()
    }
    if scope.get("by"):
        return gallery.draw_each(kind, subjects)
    return gallery.draw(kind, subjects[""])


def export(
    source: ScoreSource,
    out: Path,
    metric: Metrics,
    default: Sequence[str],
    include: Sequence[str | os.PathLike[str]],
) -> list[str]:
    """Write the package, and say what it lacks for a repetition."""
    from skewbench.report.package import write_package

    def view_of(copy: Store, protocol: str) -> View:
        scope: Scope = {"protocol": protocol, "cost_ratio": source.cost_ratio}
        return StoreSource(copy.location).view(metric, default, scope)

    check_output(out, "zip")
    return write_package(source.store, view_of, out, list(map(Path, include)))
