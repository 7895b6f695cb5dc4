"""Menardi and Torelli's (2014) Random Over-Sampling Examples."""

from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval

from skewbench.tasks.balancers.sampler import DenseSampler
from skewbench.tasks.methods.parameters import documented


@documented(shrinkage="What the width of the noise is multiplied by.")
class ROSE(DenseSampler):
    """A new table of the same length, from a smoothed bootstrap of every class. No real row stays.

    imbalanced-learn's smoothed oversampling keeps the real rows, and smooths the minority alone.
    """

    _parameter_constraints = DenseSampler._parameter_constraints | {
        "shrinkage": [Interval(Real, 0, None, closed="left")]
    }

    def __init__(
        self,
        *,
        sampling_strategy: Any = "auto",
        shrinkage: float = 1.0,
        categorical_features: Any = None,
        random_state: Any = None,
    ) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.shrinkage = shrinkage
        self.categorical_features = categorical_features
        self.random_state = random_state

    def _resampled(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        random = check_random_state(self.random_state)
        classes, counts = np.unique(y, return_counts=True)
        wanted = counts + [self.sampling_strategy_.get(label, 0) for label in classes]
        sizes = np.maximum(random.multinomial(len(y), wanted / wanted.sum()), 1)
        blocks = [
            self._smoothed(X[y == label], size, random) for label, size in zip(classes, sizes)
        ]
        return np.vstack(blocks), np.repeat(classes, sizes)

    def _smoothed(self, rows: np.ndarray, count: int, random: Any) -> np.ndarray:
        numeric = ~np.isin(np.arange(rows.shape[1]), self.categorical_features or ())
        spread = (rows - rows[0]).std(axis=0, ddof=min(len(rows) - 1, 1)) * numeric
        silverman = (4 / ((numeric.sum() + 2) * len(rows))) ** (1 / (numeric.sum() + 4))
        noise = random.standard_normal((count, rows.shape[1])) * self.shrinkage * silverman * spread
        return np.asarray(rows[random.randint(len(rows), size=count)] + noise)
