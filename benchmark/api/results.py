"""`skewbench.Results`: everything that can be asked of a store."""

import inspect
import logging
import os
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, Unpack

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.tables import Findings, titled
from skewbench.api.pipelines import HasPipelines
from skewbench.report.formats import Shown
from skewbench.report.outputs import check_output
from skewbench.scores import store_frames
from skewbench.scores.filters import Filter
from skewbench.scores.scorers import named_metric
from skewbench.scores.status import activity, status
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.naming import cell_tables, table_folders
from skewbench.storage.results.store import Store
from skewbench.tasks.plan import BALANCE_FIRST

if TYPE_CHECKING:
    from skewbench.matrix.matrix import Matrix
    from skewbench.report.canvas import Plot

Metric = str | Callable[..., float]
Metrics = Metric | Sequence[Metric] | None
Analysis = TypeVar("Analysis", bound=Callable[..., Any])
USUAL_METRICS = ("auc", "mcc", "gmean", "f1", "recall")
log = logging.getLogger("skewbench")


class Scope(TypedDict, total=False):
    """The keywords that every analysis takes."""

    factor: str | None  # balancer, selector, classifier or pipeline; by default the first that varies
    by: str | None  # compare within each level of another factor, or of "dataset"
    where: Filter | None
    exclude: Filter | None
    protocol: str | None
    aggregate: str
    lower_is_better: bool  # for a table of scores


SCOPE = """
        **scope
            `factor` is what to compare: "balancer", "selector", "classifier" or "pipeline". `by` compares
            within each level of another factor, or each "dataset". `where` and `exclude` map an axis to
            names. `protocol` and `aggregate` are as on the command line. `lower_is_better` is for a table
            of scores.
        """


def _takes_scope(method: Analysis) -> Analysis:
    method.__doc__ = inspect.cleandoc(method.__doc__ or "") + textwrap.dedent(SCOPE)
    return method


