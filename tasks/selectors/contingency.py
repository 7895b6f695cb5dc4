"""Tables of bins × classes, and the measures on them, for all features at once."""

from typing import Any

import numpy as np
from scipy.special import entr

from skewbench.tasks.methods.memo import Memo

Array = np.ndarray


def as_columns(categorical: Any) -> tuple[int, ...]:
    return () if categorical is None else tuple(categorical)


def bins_of(X: Array, y: Array, categorical: Any, memo: Memo) -> Array:
    from skewbench.tasks.selectors.discretization import discretize

    columns = as_columns(categorical)
    return memo.once(("bins", columns), lambda: discretize(X, y, columns))


def cross_tables(bins: Array, other: Array) -> Array:
    shape = len(bins), int(bins.max()) + 1, int(other.max()) + 1
    cells = (np.arange(len(bins))[:, None] * shape[1] + bins) * shape[2] + other
    return np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)


def _entropy(counts: Array) -> Array:
    flat = counts.reshape(len(counts), -1)
    return np.asarray(entr(flat / flat.sum(axis=1, keepdims=True)).sum(axis=1) / np.log(2))


def _share(part: Array, whole: Array) -> Array:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)


def chi_square(tables: Array) -> Array:
    expected = (
        tables.sum(axis=2, keepdims=True) * tables.sum(axis=1, keepdims=True) / tables[0].sum()
    )
    return np.asarray(_share((tables - expected) ** 2, expected).sum(axis=(1, 2)))


def info_gain(tables: Array) -> Array:
    gain = _entropy(tables.sum(axis=1)) + _entropy(tables.sum(axis=2)) - _entropy(tables)
    return np.where(gain > 1e-12, gain, 0.0)


def gain_ratio(tables: Array) -> Array:
    return _share(info_gain(tables), _entropy(tables.sum(axis=2)))


def symmetrical_uncertainty(tables: Array) -> Array:
    entropies = _entropy(tables.sum(axis=1)) + _entropy(tables.sum(axis=2))
    return _share(2 * info_gain(tables), entropies)
