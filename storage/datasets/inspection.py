"""What is worth knowing about a data set before trusting a benchmark on it."""

from typing import Any

import numpy as np

from skewbench.storage.datasets.copies import row_patterns
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.datasets.leaks import suspects


def inspect(dataset: Dataset) -> dict[str, Any]:
    X, y = dataset.X, dataset.y
    positives = int(y.sum())
    patterns = row_patterns(X)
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
        "near_perfect": ", ".join(suspect.feature for suspect in suspects(dataset)),
    }
