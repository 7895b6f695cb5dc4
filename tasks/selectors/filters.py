"""Selectors that score each feature, with WEKA's meaning."""

from typing import Any

import numpy as np

from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented
from skewbench.tasks.selectors import contingency
from skewbench.tasks.selectors.ranking import RankingSelector


class _OnBins(RankingSelector):
    def _scores(self, X: np.ndarray, y: np.ndarray, memo: Memo) -> Any:
        bins = contingency.bins_of(X, y, self.categorical_features, memo)
        key = "tables", contingency.as_columns(self.categorical_features)
        return self._measure(memo.once(key, lambda: contingency.cross_tables(bins, y)))


@documented()
class ChiSquare(_OnBins):
    """Chi-square of the table of MDL bins and classes."""

    _measure = staticmethod(contingency.chi_square)


@documented()
class InfoGain(_OnBins):
    """What a feature's MDL bins tell of the class, in bits."""

    _measure = staticmethod(contingency.info_gain)


@documented()
class GainRatio(_OnBins):
    """Information gain over the bins' entropy."""

    _measure = staticmethod(contingency.gain_ratio)


@documented()
class SymmetricalUncertainty(_OnBins):
    """Information gain over the mean of the bins' and the class's entropy."""

    _measure = staticmethod(contingency.symmetrical_uncertainty)


@documented(n_neighbors="The number of hits, and of misses.")
class ReliefF(RankingSelector):
    """How much more a feature differs in a row's nearest misses than in its nearest hits."""

    _parameter_constraints = RankingSelector._parameter_constraints | {
        "n_neighbors": [AT_LEAST_ONE]
    }

    def __init__(
        self,
        k: int | None = None,
        *,
        fraction: float | None = None,
        threshold: float | None = None,
        categorical_features: Any = None,
        n_neighbors: int = 10,
    ) -> None:
        super().__init__(
            k, fraction=fraction, threshold=threshold, categorical_features=categorical_features
        )
        self.n_neighbors = n_neighbors

    def _scores(self, X: np.ndarray, y: np.ndarray, memo: Memo) -> np.ndarray:
        from skewbench.tasks.selectors.relief_kernel import relief

        settings = self.n_neighbors, contingency.as_columns(self.categorical_features)
        return memo.once(("relief", settings), lambda: relief(X, y, *settings))
