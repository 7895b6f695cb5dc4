"""Cost-sensitive learning."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from skewbench.tasks.methods.memo import Memo, SharesWork
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.methods.wrapping import Wrapping


class ClassWeighted(SharesWork, Wrapping):
    """Fits a classifier with each row weighted inversely to the size of its class."""

    wraps = "estimator"

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    @property
    def nests_in(self) -> str:
        return f"estimator__{getattr(self.estimator, 'nests_in', None)}"

    def smaller(self, counts: list[int], X: Any) -> Any:
        return self.estimator_.smaller(counts, X)

    def fit(self, X: Any, y: Any, memo: Memo | None = None) -> Any:
        if not has_fit_parameter(self.estimator, "sample_weight"):
            raise TypeError(
                "by its definition, class-weight needs row weights, and "
                f"{type(self.estimator).__name__} takes none"
            )
        self.classes_, coded, counts = np.unique(y, return_inverse=True, return_counts=True)
        weights = (len(coded) / len(counts) / counts)[coded]
        classifier = clone(self.estimator, safe=False)
        self.estimator_ = fitted_classifier(classifier, X, y, memo, sample_weight=weights)
        return self
