"""A cell's pipeline, for use outside a run."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from imblearn.pipeline import Pipeline

    from skewbench.matrix.matrix import Matrix


class HasPipelines:
    def _resolved(self) -> "Matrix":
        raise NotImplementedError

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
        return self._resolved().pipeline((dataset, balancer, selector, classifier), repeat, fold)
