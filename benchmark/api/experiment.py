"""`skewbench.Experiment`."""

import pandas as pd

from skewbench.api.docstrings import documenting
from skewbench.api.pipelines import HasPipelines
from skewbench.experiment.keys import ExperimentKeys, ValidationKeys
from skewbench.experiment.specification import Specification
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.read_keys import ReadKeys
from skewbench.storage.options import declarations


@documenting(
    *declarations(ExperimentKeys),
    *declarations(ValidationKeys),
    *declarations(ReadKeys),
    *declarations(Specification),
)
class Experiment(HasPipelines, Specification):
    """Which methods to try on which data, and how to validate them.

    The read options, such as `target`, hold for each data set that does not say otherwise.

    Parameters
    ----------
    """

    def _resolved(self) -> Matrix:
        return Matrix(self)

    def dry_run(self) -> pd.DataFrame:
        """Check everything, run nothing, and give the matrix's size."""
        return Matrix(self).checked().size()
