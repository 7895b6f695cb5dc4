"""Confusion matrices, and each class's recall."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import TWO_CLASSES
from skewbench.tasks.metrics.two_classes import share_of


def class_names(described: Mapping[str, Any]) -> list[str]:
    """From a row of a store's `datasets`. One from the first release tells only its positives."""
    return list(described["classes"] if np.ndim(described.get("classes", 0)) else TWO_CLASSES)


def class_sizes(described: Mapping[str, Any]) -> list[int]:
    if np.ndim(described.get("class_sizes", 0)):
        return list(described["class_sizes"])
    return [described["rows"] - described["positives"], described["positives"]]


class Confusion(NamedTuple):
    dataset: str
    method: str
    classes: list[str]
    sizes: list[int]  # in the whole data set
    # True × predicted, summed over the folds, as a mean over repeats and other factors.
    counts: np.ndarray

    @property
    def shares(self) -> np.ndarray:
        """Of each true class's rows."""
        return np.asarray(share_of(self.counts, self.counts.sum(axis=1, keepdims=True)))


def recalls(confusions: Sequence[Confusion], factor: str) -> pd.DataFrame:
    rows = [
        (matrix.dataset, matrix.method, name, size, recall)
        for matrix in confusions
        for name, size, recall in zip(matrix.classes, matrix.sizes, matrix.shares.diagonal())
    ]
    return pd.DataFrame(rows, columns=["dataset", factor, "class", "rows", "recall"])


def in_long_form(confusions: Sequence[Confusion], factor: str) -> pd.DataFrame:
    rows = [
        (matrix.dataset, matrix.method, matrix.classes[true], matrix.classes[predicted], count)
        for matrix in confusions
        for (true, predicted), count in np.ndenumerate(matrix.counts)
    ]
    return pd.DataFrame(rows, columns=["dataset", factor, "class", "predicted", "rows"])
