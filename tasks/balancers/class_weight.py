"""Cost-sensitive learning."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import has_fit_parameter


class ClassWeighted(ClassifierMixin, BaseEstimator):
    """Fits a classifier with each row weighted inversely to the size of its class."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any) -> Any:
        if not has_fit_parameter(self.estimator, "sample_weight"):
            raise TypeError(
                "by its definition, class-weight needs row weights, and "
                f"{type(self.estimator).__name__} takes none"
            )
        self.classes_, coded, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(X, y, sample_weight=(len(coded) / len(counts) / counts)[coded])
        return self

    def predict(self, X: Any) -> Any:
        return self.estimator_.predict(X)

    @available_if(lambda self: hasattr(self.estimator, "predict_proba"))
    def predict_proba(self, X: Any) -> Any:
        return self.estimator_.predict_proba(X)

    @available_if(lambda self: hasattr(self.estimator, "decision_function"))
    def decision_function(self, X: Any) -> Any:
        return self.estimator_.decision_function(X)
