"""MAHAKIL, after Bennin, Keung, Phannachitta, Monden and Mensah (2018)."""

import warnings
from typing import Any

import numpy as np

from skewbench.tasks.balancers.sampler import DenseSampler
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.parameters import documented
from skewbench.tasks.preprocessing.scaling import StandardUnits


@documented()
class MAHAKIL(DenseSampler):
    """Pairs far and near rows by Mahalanobis distance, and breeds means of parents and children."""

    def __init__(self, *, sampling_strategy: Any = "auto") -> None:
        super().__init__(sampling_strategy=sampling_strategy)

    def _new_rows(self, rows: np.ndarray, count: int) -> np.ndarray:
        ranked = rows[np.argsort(-_squared_distances(rows).round(8), kind="stable")]
        pairs = max(len(rows) // 2, 1)
        line, generations = np.stack([ranked[:pairs], ranked[-pairs:]], axis=1), []
        while pairs * (line.shape[1] - 2) < count:
            # Along a pair's line, a row's neighbours are the parents it has not mated with yet.
            children = (line[:, :-1] + line[:, 1:]) / 2
            generations.append(children.reshape(-1, rows.shape[1]))
            line = np.insert(line, np.arange(1, line.shape[1]), children, axis=1)
        return np.vstack(generations)[:count]


def _squared_distances(rows: np.ndarray) -> np.ndarray:
    """From the centre, up to a common factor. Features that follow from others do not count."""
    standard = StandardUnits(rows, np.ones(rows.shape[1], bool)).rows
    directions, lengths, _ = np.linalg.svd(standard, full_matrices=False)
    spanned = lengths > 1e-7 * lengths[0]
    if spanned.sum() < len(rows) - 1:
        return np.asarray((directions[:, spanned] ** 2).sum(axis=1))
    # With no more rows than features, all have the same Mahalanobis distance.
    message = "the minority has too few rows for a covariance, so standardised distances were used"
    warnings.warn(message, Adjusted, stacklevel=2)
    return np.asarray((standard**2).mean(axis=1))
