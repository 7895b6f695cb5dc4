"""K-Means SMOTE that always gives an answer, as its authors' own version does."""

import warnings
from typing import Any

import numpy as np
from imblearn import over_sampling

from skewbench.tasks.methods.method import Adjusted


class KMeansSMOTE(over_sampling.KMeansSMOTE):
    """imbalanced-learn's, with plain SMOTE where no cluster can take the new rows.

    Parameters
    ----------
    sampling_strategy, random_state, k_neighbors, n_jobs, kmeans_estimator
    cluster_balance_threshold, density_exponent
        As for `imblearn.over_sampling.KMeansSMOTE`.
    """

    def _fit_resample(self, X: Any, y: np.ndarray) -> Any:
        self._validate_estimator()
        self._sparsities: list[float] = []
        if X.shape[0] >= self.kmeans_estimator_.n_clusters:
            try:
                with np.errstate(invalid="ignore"):
                    return super()._fit_resample(X, y)
            except (RuntimeError, ValueError):
                # Clusters share the new rows by sparsity, which is zero for identical rows.
                if any(self._sparsities):
                    raise
        warnings.warn("no cluster qualified, so plain SMOTE was used", Adjusted, stacklevel=2)
        plain = over_sampling.SMOTE(
            sampling_strategy=self.sampling_strategy,
            k_neighbors=self.k_neighbors,
            random_state=self.random_state,
        )
        return plain.fit_resample(X, y)

    def _find_cluster_sparsity(self, X: Any) -> float:
        self._sparsities.append(super()._find_cluster_sparsity(X))
        return self._sparsities[-1]
