"""What skewbench's own samplers have in common."""

from typing import Any

import numpy as np
from imblearn.over_sampling.base import BaseOverSampler
from scipy import sparse


class DenseSampler(BaseOverSampler):
    """Subclasses give `_new_rows` for one class, or `_resampled` for all. Both get dense floats."""

    def _fit_resample(self, X: Any, y: np.ndarray) -> tuple[Any, np.ndarray]:
        dtype = X.dtype if X.dtype.kind == "f" else np.float64
        dense = np.asarray(X.toarray() if sparse.issparse(X) else X, np.float64)
        rows, labels = self._resampled(dense, y)
        rows = rows.astype(dtype, copy=False)
        return type(X)(rows) if sparse.issparse(X) else rows, labels

    def _resampled(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wanted = {label: count for label, count in self.sampling_strategy_.items() if count}
        blocks = [self._new_rows(X[y == label], count) for label, count in wanted.items()]
        labels = np.repeat(np.array(list(wanted), dtype=y.dtype), list(wanted.values()))
        return np.vstack([X, *blocks]), np.concatenate([y, labels])
