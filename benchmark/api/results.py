"""`skewbench.Results`: the public calls on a store or a table of scores."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import pandas as pd

from skewbench.analysis.notes import log_caveats
from skewbench.analysis.refusals import given_in
from skewbench.analysis.tables import Findings
from skewbench.api import advice, models, publishing, store_tables
from skewbench.api.scope import Metrics, Scope, check_levels, check_one_metric, refuse, takes_scope
from skewbench.api.score_sources import USUAL_METRICS, open_source
from skewbench.matrix.metrics import Metric
from skewbench.report.formats import Shown
from skewbench.report.outputs import check_output
from skewbench.scores.status import status
from skewbench.scores.view import View
from skewbench.storage.errors import InputError
from skewbench.storage.results.store import Store

if TYPE_CHECKING:
    from imblearn.pipeline import Pipeline

    from skewbench.matrix.matrix import Matrix
    from skewbench.report.canvas import Plot


class Results:
    """A result store, or a table of scores made elsewhere.

    Parameters
    ----------
    source : path, URL or DataFrame
        A store, or a file or DataFrame of data sets × methods.
    matrix : optional
        `run` passes its own, so that these results are of that run's cells alone.
    """

    def __init__(
        self, source: str | os.PathLike[str] | pd.DataFrame, matrix: "Matrix | None" = None
    ) -> None:
        self.matrix = matrix
        self._source = open_source(source, matrix)

    def __repr__(self) -> str:
        return f"Results({self._source.description})"

    def _repr_html_(self) -> str:
        return Shown(tables={"summary": self.summary()})._repr_html_()

    # What the store holds

    @property
    def store(self) -> Store:
        return self._source.store

    @property
    def cost_ratio(self) -> float | None:
        """How many false alarms a miss is worth.

        It is by this run, or else by the store's last that said so.
        """
        return self._source.cost_ratio

    @property
    def usual_metrics(self) -> Sequence[str]:
        """Those that tables show by default."""
        return (self.matrix and self.matrix.experiment.metrics) or USUAL_METRICS

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        return self._source.view(metric, default, scope)

    def frame(self, table: str = "results") -> pd.DataFrame:
        """A whole table.

        Parameters
        ----------
        table : {"results", "predictions", "importances", "tracebacks", "datasets", "runs"}
        """
        return store_tables.frame(self._source, table)

    def query(self, sql: str) -> pd.DataFrame:
        """Ask the tables of `frame` in SQL.

        Parameters
        ----------
        sql : str
            One DuckDB SELECT. It can reach no other file.
        """
        return log_caveats(store_tables.query(self._source, sql))

    def status(self) -> Findings:
        """Done, failed and missing cells, with causes and tracebacks, and faults of the store's
        files.
        """
        return Shown.of(status(self.store))

    @cached_property
    def outcome(self) -> Findings:
        """The cells' status as it was when the run ended."""
        return Shown.of(status(self.store, examine=False))

    # Tables and tests

    @takes_scope
    def scores(self, metric: Metric | None = None, **scope: Unpack[Scope]) -> pd.DataFrame:
        """Data sets × methods: the numbers that every test works on.

        Parameters
        ----------
        metric : str or callable, optional
            A built-in name, an import path or a function. By default AUC.
        """
        from skewbench.analysis.summary import score_table

        check_one_metric(metric, "scores")
        comparisons = self._source.comparisons(metric, ("auc",), scope, variants_apart=True)
        return log_caveats(score_table(comparisons, scope.get("by")))

    @takes_scope
    def summary(
        self, metric: Metrics = None, *, median: bool = False, **scope: Unpack[Scope]
    ) -> pd.DataFrame:
        """Mean ± SD across data sets; with `by="dataset"`, or only one data set, across folds.

        Parameters
        ----------
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC, MCC, G-mean, F1, recall and
            Brier.
        median : bool
            Give the median with its quartiles instead.
        """
        from skewbench.analysis.summary import summary

        comparisons = self._source.comparisons(metric, self.usual_metrics, scope)
        return log_caveats(summary(comparisons, median=median))

    @takes_scope
    def compare(
        self,
        baseline: str,
        metric: Metrics = None,
        *,
        tolerance: float = 1e-9,
        alpha: float = 0.05,
        **scope: Unpack[Scope],
    ) -> pd.DataFrame:
        """On how many data sets each method is better than, equal to and worse than the baseline.

        Parameters
        ----------
        baseline : str
            The method to compare the others with.
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC, MCC and G-mean.
        tolerance : float
            Scores this close count as equal.
        alpha : float
            The significance level.
        """
        from skewbench.analysis.compare import compare

        check_levels(alpha, tolerance=tolerance)
        scope = self._source.scope_about(baseline, scope)
        comparisons = self._source.comparisons(metric, USUAL_METRICS[:3], scope)
        return log_caveats(compare(comparisons, baseline, tolerance, alpha))

    @takes_scope
    def gains(
        self, baseline: str = "none", metric: Metrics = None, **scope: Unpack[Scope]
    ) -> Findings:
        """Each method's gain over the baseline, against the data sets' imbalance and events per
        variable.

        Parameters
        ----------
        baseline : str
            The method to gain over.
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC.
        """
        from skewbench.analysis.gains import gain_findings, traits_of

        traits = traits_of(self.frame("datasets"))
        scope = self._source.scope_about(baseline, scope)
        comparisons = self._source.comparisons(metric, ("auc",), scope)
        return Shown.of(gain_findings(comparisons, traits, baseline))

    @takes_scope
    def classes(self, **scope: Unpack[Scope]) -> Findings:
        """Each class's recall, and the confusion matrices, by data set and method.

        Parameters
        ----------
        """
        from skewbench.scores.confusions import class_findings

        if scope.get("by"):
            raise InputError(
                'Classes are always shown by data set. For each pipeline, give factor="pipeline".'
            )
        refuse(scope, ["aggregate", "cost_ratio"], "Classes are shown by their counts")
        return Shown.of(class_findings(self.view("accuracy", (), scope), scope.get("factor")))

    @takes_scope
    def stats(
        self,
        test: str | None = None,
        metric: Metrics = None,
        *,
        control: str | None = None,
        alpha: float | None = None,
        rope: float | None = None,
        **scope: Unpack[Scope],
    ) -> Findings:
        """Test whether the methods differ, and which.

        Parameters
        ----------
        test : str, optional
            One of `skewbench.methods("tests")`. By default the sound one for the design.
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC.
        control : str, optional
            The method to test the others against. Only those comparisons are corrected for.
        alpha : float, optional
            The significance level, by default 0.05.
        rope : float, optional
            For "bayes": differences this small, by default 0.01, are of no practical matter.
        """
        from skewbench.analysis.stats import options_for, stats

        scope = self._source.scope_about(control, scope)
        comparisons = self._source.comparisons(metric, ("auc",), scope)
        chosen = given_in({"alpha": alpha, "control": control, "rope": rope})
        options = options_for(comparisons, test, chosen)
        check_levels(options.alpha, rope=options.rope)
        findings = Shown.of(stats(comparisons, test, options))
        findings.protocol = comparisons[0].labels.get("protocol")
        return findings

    # Advice

    @takes_scope
    def answer(
        self, metric: Metrics = None, *, alpha: float = 0.05, **scope: Unpack[Scope]
    ) -> Findings:
        """In a few sentences: the best pipeline, and whether balancing helped.

        Parameters
        ----------
        metric : str, optional
            What the best pipeline is best in. By default AUC or, with a cost ratio, the expected
            cost.
        alpha : float
            One less the intervals' level.
        """
        return Shown.of(advice.answer(self._source, metric, alpha, scope))

    @takes_scope
    def recommend(
        self, metric: Metrics = None, *, alpha: float = 0.05, **scope: Unpack[Scope]
    ) -> Findings:
        """The best pipeline on each data set and overall, with its score corrected for being the
        best.

        Parameters
        ----------
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default as for `answer`.
        alpha : float
            One less the intervals' level.
        """
        return Shown.of(advice.recommend(self._source, metric, alpha, scope))

    @takes_scope
    def importance(self, baseline: str | None = None, **scope: Unpack[Scope]) -> Findings:
        """The features by permutation importance, after a run with `importance=True`.

        Parameters
        ----------
        baseline : str, optional
            The balancer whose ranks the others' are set against. By default "none", or the first.
        """
        return Shown.of(advice.importance(self._source, baseline, scope))

    # Models, which need the run's code

    def pipeline(
        self,
        dataset: str | None = None,
        balancer: str | None = None,
        selector: str | None = None,
        classifier: str | None = None,
        *,
        repeat: int = 0,
        fold: int = 0,
    ) -> "Pipeline":
        """One cell's imbalanced-learn pipeline, unfitted.

        Parameters
        ----------
        dataset, balancer, selector, classifier : str, optional
            The cell's names. An axis with one entry needs none.
        repeat, fold : int
            With the names, they give the pipeline that cell's seeds.
        """
        names = dataset, balancer, selector, classifier
        return models.with_code(self.matrix).pipeline(names, repeat, fold)

    def recommended(self, dataset: str | None = None, metric: Metric | None = None) -> str:
        """The name of the best pipeline on one data set.

        Parameters
        ----------
        dataset : str, optional
            It is needed where there are several.
        metric : str or callable, optional
            As for `recommend`.
        """
        return models.recommended(self._source, self.matrix, dataset, metric)

    def model(
        self,
        pipeline: str | None = None,
        *,
        dataset: str | None = None,
        metric: Metric | None = None,
    ) -> "Pipeline":
        """A pipeline fitted as for one more fold. It predicts a class's number: 1 for the positive.

        Parameters
        ----------
        pipeline : str, optional
            A name such as "smote+knn". By default the recommended one.
        dataset : str, optional
            It is needed where there are several.
        metric : str or callable, optional
            What the recommended pipeline is best in. As for `recommend`.
        """
        return models.fitted(self._source, self.matrix, pipeline, dataset, metric)

    # Figures and files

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
        """One of the report's figures, as a matplotlib figure. With `by`, it has a part for each
        level.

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
        return publishing.figure(self._source, kind, metric, baseline, alpha, scope)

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
        factor, by = scope.get("factor"), scope.get("by")
        folder = Path(figures) if figures else None
        return write_report(view, Path(out), factor, by, baseline, alpha, folder)

    def export(
        self,
        out: str | os.PathLike[str] = "package.zip",
        metric: Metrics = None,
        *,
        include: Sequence[str | os.PathLike[str]] = (),
    ) -> Findings:
        """Write one zip for a paper's reviewers. The findings' notes say what it lacks for a
        repetition.

        Parameters
        ----------
        out : path
            A new file, or an earlier package.
        metric : str, callable or list, optional
            For its tables and figures. By default those of `summary`.
        include : list of paths
            Your own data and code files. Unless they are named here they are left out, with their
            rows.
        """
        files = [include] if isinstance(include, str | os.PathLike) else include
        notes = publishing.export(self._source, Path(out), metric, self.usual_metrics, files)
        return Shown([f"Wrote {out}."], notes=notes)
