"""The models of a run. They need its matrix, for a store holds no code."""

from typing import TYPE_CHECKING

from skewbench.api.scope import check_one_metric
from skewbench.api.score_sources import ScoreSource
from skewbench.matrix.metrics import Metric
from skewbench.storage.errors import InputError

if TYPE_CHECKING:
    from imblearn.pipeline import Pipeline

    from skewbench.matrix.matrix import Matrix


def with_code(matrix: "Matrix | None") -> "Matrix":
    if matrix is None:
        raise InputError(
            "A store holds no code. Use `Experiment.pipeline`, or the results that `run` returns."
        )
    return matrix


def recommended(
    source: ScoreSource, matrix: "Matrix | None", dataset: str | None, metric: Metric | None
) -> str:
    from skewbench.scores.recommendation import Recommender

    check_one_metric(metric, "recommended")
    where = {"dataset": with_code(matrix).checked_name("dataset", dataset)}
    view = source.view(metric, ("auc",), {"where": where})
    recommender = Recommender(view, next(iter(view.metrics)), 0.05)
    comparison = recommender.comparison
    if not len(comparison.scores):
        raise InputError(" ".join(["No pipeline has a score to go by.", *comparison.notes]))
    return recommender.best_of(comparison.scores.iloc[0])


def fitted(
    source: ScoreSource,
    matrix: "Matrix | None",
    pipeline: str | None,
    dataset: str | None,
    metric: Metric | None,
) -> "Pipeline":
    """The named pipeline, or else the recommended one."""
    from skewbench.matrix.models import fitted_model

    if pipeline and metric is not None:
        raise InputError("`metric` picks the pipeline, so give only one of the two.")
    matrix = with_code(matrix)
    return fitted_model(matrix, dataset, pipeline or recommended(source, matrix, dataset, metric))
