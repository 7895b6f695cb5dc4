"""What is worth knowing about a data set before trusting a benchmark on it."""

from typing import Any

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.datasets.inference.copies import row_patterns
from skewbench.storage.datasets.inference.leaks import suspects


def inspect(dataset: Dataset) -> dict[str, Any]:
    X, y = dataset.X, dataset.y
    sizes, patterns = dataset.class_sizes, row_patterns(X)
    distinct = np.unique(dataset.n_classes * patterns + y)
    conflicting = np.bincount(distinct // dataset.n_classes) > 1
    constant = ~(np.fmin.reduce(X) < np.fmax.reduce(X))
    return {
        "dataset": dataset.name,
        "rows": len(y),
        "features": len(dataset.features),
        "positives": None if dataset.is_multiclass else int(sizes[1]),
        "imbalance": sizes.max() / sizes.min(),
        "missing": int(np.isnan(X).sum()),
        "duplicates": len(y) - len(distinct),
        "conflicts": int(conflicting[patterns].sum()),
        "constant": ", ".join(np.array(dataset.features)[constant]),
        "near_perfect": ", ".join(suspect.feature for suspect in suspects(dataset)),
        "classes": dataset.n_classes,
    }
