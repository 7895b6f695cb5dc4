"""SMOTE with imbalanced-learn's very draws, and without its checks, which take most of its time."""

from typing import Any

import numpy as np
from imblearn import over_sampling
from imblearn.utils import check_sampling_strategy
from sklearn.utils import check_random_state

from skewbench.tasks.balancers.sharing import SharedSearch

Array = np.ndarray


def between_neighbours(rows: Array, neighbours: Array, count: int, random: Any) -> Array:
    pairs, steps = random.randint(neighbours.size, size=count), random.uniform(size=(count, 1))
    starts = rows[pairs // neighbours.shape[1]]
    return np.asarray(starts + steps * (rows[neighbours.ravel()[pairs]] - starts))


class SMOTE(over_sampling.SMOTE):
    __doc__ = over_sampling.SMOTE.__doc__

    def fit_resample(self, X: Any, y: Any, **keys: Any) -> Any:
        # A `Balancer` sets the search, and has checked the rows.
        if not isinstance(self.k_neighbors, SharedSearch):
            return super().fit_resample(X, y, **keys)
        blocks, labels = [X], [y]
        wanted = check_sampling_strategy(self.sampling_strategy, y, "over-sampling")
        for label, count in wanted.items():
            if count:
                rows = X[y == label]
                nearest = self.k_neighbors.fit(rows).kneighbors(rows, return_distance=False)
                random = check_random_state(self.random_state)
                blocks.append(between_neighbours(rows, nearest[:, 1:], count, random))
                labels.append(np.full(count, label))
        return np.vstack(blocks), np.concatenate(labels)