class Results(HasPipelines):
    """A result store, or a table of scores made elsewhere.

    Parameters
    ----------
    source : path, URL or DataFrame
        A store, or a file or DataFrame of data sets × methods.
    matrix : optional
        `run` passes its own, so that these results are of that run's cells alone.
    """

    def __init__(self, source: str | os.PathLike[str] | pd.DataFrame, matrix: "Matrix | None" = None) -> None:
        self.matrix = matrix
        self._scores = self._store = None
        if isinstance(source, pd.DataFrame) or Path(source).is_file():
            from skewbench.scores.score_file import read_scores

            self._scores = read_scores(source if isinstance(source, pd.DataFrame) else Path(source))
        else:
            self._store = Store(source, matrix.extent if matrix else None)
            self._store.manifest()

    def __repr__(self) -> str:
        return f"Results({self._store.location!r})" if self._store else "Results(a table of scores)"

    def _repr_html_(self) -> str:
        return Shown(tables={"summary": self.summary()})._repr_html_()

    @property
    def store(self) -> Store:
        if self._store is None:
            raise InputError("This needs a result store, and a table of scores is none.")
        known = self._store.manifest().meanings
        for name, meaning in self.matrix.meanings.items() if self.matrix else ():
            if known.get(name) != meaning:
                raise InputError(
                    f"{self._store.location}: a later run has replaced these results, by changing {name}. "
                    "Use the results that it returned."
                )
        return self._store

    def frame(self, table: str = "results") -> pd.DataFrame:
        """A whole table.

        Parameters
        ----------
        table : {"results", "predictions", "tracebacks", "datasets", "runs"}
        """
        if table not in table_folders():
            raise InputError(unknown("table", table, table_folders()))
        if table in cell_tables():
            return store_frames.whole_table(self.store, table)
        return self.store.small_table(table).to_pandas()

    def query(self, sql: str) -> pd.DataFrame:
        """Ask the tables of `frame` in SQL.

        Parameters
        ----------
        sql : str
            One DuckDB SELECT. It can reach no other file.
        """
        from skewbench.storage.results.sql import query

        notes = []
        if BALANCE_FIRST in self.store.manifest().protocols:
            text = "The store holds balance-first rows, whose scores are inflated: filter by `protocol`."
            notes.append(Caveat(text, Concern.PROTOCOL))
        if sentence := activity(self.store):
            notes.append(Caveat(f"The store is partial. {sentence}", Concern.PARTIAL))
        return _told(titled(query(self.store, sql), "", notes, verbatim=True))

    def status(self) -> Findings:
        """Done, failed and missing cells, with causes and tracebacks, and faults of the store's files."""
        return Shown.of(status(self.store))

    @cached_property
    def outcome(self) -> Findings:
        """The cells' status as it was when the run ended."""
        return Shown.of(status(self.store, examine=False))

    @_takes_scope
    def scores(self, metric: Metric | None = None, **scope: Unpack[Scope]) -> pd.DataFrame:
        """Data sets × methods: the numbers that every test works on.

        Parameters
        ----------
        metric : str or callable, optional
            A built-in name, an import path or a function. By default AUC.
        """
        comparisons = self._comparisons(metric, ("auc",), scope)
        if by := scope.get("by"):
            table = pd.concat({one.labels[by]: one.scores for one in comparisons}, names=[by, "dataset"])
        else:
            table = comparisons[0].scores.rename_axis("dataset")
        table.attrs = {
            "notes": [note for one in comparisons for note in one.notes],
            "protocol": comparisons[0].labels.get("protocol"),
        }
        return _told(table)

    @_takes_scope
    def summary(self, metric: Metrics = None, **scope: Unpack[Scope]) -> pd.DataFrame:
        """Mean ± SD across data sets; with `by="dataset"`, or only one data set, across folds.

        Parameters
        ----------
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC, MCC, G-mean, F1 and recall.
        """
        from skewbench.analysis.summary import summary

        return _told(summary(self._comparisons(metric, USUAL_METRICS, scope)))

    @_takes_scope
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

        _check(alpha, tolerance=tolerance)
        scope = self._about(baseline, scope)
        return _told(compare(self._comparisons(metric, USUAL_METRICS[:3], scope), baseline, tolerance, alpha))

    @_takes_scope
    def stats(
        self,
        test: str | None = None,
        metric: Metrics = None,
        *,
        control: str | None = None,
        alpha: float = 0.05,
        rope: float = 0.01,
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
            The method to test the others against.
        alpha : float
            The significance level.
        rope : float
            For "bayes": differences this small are of no practical matter.
        """
        from skewbench.analysis.significance.wording import Options
        from skewbench.analysis.stats import stats

        _check(alpha, rope=rope)
        comparisons = self._comparisons(metric, ("auc",), self._about(control, scope))
        findings = Shown.of(stats(comparisons, test, Options(alpha, control, rope)))
        findings.protocol = comparisons[0].labels.get("protocol")
        return findings

    @_takes_scope
    def figure(
        self, kind: str, metric: Metric | None = None, *, alpha: float = 0.05, **scope: Unpack[Scope]
    ) -> "Plot":
        """One of the report's figures, as a matplotlib figure.

        Parameters
        ----------
        kind : str
            Such as "critical-difference", "box", "heat-map" or "roc".
        metric : str or callable, optional
            A built-in name, an import path or a function. By default AUC.
        alpha : float
            The significance level.
        """
        from skewbench.report.gallery import Subject, draw

        _check(alpha)
        if scope.get("by"):
            raise InputError("A figure shows one comparison. Choose a level with `where`, in place of `by`.")
        if self._store is None:
            return draw(kind, Subject(self._comparisons(metric, (), scope)[0], None, alpha))
        view = self.view(metric, ("auc",), scope)
        return draw(kind, Subject(view.comparisons(scope.get("factor"))[0], view, alpha))

    @_takes_scope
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

        _check(alpha)
        check_output(Path(out), "html")
        view = self.view(metric, USUAL_METRICS, scope)
        return write_report(
            view,
            Path(out),
            scope.get("factor"),
            scope.get("by"),
            baseline,
            alpha,
            Path(figures) if figures else None,
        )

    def _resolved(self) -> "Matrix":
        if self.matrix is None:
            raise InputError(
                "A store holds no code. Use `Experiment.pipeline`, or the results that `run` returns."
            )
        return self.matrix

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        if misspelt := scope.keys() - Scope.__annotations__.keys():
            raise InputError(unknown("keyword", min(misspelt), ["metric", *Scope.__annotations__]))
        if scope.get("lower_is_better"):
            raise InputError(
                "A store knows each metric's direction. Only a table of scores needs to be told."
            )
        store, protocol = self.store, scope.get("protocol")
        if store.extent and protocol in store.within(None).manifest().protocols:
            store = store.within(replace(store.extent, protocol=str(protocol)))
        return View(
            store,
            [named_metric(one) for one in as_list(metric) or default],
            protocol=protocol,
            aggregate=scope.get("aggregate", "pooled"),
            where=scope.get("where"),
            exclude=scope.get("exclude"),
        )

    def _comparisons(self, metric: Metrics, default: Sequence[str], scope: Scope) -> list[Comparison]:
        if self._scores is None:
            return self.view(metric, default, scope).comparisons(scope.get("factor"), scope.get("by"))
        from skewbench.scores.score_file import comparison_of

        if scope.get("by"):
            raise InputError("A table of scores has no second factor to split by.")
        lower = scope.get("lower_is_better", False)
        return [comparison_of(self._scores, as_list(metric), lower, scope.get("where"), scope.get("exclude"))]

    def _about(self, method: str | None, scope: Scope) -> Scope:
        """Where no factor is given, the one that has this method among several."""
        if method is None or self._store is None or scope.get("factor"):
            return scope
        known = {factor: self.store.manifest().names(factor) for factor in FACTORS}
        holders = [
            one for one in FACTORS if method in known[one] and len(known[one]) > 1 and one != scope.get("by")
        ]
        return scope | {"factor": holders[0] if holders else "pipeline" if "+" in method else None}


def as_list(metric: Metrics) -> list[Any]:
    return [metric] if isinstance(metric, str) or callable(metric) else list(metric or ())


def _check(alpha: float, **margins: float) -> None:
    if not 0 < alpha < 1:
        raise InputError(f"alpha must lie between 0 and 1, not {alpha}.")
    for name, value in margins.items():
        if not value >= 0:
            raise InputError(f"{name} must be 0 or more, not {value}.")


def _told(table: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame does not show its notes, so those on what it leaves out are logged."""
    for note in dict.fromkeys(table.attrs["notes"]):
        if isinstance(note, Caveat):
            log.warning(note)
    return table
