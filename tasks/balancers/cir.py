"""Class Imbalance Reduction."""

from typing import Any

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from scipy import sparse
from sklearn.utils import check_random_state

from skewbench.tasks.parameters import documented


@documented()
class CIR(BaseOverSampler):
    """Each new row is D + k·C: C is the class's centroid, D its row nearest to C, and k ~ U(0, 1)."""

    def __init__(self, *, sampling_strategy: Any = "auto", random_state: Any = None) -> None:
        super().__init__(sampling_strategy=sampling_strategy)
        self.random_state = random_state

    def _fit_resample(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        random = check_random_state(self.random_state)
        dtype = X.dtype if X.dtype.kind == "f" else np.float64
        blocks, labels = [X], [y]
        for label, count in self.sampling_strategy_.items():
            rows = X[np.flatnonzero(y == label)]
            rows = rows.toarray() if sparse.issparse(rows) else rows
            centroid = rows.mean(axis=0)
            nearest = rows[((rows - centroid) ** 2).sum(axis=1).argmin()]
            blocks.append((nearest + random.uniform(size=(count, 1)) * centroid).astype(dtype))
            labels.append(np.full(count, label, dtype=y.dtype))
        if sparse.issparse(X):
            return sparse.vstack([type(X)(block) for block in blocks], format=X.format), np.hstack(labels)
        return np.vstack(blocks), np.hstack(labels)
