"""Work that the methods of several cells share, such as ranking the features of a training set."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")


class Memo:
    """What was computed from one training set. The cache keeps it with those rows."""

    def __init__(self, threads: int = 1) -> None:
        self.threads = threads  # for work that gives the same result on any number of them
        self.known: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self.known:
            self.known[key] = compute()
        result: T = self.known[key]
        return result


def contents_of(*arrays: np.ndarray) -> tuple[bytes, ...]:
    """A key for work on arrays that a library may have copied."""
    return tuple(hashlib.sha256(np.ascontiguousarray(array).data).digest() for array in arrays)


class SharesWork:
    """Marks an estimator whose `fit` takes the `memo` of the very rows that it is given."""


def fit_sharing(estimator: Any, X: Any, y: Any, memo: Memo | None, **keys: Any) -> None:
    if memo is not None and isinstance(estimator, SharesWork):
        keys["memo"] = memo
    estimator.fit(X, y, **keys)
