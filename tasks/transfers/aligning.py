"""Transforms that bring each training data set to the scale of the tested one."""

from abc import ABC, abstractmethod

import numpy as np
from sklearn.base import BaseEstimator

from skewbench.tasks.preprocessing import signed_log1p
from skewbench.tasks.preprocessing.scaling import Standardize

Array = np.ndarray


class _EachOnItsOwn(BaseEstimator, ABC):
    @abstractmethod
    def _aligned(self, X: Array, X_tested: Array) -> Array: ...

    def fit_transfer(
        self, X: Array, y: Array, sources: Array, X_tested: Array
    ) -> tuple[Array, Array]:
        aligned = np.empty(X.shape)
        for source in np.unique(sources):
            aligned[sources == source] = self._aligned(X[sources == source], X_tested)
        return aligned, y


class ProjectStandardize(_EachOnItsOwn):
    """Every data set, the tested one too, gets a mean of 0 and a standard deviation of 1."""

    def fit_transfer(
        self, X: Array, y: Array, sources: Array, X_tested: Array
    ) -> tuple[Array, Array]:
        self.tested_ = Standardize().fit(X_tested)
        return super().fit_transfer(X, y, sources, X_tested)

    def _aligned(self, X: Array, X_tested: Array) -> Array:
        return np.asarray(Standardize().fit_transform(X))

    def transform(self, X: Array) -> Array:
        return np.asarray(self.tested_.transform(X))


class Watanabe(_EachOnItsOwn):
    """Watanabe, Kaiya and Kaijiri (2008) scale the tested rows. Scaling the others serves many."""

    def _aligned(self, X: Array, X_tested: Array) -> Array:
        means = X.mean(axis=0)
        factors = np.divide(X_tested.mean(axis=0), means, np.ones(len(means)), where=means != 0)
        return np.asarray(X * factors)


class CamargoCruz(_EachOnItsOwn):
    """Camargo Cruz and Ochimizu (2009): logarithms, shifted to the tested data set's medians."""

    def _aligned(self, X: Array, X_tested: Array) -> Array:
        logs = self.transform(X)
        tested_medians = np.median(self.transform(X_tested), axis=0)
        return np.asarray(logs - np.median(logs, axis=0) + tested_medians)

    def transform(self, X: Array) -> Array:
        return np.asarray(signed_log1p(X))
