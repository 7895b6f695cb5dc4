"""The part of `Results` that says what to use."""

from typing import TYPE_CHECKING, Unpack

from skewbench.analysis.tables import Findings
from skewbench.api.opened import Opened
from skewbench.api.scope import (
    Metrics,
    Scope,
    check_cost_ratio,
    check_levels,
    check_one_metric,
    refuse,
    takes_scope,
)
from skewbench.matrix.metrics import Metric
from skewbench.report.formats import Shown
from skewbench.scores.view import View
from skewbench.storage.errors import InputError

if TYPE_CHECKING:
    from imblearn.pipeline import Pipeline


class GivesAdvice(Opened):
    def _whole_view(self, metric: Metrics, scope: Scope) -> View:
        if given := [key for key in ("factor", "by") if scope.get(key)]:
            raise InputError(
                f"This looks at whole pipelines, so it takes no `{given[0]}`. Use `where`."
            )
        return self.view(metric, ("auc",), scope)

    @takes_scope
    def answer(
        self, metric: Metrics = None, *, alpha: float = 0.05, **scope: Unpack[Scope]
    ) -> Findings:
        """In a few sentences: the best pipeline, and whether balancing helped.

        Parameters
        ----------
        metric : str, optional
            What the best pipeline is best in. By default AUC or, with a cost ratio, the expected cost.
        alpha : float
            One less the intervals' level.
        """
        from skewbench.scores.answer import Advice
        from skewbench.tasks.metrics.weighted import is_quick

        check_levels(alpha)
        check_one_metric(metric, "answer")
        view = self._whole_view(metric, scope)
        if not all(map(is_quick, view.metrics.values())):
            name = next(iter(view.metrics))
            raise InputError(f"{name} is too slow to bootstrap for `answer`. Use `recommend`.")
        return Shown.of(Advice(view, alpha).answer())

    @takes_scope
    def recommend(
        self, metric: Metrics = None, *, alpha: float = 0.05, **scope: Unpack[Scope]
    ) -> Findings:
        """The best pipeline on each data set and overall, with its score corrected for being the best.

        Parameters
        ----------
        metric : str, callable or list, optional
            Built-in names, import paths or functions. By default as for `answer`.
        alpha : float
            One less the intervals' level.
        """
        from skewbench.scores.recommendation import Recommender

        check_levels(alpha)
        view = self._whole_view(metric, scope)
        check_cost_ratio(scope, view.metrics)
        return Shown.of(
            Findings.joined([Recommender(view, name, alpha).findings() for name in view.metrics])
        )

    @takes_scope
    def importance(self, baseline: str | None = None, **scope: Unpack[Scope]) -> Findings:
        """The features by permutation importance, after a run with `importance=True`.

        Parameters
        ----------
        baseline : str, optional
            The balancer whose ranks the others' are set against. By default "none", or the first.
        """
        from skewbench.scores.importances import importance_findings

        refuse(scope, ["aggregate", "cost_ratio"], "Importances are means of the AUC that is lost")
        return Shown.of(importance_findings(self._whole_view("auc", scope), baseline))

    def recommended(self, dataset: str | None = None, metric: Metric | None = None) -> str:
        """The name of the best pipeline on one data set.

        Parameters
        ----------
        dataset : str, optional
            It is needed where there are several.
        metric : str or callable, optional
            As for `recommend`.
        """
        from skewbench.scores.recommendation import Recommender

        check_one_metric(metric, "recommended")
        view = self.view(
            metric, ("auc",), {"where": {"dataset": self._resolved().one_of("dataset", dataset)}}
        )
        recommender = Recommender(view, next(iter(view.metrics)), 0.05)
        if not len(scores := recommender.comparison.scores):
            raise InputError(
                " ".join(["No pipeline has a score to go by.", *recommender.comparison.notes])
            )
        return recommender.best_of(scores.iloc[0])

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
        from skewbench.matrix.models import fitted_model

        if pipeline and metric is not None:
            raise InputError("`metric` picks the pipeline, so give only one of the two.")
        return fitted_model(
            self._resolved(), dataset, pipeline or self.recommended(dataset, metric)
        )
