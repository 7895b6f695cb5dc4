"""Analyses of whole pipelines: what to use, and which features it relies on."""

from skewbench.analysis.tables import Findings
from skewbench.api.scope import (
    Metrics,
    Scope,
    check_cost_ratio,
    check_levels,
    check_one_metric,
    refuse,
)
from skewbench.api.score_sources import ScoreSource
from skewbench.scores.view import View
from skewbench.storage.errors import InputError


def answer(source: ScoreSource, metric: Metrics, alpha: float, scope: Scope) -> Findings:
    from skewbench.scores.answer import Advice
    from skewbench.tasks.metrics.weighted import is_quick

    check_levels(alpha)
    check_one_metric(metric, "answer")
    view = _whole_view(source, metric, scope)
    if not all(map(is_quick, view.metrics.values())):
        name = next(iter(view.metrics))
        raise InputError(f"{name} is too slow to bootstrap for `answer`. Use `recommend`.")
    return Advice(view, alpha).answer()


def recommend(source: ScoreSource, metric: Metrics, alpha: float, scope: Scope) -> Findings:
    from skewbench.scores.recommendation import Recommender

    check_levels(alpha)
    view = _whole_view(source, metric, scope)
    check_cost_ratio(scope, view.metrics)
    return Findings.joined([Recommender(view, name, alpha).findings() for name in view.metrics])


def importance(source: ScoreSource, baseline: str | None, scope: Scope) -> Findings:
    from skewbench.scores.importances import importance_findings

    refuse(scope, ["aggregate", "cost_ratio"], "Importances are means of the AUC that is lost")
    return importance_findings(_whole_view(source, "auc", scope), baseline)


def _whole_view(source: ScoreSource, metric: Metrics, scope: Scope) -> View:
    for key in ("factor", "by"):
        if scope.get(key):
            raise InputError(f"This looks at whole pipelines, so it takes no `{key}`. Use `where`.")
    return source.view(metric, ("auc",), scope)
