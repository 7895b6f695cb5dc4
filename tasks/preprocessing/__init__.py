"""The built-in preprocessing steps."""

from typing import Any

from skewbench.tasks.methods.method import Method


def signed_log1p(X: Any) -> Any:
    import numpy as np  # `--help` reads this file's table

    return np.sign(X) * np.log1p(np.abs(X))


PREPROCESSORS = {
    "log1p": Method(
        "sklearn.preprocessing:FunctionTransformer",
        "log(1 + x), mirrored for negative x",
        {"func": signed_log1p},
    ),
    "standardize": Method(
        "sklearn.preprocessing:StandardScaler", "Mean 0 and standard deviation 1"
    ),
    "min-max": Method("sklearn.preprocessing:MinMaxScaler", "The training range becomes 0 to 1"),
}
