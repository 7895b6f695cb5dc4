"""Class Imbalance Reduction."""

from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skewbench.tasks.balancers.sampler import DenseSampler
from skewbench.tasks.methods.parameters import documented


@documented()
class CIR(DenseSampler):
    """A new row is D + k·C: C is the class's centroid, D its row nearest to C, and k ~ U(0, 1)."""

    def __init__(self, *, sampling_strategy: Any = "auto", random_state: Any = None) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.random_state = random_state

    def _new_rows(self, rows: np.ndarray, count: int) -> np.ndarray:
        centroid = rows.mean(axis=0)
        nearest = rows[((rows - centroid) ** 2).sum(axis=1).argmin()]
        steps = check_random_state(self.random_state).uniform(size=(count, 1))
        return np.asarray(nearest + steps * centroid)
