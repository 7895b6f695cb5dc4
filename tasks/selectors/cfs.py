"""Hall's correlation-based feature selection, with WEKA's best-first search."""

import heapq
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.parameters import AT_LEAST_ONE, documented
from skewbench.tasks.selectors.contingency import bins_of, cross_tables, symmetrical_uncertainty
from skewbench.tasks.selectors.ranking import SupervisedSelector


@documented(
    patience="The search ends after so many steps with no gain.",
    locally_predictive="Whether to add features that are closer to the class than to any "
    "chosen one.",
)
class CFS(SupervisedSelector):
    """A subset that is tied to the class and not to itself."""

    _parameter_constraints = {"patience": [AT_LEAST_ONE], "locally_predictive": ["boolean"]}

    def __init__(
        self,
        *,
        patience: int = 5,
        locally_predictive: bool = True,
        categorical_features: Any = None,
    ) -> None:
        self.patience = patience
        self.locally_predictive = locally_predictive
        self.categorical_features = categorical_features

    def _choose(self, X: np.ndarray, y: np.ndarray, memo: Memo) -> np.ndarray:
        bins = bins_of(X, y, self.categorical_features, memo)
        relevance = symmetrical_uncertainty(cross_tables(bins, y))

        @cache
        def redundancy(feature: int) -> np.ndarray:
            shared = symmetrical_uncertainty(cross_tables(bins, bins[feature]))
            # A feature left in one bin tells nothing, and WEKA counts it as wholly redundant.
            return np.where((bins.max(axis=1) == 0) | (bins[feature].max() == 0), 1.0, shared)

        chosen = list(self._search(relevance, redundancy)) or [int(relevance.argmax())]
        if self.locally_predictive:
            for feature in np.argsort(-relevance, kind="stable"):
                if feature not in chosen and all(
                    redundancy(member)[feature] <= relevance[feature] for member in chosen
                ):
                    chosen.append(int(feature))
        return np.isin(np.arange(X.shape[1]), chosen)

    def _search(
        self, relevance: np.ndarray, redundancy: Callable[[int], np.ndarray]
    ) -> frozenset[int]:
        best: frozenset[int] = frozenset()
        best_merit, stale = 0.0, 0
        frontier, seen = [(0.0, 0, best)], {best}
        while frontier and stale < self.patience:
            subset = heapq.heappop(frontier)[2]
            members = sorted(subset)
            overlap = sum((redundancy(member) for member in members), np.zeros(len(relevance)))
            inside = sum(
                redundancy(member)[other]
                for member in members
                for other in members
                if other != member
            )
            spread = np.sqrt(len(members) + 1 + inside + 2 * overlap)
            merits = (relevance[members].sum() + relevance) / spread
            stale += 1
            for feature, merit in enumerate(merits):
                if (larger := subset | {feature}) not in seen:
                    seen.add(larger)
                    heapq.heappush(frontier, (-merit, len(seen), larger))
                    if merit > best_merit + 1e-5:
                        best, best_merit, stale = larger, merit, 0
        return best
