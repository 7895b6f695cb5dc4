"""What skewbench's own classifiers have in common."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from skewbench.tasks.methods.memo import Memo, SharesWork
from skewbench.tasks.methods.plainness import are_plain_labels, is_plain
from skewbench.tasks.methods.predicting import as_columns, likeliest


class Training(NamedTuple):
    X: np.ndarray
    y: np.ndarray  # the classes' numbers
    weight: np.ndarray | None
    memo: Memo
    n_classes: int = 2

    @property
    def membership(self) -> np.ndarray:
        """Classes × rows: each row's weight in its own class."""
        in_class = self.y == np.arange(self.n_classes)[:, None]
        return np.asarray(in_class * (1.0 if self.weight is None else self.weight))


def from_log_odds(joint: np.ndarray) -> np.ndarray:
    """Probabilities, from rows × classes of their logarithms up to a constant."""
    return np.asarray(
        expit(joint[:, 1] - joint[:, 0]) if joint.shape[1] == 2 else softmax(joint, axis=1)
    )


class Classifier(SharesWork, ClassifierMixin, BaseEstimator):
    """Subclasses give `_fit`, and `_probability`: of a 1 or, with more classes, of each."""

    takes_many_classes = True

    def fit(self, X: Any, y: Any, sample_weight: Any = None, memo: Memo | None = None) -> Any:
        self._validate_params()
        memo = memo or Memo()
        X, self.classes_, y, names = memo.once("checked", lambda: self._checked(X, y))
        if len(self.classes_) > 2 and not self.takes_many_classes:
            raise ValueError("Only binary classification is supported.")
        self.n_features_in_ = X.shape[1]
        if names is not None:
            self.feature_names_in_ = names
        if sample_weight is not None:
            sample_weight = _check_sample_weight(
                sample_weight, X, dtype=np.float64, ensure_non_negative=True
            )
            if not sample_weight.all():
                X, y, sample_weight = (array[sample_weight > 0] for array in (X, y, sample_weight))
                memo = Memo(memo.threads)
        if not len(y) or y.min() == y.max():
            raise ValueError(
                "The rows with a weight above zero hold one class only; two are needed."
            )
        self._fit(Training(X, y, sample_weight, memo, len(self.classes_)))
        return self

    def _checked(self, X: Any, y: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, Any]:
        if is_plain(X) and are_plain_labels(y, len(X)):
            self.__dict__.pop("feature_names_in_", None)
            return X, np.arange(y.max() + 1, dtype=y.dtype), y, None
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, coded = np.unique(y, return_inverse=True)
        return X, classes, coded, getattr(self, "feature_names_in_", None)

    def _rows(self, X: Any) -> np.ndarray:
        if hasattr(self, "classes_") and is_plain(X) and X.shape[1] == self.n_features_in_:
            return np.asarray(X)
        check_is_fitted(self, "classes_")
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def predict_proba(self, X: Any) -> np.ndarray:
        return as_columns(self._probability(self._rows(X)))

    def predict(self, X: Any) -> np.ndarray:
        numbers = likeliest(self._probability(self._rows(X)))
        return np.asarray(self.classes_[numbers])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = self.takes_many_classes
        return tags
