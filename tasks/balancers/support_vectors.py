"""SVM-SMOTE asks for the same support vectors once for each class that it raises."""

import copy
from typing import Any, Self

import numpy as np
from imblearn.over_sampling import SVMSMOTE
from sklearn.svm import SVC

from skewbench.tasks.methods.memo import Memo, contents_of


def with_one_fit(sampler: Any, memo: Memo) -> Any:
    if not isinstance(sampler, SVMSMOTE) or sampler.svm_estimator is not None:
        return sampler
    sampler = copy.copy(sampler)
    sampler.svm_estimator = _SharedSVC()
    sampler.svm_estimator.memo = memo
    return sampler


class _SharedSVC(SVC):
    memo: Memo

    def __sklearn_clone__(self) -> Self:
        return copy.copy(self)

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.support_ = self.memo.once(
            ("support", *contents_of(X, y)), lambda: SVC().fit(X, y).support_
        )
        return self
