"""`skewbench.Experiment`."""

from typing import TYPE_CHECKING

import pandas as pd

from skewbench.api.docstrings import documenting
from skewbench.experiment.keys import ExperimentKeys, ValidationKeys
from skewbench.experiment.specification import Specification
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.read_keys import ReadKeys
from skewbench.storage.options import declarations

if TYPE_CHECKING:
    from imblearn.pipeline import Pipeline


@documenting(
    *declarations(ExperimentKeys),
    *declarations(ValidationKeys),
    *declarations(ReadKeys),
    *declarations(Specification),
)
class Experiment(Specification):
    """Which methods to try on which data, and how to validate them.

    The read options, such as `target`, hold for each data set that does not say otherwise.

    Parameters
    ----------
    """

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
        return Matrix(self).pipeline((dataset, balancer, selector, classifier), repeat, fold)

    def dry_run(self) -> pd.DataFrame:
        """Check everything, run nothing, and give the matrix's size."""
        return Matrix(self).checked().size()
