"""Every estimator gets the classes 0 to k − 1, even where its rows lack one of the data set's.

XGBoost refuses a gap in the numbers, and much code that counts with `bincount` would misread one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.base import clone

from skewbench.tasks.methods.memo import Memo, SharesWork, fit_sharing
from skewbench.tasks.methods.method import BY_CLASS
from skewbench.tasks.methods.wrapping import Wrapping


def skips_a_class(y: Any) -> bool:
    """Labels of another kind, which a user may give a pipeline by hand, are left as they are."""
    y = np.asarray(y)
    return y.dtype.kind == "i" and y.min() >= 0 and not np.bincount(y).all()


def numbered_for(estimator: Any, y: Any) -> Any:
    """Each row's position among the classes that occur.

    Where the estimator's parameters name classes, they are changed to match.
    """
    if not skips_a_class(y):
        return y
    classes, positions = np.unique(y, return_inverse=True)
    parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
    for name, values in parameters.items():
        if name.endswith(BY_CLASS) and isinstance(values, Mapping):
            moved = {new: values[old] for new, old in enumerate(classes.tolist()) if old in values}
            estimator.set_params(**{name: moved})
    return positions.astype(classes.dtype)


def numbered_as(y: np.ndarray, positions: Any) -> np.ndarray:
    """The way back from `numbered_for`."""
    return np.asarray(
        np.unique(y)[np.ravel(positions).astype(int)] if skips_a_class(y) else positions
    )


class Renumbered(Wrapping):
    """A classifier that learns consecutive numbers, and answers in those that it was given."""

    wraps = "estimator"

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **keys: Any) -> "Renumbered":
        self.classes_, self.estimator_ = np.unique(y), clone(self.estimator, safe=False)
        self.estimator_.fit(X, numbered_for(self.estimator_, y), **keys)
        return self

    @property
    def threshold_(self) -> Any:
        return self.estimator_.threshold_

    def predict(self, X: Any) -> np.ndarray:
        return numbered_as(self.classes_, super().predict(X))


def fitted_classifier(
    classifier: Any, X: Any, y: np.ndarray, memo: Memo | None = None, **keys: Any
) -> Any:
    if not isinstance(classifier, SharesWork) and skips_a_class(
        y
    ):  # skewbench's own take any labels
        classifier = Renumbered(classifier)
    fit_sharing(classifier, X, y, memo, **keys)
    return classifier
