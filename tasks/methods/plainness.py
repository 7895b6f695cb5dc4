"""Input that needs none of scikit-learn's checks, which take longer than a small fit does."""

from typing import Any

import numpy as np


def is_plain(X: Any) -> bool:
    is_table = type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size > 0
    return is_table and bool(np.isfinite(X).all())


def are_plain_labels(y: Any, rows: int) -> bool:
    """The numbers from 0 up, each of which occurs."""
    is_column = type(y) is np.ndarray and y.dtype.kind == "i" and y.shape == (rows,)
    return is_column and y.min() == 0 < y.max() < rows and bool(np.bincount(y).all())
