"""`calibrate="prior"` must know the class sizes that a classifier learns from."""

import sys
from collections.abc import Iterator
from typing import Any

from skewbench.matrix.dependencies import is_users

# The correction reads these on the classifier itself, and knows nothing of the others.
READ = ("class_weight", "sampling_strategy", "scale_pos_weight", "is_unbalance")
UNREAD = (
    "auto_class_weights",
    "class_prior",
    "class_weights",
    "neg_bagging_fraction",
    "pos_bagging_fraction",
    "priors",
    "unbalance",
    "unbalanced_sets",
)


def hidden_balancing(classifier: Any) -> Iterator[str]:
    """Each way in which the classifier may shift the classes' odds, unseen by the correction."""
    parameters = classifier.get_params() if hasattr(classifier, "get_params") else vars(classifier)
    vouches = "class_weight" in vars(type(classifier))
    if _is_fitted_by_users_code(classifier) and not vouches:
        yield (
            "its `fit` is your own code "
            "(if it balances nothing, write class_weight = None in the class)"
        )
    for name, value in parameters.items():
        if hasattr(value, "fit_resample"):
            yield f"it resamples inside, with {type(value).__name__}"
        elif _is_fitted_by_users_code(value):
            yield f"it holds {type(value).__name__}, whose `fit` is your own code"
        elif (
            name.rpartition("__")[2] in (*READ, *UNREAD)
            and value is not None
            and value is not False
        ):
            is_read = name in READ and isinstance(getattr(classifier, name, None), _readable(name))
            if not is_read:
                yield f"it balances through `{name}`"


def _readable(name: str) -> Any:
    return str | float if name == "sampling_strategy" else str | dict | int | float


def _is_fitted_by_users_code(estimator: Any) -> bool:
    if not hasattr(estimator, "predict"):
        return False
    home = getattr(getattr(estimator, "fit", None), "__module__", None)
    return home == "__main__" or is_users(sys.modules.get(str(home)))
