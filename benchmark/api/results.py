"""`skewbench.Results`: its tables and tests, and the parts that it is made of."""

from typing import Unpack

import pandas as pd

from skewbench.analysis.refusals import given_in
from skewbench.analysis.tables import Findings
from skewbench.api.advice import GivesAdvice
from skewbench.api.opened import USUAL_METRICS, told
from skewbench.api.publishing import Publishes
from skewbench.api.scope import Metrics, Scope, check_levels, check_one_metric, refuse, takes_scope
from skewbench.matrix.metrics import Metric
from skewbench.report.formats import Shown
from skewbench.storage.errors import InputError


class Results(GivesAdvice, Publishes):
    """A result store, or a table of scores made elsewhere.

    Parameters
    ----------
    source : path, URL or DataFrame
        A store, or a file or DataFrame of data sets × methods.
    matrix : optional
        `run` passes its own, so that these results are of that run's cells alone.
    """

    def __repr__(self) -> str:
        return f"Results({self._store.location!r})" if self._store else "Results(a table of scores)"

    def _repr_html_(self) -> str:
        return Shown(tables={"summary": self.summary()})._repr_html_()

    @takes_scope
    def scores(self, metric: Metric | None = None, **scope: Unpack[Scope]) -> pd.DataFrame:
        """Data sets × methods: the numbers that every test works on.

        Parameters
        ----------
        metric : str or callable, optional
            A built-in name, an import path or a function. By default AUC.
        """
        check_one_metric(metric, "scores")
        comparisons = self._comparisons(metric, ("auc",), scope, variants_apart=True)
        table = comparisons[0].wide()
        attrs = table.attrs
        if by := scope.get("by"):
            attrs["title"] = (
                f"{comparisons[0].metric_name} by {by}, data set and {comparisons[0].factor}"
            )
            table = pd.concat(
                {one.labels[by]: one.scores for one in comparisons}, names=[by, "dataset"]
            )
        notes = dict.fromkeys(note for one in comparisons for note in one.notes)
        table.attrs = attrs | {"notes": list(notes)}
        return told(table)

    @takes_scope
    def summary(
        self, metric: Metrics = None, *, median: bool = False, **scope: Unpack[Scope]
    ) -> pd.DataFrame:
        """Mean ± SD across data sets; with `by="dataset"`, or only one data set, across folds.

        Parameters
        ----------
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC, MCC, G-mean, F1, recall and Brier.
        median : bool
            Give the median with its quartiles instead.
        """
        from skewbench.analysis.summary import summary

        return told(summary(self._comparisons(metric, self.usual_metrics, scope), median=median))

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
        scope = self._about(baseline, scope)
        return told(
            compare(self._comparisons(metric, USUAL_METRICS[:3], scope), baseline, tolerance, alpha)
        )

    @takes_scope
    def gains(
        self, baseline: str = "none", metric: Metrics = None, **scope: Unpack[Scope]
    ) -> Findings:
        """Each method's gain over the baseline, against the data sets' imbalance and events per variable.

        Parameters
        ----------
        baseline : str
            The method to gain over.
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default AUC.
        """
        from skewbench.analysis.gains import gain_findings, traits_of

        traits = traits_of(self.frame("datasets"))
        comparisons = self._comparisons(metric, ("auc",), self._about(baseline, scope))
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

        comparisons = self._comparisons(metric, ("auc",), self._about(control, scope))
        given = given_in({"alpha": alpha, "control": control, "rope": rope})
        options = options_for(comparisons, test, given)
        check_levels(options.alpha, rope=options.rope)
        findings = Shown.of(stats(comparisons, test, options))
        findings.protocol = comparisons[0].labels.get("protocol")
        return findings
