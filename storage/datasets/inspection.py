"""What is worth knowing about a data set before trusting a benchmark on it."""

from typing import Any

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Dataset

NEAR_PERFECT_AUC = 0.98


def inspect(dataset: Dataset) -> dict[str, Any]:
    X, y = dataset.X, dataset.y
    positives = int(y.sum())
    patterns = dataset.row_patterns()
    copies, positive_copies = np.bincount(patterns), np.bincount(patterns, y)
    conflicting = (positive_copies > 0) & (positive_copies < copies)
    constant = ~(np.fmin.reduce(X) < np.fmax.reduce(X))
    return {
        "dataset": dataset.name,
        "rows": len(y),
        "features": len(dataset.features),
        "positives": positives,
        "imbalance": max(positives, len(y) - positives) / min(positives, len(y) - positives),
        "missing": int(np.isnan(X).sum()),
        "duplicates": len(y) - len(copies) - int(conflicting.sum()),
        "conflicts": int(copies[conflicting].sum()),
        "constant": ", ".join(np.array(dataset.features)[constant]),
        "near_perfect": ", ".join(
            name
            for name, values in zip(dataset.features, X.T)
            if _separation(values, y, name in dataset.categories) >= NEAR_PERFECT_AUC
        ),
    }


def _separation(values: np.ndarray, y: np.ndarray, categorical: bool) -> float:
    """The AUC of one feature alone, in its better direction."""
    if categorical:
        values = pd.Series(y).groupby(values, dropna=False).transform("mean").to_numpy()
    positives, negatives = np.sort(values[y == 1]), np.sort(values[y == 0])
    below = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
    auc = float(below.mean()) / (2 * len(negatives))
    return max(auc, 1 - auc)
