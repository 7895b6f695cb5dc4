"""The sampler of Agrawal and Menzies's (2018) SMOTUNED, which is evolved for each classifier."""

from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from skewbench.tasks.balancers.sampler import DenseSampler
from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented


@documented(
    k="The number of neighbours.",
    m="How many rows are made, and the most majority rows that stay.",
    r="The power of the Minkowski distance.",
)
class Smotuned(DenseSampler):
    """SMOTE with undersampling, in which each feature takes its own step towards the neighbour."""

    _parameter_constraints = {
        "k": [AT_LEAST_ONE],
        "m": [AT_LEAST_ONE],
        "r": [Interval(Real, 0, None, closed="neither")],
    }
    sampling_strategy = "auto"

    def __init__(
        self, *, k: int = 5, m: int = 50, r: float = 2.0, random_state: Any = None
    ) -> None:
        self.k = k
        self.m = m
        self.r = r
        self.random_state = random_state

    def _resampled(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        random = check_random_state(self.random_state)
        smaller = np.array(list(self.sampling_strategy_), dtype=y.dtype)
        majority = np.flatnonzero(~np.isin(y, smaller))
        kept = np.delete(np.arange(len(y)), random.permutation(majority)[self.m :])
        blocks = [self._between_neighbours(X[y == label], random) for label in smaller]
        return np.vstack([X[kept], *blocks]), np.concatenate([y[kept], np.repeat(smaller, self.m)])

    def _between_neighbours(self, rows: np.ndarray, random: Any) -> np.ndarray:
        starts = random.randint(len(rows), size=self.m)
        distinct, position = np.unique(starts, return_inverse=True)
        # scikit-learn's searches take no power below 1 at any speed.
        distances = cdist(rows[distinct], rows, "minkowski", p=self.r).astype(np.float32)
        distances[np.arange(len(distinct)), distinct] = np.inf
        k = max(min(self.k, len(rows) - 1), 1)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :k]
        ends = nearest[position, random.randint(nearest.shape[1], size=self.m)]
        steps = random.uniform(size=rows[starts].shape)
        return np.asarray(rows[starts] + steps * (rows[ends] - rows[starts]))
