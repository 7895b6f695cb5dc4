"""Nearest neighbours on the compiled search."""

import copy
from typing import Any, Self

import numpy as np
from sklearn.utils._param_validation import StrOptions

from skewbench.tasks.classifiers.classifier import Classifier, Training
from skewbench.tasks.compiled.neighbours import Neighbours, nearest
from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented


@documented(
    n_neighbors="The number of neighbours.",
    weights='"uniform", or "distance" for the inverse of each one\'s.',
)
class KNeighborsClassifier(Classifier):
    """scikit-learn's, by Euclidean distance. Of equally near rows, the earlier counts."""

    nests_in = "n_neighbors"
    _parameter_constraints = {
        "n_neighbors": [AT_LEAST_ONE],
        "weights": [StrOptions({"uniform", "distance"})],
    }

    def __init__(self, n_neighbors: int = 5, *, weights: str = "uniform") -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights

    def fit(self, X: Any, y: Any, memo: Any = None) -> Any:  # type: ignore[override]
        return super().fit(X, y, memo=memo)  # it takes no row weights

    def _fit(self, rows: Training) -> None:
        self.X_, self.known_ = rows.X, None
        self.y_ = rows.y if rows.n_classes == 2 else np.eye(rows.n_classes)[rows.y]

    def smaller(self, counts: list[int], X: np.ndarray) -> list[Self]:
        """With fewer neighbours, and for these rows alone, which are searched once."""
        known, models = nearest(self.X_, X, self.n_neighbors), [copy.copy(self) for _ in counts]
        for model, count in zip(models, counts):
            model.known_ = known.first(count)  # type: ignore[assignment]
        return models

    def _probability(self, X: np.ndarray) -> np.ndarray:
        found: Neighbours = self.known_ or nearest(self.X_, X, self.n_neighbors)
        if self.weights == "uniform":
            return np.asarray(self.y_[found.rows].mean(axis=1))
        equal = found.distances == 0  # rows that equal the query decide alone
        weights = np.where(equal[:, :1], equal, 1 / np.where(equal, 1, found.distances))
        votes = self.y_[found.rows]
        weight_of_each = np.broadcast_to(weights.T, votes.T.shape)
        return np.asarray(np.average(votes.T, axis=-2, weights=weight_of_each).T)
