"""The nearest-neighbour filter of Turhan, Menzies, Bener and Di Stefano (2009)."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented
from skewbench.tasks.preprocessing.scaling import Standardize

Array = np.ndarray


@documented(
    n_neighbors="The training rows that each tested row picks.",
    standardize="Whether distances are in the training rows' standard deviations.",
)
class BurakFilter(BaseEstimator):
    """Keeps, once each, the training rows that are among some tested row's nearest."""

    _parameter_constraints = {
        "n_neighbors": [AT_LEAST_ONE],
        "standardize": ["boolean"],
    }

    def __init__(self, *, n_neighbors: int = 10, standardize: bool = True) -> None:
        self.n_neighbors = n_neighbors
        self.standardize = standardize

    def fit_transfer(
        self, X: Array, y: Array, sources: Array, X_tested: Array
    ) -> tuple[Array, Array]:
        scaled = Standardize().fit(X).transform if self.standardize else np.asarray
        search = NearestNeighbors(n_neighbors=min(self.n_neighbors, len(X))).fit(scaled(X))
        self.sample_indices_ = np.unique(search.kneighbors(scaled(X_tested), return_distance=False))
        return X[self.sample_indices_], y[self.sample_indices_]
