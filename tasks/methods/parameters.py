"""What the parameters of skewbench's estimators mean. Many share them, so each is told once."""

import inspect
from collections.abc import Callable
from numbers import Integral
from typing import TypeVar

from sklearn.utils._param_validation import Interval

Estimator = TypeVar("Estimator", bound=type)
AT_LEAST_ONE = Interval(Integral, 1, None, closed="left")

MEANINGS = {
    "random_state": "The seed, or a NumPy RandomState.",
    "sampling_strategy": (
        "The minority's size over the majority's afterwards, as in imbalanced-learn."
    ),
    "k": "How many features to keep.",
    "fraction": "The share of the features to keep, rounded up. With no rule given, half.",
    "threshold": "Keep each feature that scores above this.",
    "categorical_features": "The positions of the columns whose numbers are categories.",
    "estimator": "The classifier that judges features.",
    "folds": "The number of inner folds.",
    "n_estimators": "The number of trees.",
    "learning_rate": "What each tree's contribution is multiplied by.",
    "bootstrap": "Whether each tree grows on a sample with replacement.",
    "max_depth": "The most levels of a tree, or None for no limit.",
    "min_samples_split": "The fewest rows that a node needs to be split: a count or a share.",
    "min_samples_leaf": "The fewest rows in a leaf: a count or a share.",
    "max_features": (
        'The features tried at each node: a count, a share, "sqrt", "log2", or None for all.'
    ),
}


def documented(**special: str) -> Callable[[Estimator], Estimator]:
    """Add `Parameters` to a class's docstring. `special` are the meanings that only it has."""

    def add_section(estimator: Estimator) -> Estimator:
        entries = [
            f"{name} : default={parameter.default!r}\n    {(MEANINGS | special)[name]}"
            for name, parameter in inspect.signature(estimator).parameters.items()
        ]
        summary = inspect.cleandoc(estimator.__doc__ or "")
        estimator.__doc__ = "\n".join([summary, "", "Parameters", "----------", *entries])
        return estimator

    return add_section
