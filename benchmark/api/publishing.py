"""The part of `Results` that makes figures and files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from skewbench.analysis.refusals import given_in
from skewbench.analysis.tables import Findings
from skewbench.api.opened import Opened
from skewbench.api.scope import (
    Metrics,
    Scope,
    check_cost_ratio,
    check_levels,
    check_one_metric,
    takes_scope,
)
from skewbench.matrix.metrics import Metric
from skewbench.report.formats import Shown
from skewbench.report.outputs import check_output
from skewbench.scores.view import View
from skewbench.storage.results.store import Store

if TYPE_CHECKING:
    from skewbench.report.canvas import Plot


class Publishes(Opened):
    @takes_scope
    def figure(
        self,
        kind: str,
        metric: Metric | None = None,
        *,
        baseline: str | None = None,
        alpha: float | None = None,
        **scope: Unpack[Scope],
    ) -> "Plot":
        """One of the report's figures, as a matplotlib figure. With `by`, it has a part for each level.

        Parameters
        ----------
        kind : str
            Such as "differences", "critical-difference", "heat-map", "calibration" or "importance".
        metric : str or callable, optional
            A built-in name, an import path or a function. By default AUC.
        baseline : str, optional
            For "differences" and "gain". By default "none", or the first method.
        alpha : float, optional
            For "differences", "critical-difference" and "bars". By default 0.05.
        """
        from skewbench.analysis.significance.wording import ALPHA
        from skewbench.report import gallery
        from skewbench.report.gallery import PER_PIPELINE, Subject, draw, draw_each

        given = given_in({"metric": metric or None, "baseline": baseline, "alpha": alpha, **scope})
        gallery.check_options(kind, given, has_store=self._store is not None)
        check_one_metric(metric, "figure")
        alpha = ALPHA if alpha is None else alpha
        check_levels(alpha)
        by, scope = scope.get("by"), self._about(baseline, scope)
        if self._store is None:
            comparisons = self._comparisons(metric, (), scope)
            subjects = {
                one.labels.get("dataset", ""): Subject(one, None, alpha, baseline)
                for one in comparisons
            }
        else:
            view = self.view(metric, ("auc",), scope)
            if not gallery.FIGURES[kind].shows_costs:
                check_cost_ratio(scope, view.metrics)
            factor = view.axes(
                scope.get("factor") or ("pipeline" if kind in PER_PIPELINE else None), by
            )[0]
            parts = (
                {name: view.only(by, [name]) for name in view.pipelines[by].unique()}
                if by
                else {"": view}
            )
            subjects = {
                name: Subject(part.comparisons(factor)[0], part, alpha, baseline)
                for name, part in parts.items()
            }
        return draw_each(kind, subjects) if by else draw(kind, subjects[""])

    @takes_scope
    def report(
        self,
        out: str | os.PathLike[str] = "report.html",
        metric: Metrics = None,
        *,
        baseline: str | None = None,
        alpha: float = 0.05,
        figures: str | os.PathLike[str] | None = None,
        **scope: Unpack[Scope],
    ) -> Path:
        """Write one self-contained HTML file, and give its path.

        Parameters
        ----------
        out : path
            A new file, or an earlier report.
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default those of `summary`.
        baseline : str, optional
            The method to count against. By default "none", or the first.
        alpha : float
            The significance level.
        figures : path, optional
            A folder that gets each figure as PDF, SVG and PNG.
        """
        from skewbench.report.page import write_report

        check_levels(alpha)
        check_output(Path(out), "html")
        view = self.view(metric, self.usual_metrics, scope)
        return write_report(
            view,
            Path(out),
            scope.get("factor"),
            scope.get("by"),
            baseline,
            alpha,
            Path(figures) if figures else None,
        )

    def export(
        self,
        out: str | os.PathLike[str] = "package.zip",
        metric: Metrics = None,
        *,
        include: Sequence[str | os.PathLike[str]] = (),
    ) -> Findings:
        """Write one zip for a paper's reviewers. The findings' notes say what it lacks for a repetition.

        Parameters
        ----------
        out : path
            A new file, or an earlier package.
        metric : str, callable or list, optional
            For its tables and figures. By default those of `summary`.
        include : list of paths
            Your own data and code files. Unless they are named here they are left out, with their rows.
        """
        from skewbench.report.package import write_package

        def view_of(copy: Store, protocol: str) -> View:
            scope: Scope = {"protocol": protocol, "cost_ratio": self.cost_ratio}
            return Opened(copy.location).view(metric, self.usual_metrics, scope)

        check_output(Path(out), "zip")
        files = list(map(Path, [include] if isinstance(include, str | os.PathLike) else include))
        return Shown([f"Wrote {out}."], notes=write_package(self.store, view_of, Path(out), files))
