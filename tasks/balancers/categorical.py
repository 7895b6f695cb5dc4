"""SMOTE's forms for categories, with imbalanced-learn's very rows in a fraction of its time."""

from typing import Any

import numpy as np
from imblearn import over_sampling
from imblearn.metrics.pairwise import ValueDifferenceMetric
from scipy.stats import mode
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder
from sklearn.utils import check_random_state, gen_batches

Array = np.ndarray
DISTANCES_AT_ONCE = 2**17


def smote_nc(categorical: list[int], **parameters: Any) -> over_sampling.SMOTENC:
    encoder = _DecodesDensely(handle_unknown="ignore")
    return over_sampling.SMOTENC(categorical, categorical_encoder=encoder, **parameters)


class _DecodesDensely(OneHotEncoder):
    def inverse_transform(self, X: Any) -> Any:
        # On a sparse matrix, it would loop over the rows in Python for each feature.
        return super().inverse_transform(X.astype(np.int8).toarray())


class SMOTEN(over_sampling.SMOTEN):
    """It measures between categories once, and never holds the distances of all pairs of rows."""

    def _fit_resample(self, X: Array, y: Array) -> tuple[Array, Array]:
        if not isinstance(self.k_neighbors, int):
            return super()._fit_resample(X, y)
        encoder = OrdinalEncoder(dtype=np.int32)
        coded = encoder.fit_transform(X)
        shares = ValueDifferenceMetric().fit(coded, y).proba_per_class_
        between_categories = [np.abs(table[:, None] - table).sum(axis=2) ** 2 for table in shares]
        blocks, labels = [X], [y]
        for label, count in self.sampling_strategy_.items():
            if count:
                rows = coded[y == label]
                drawn = check_random_state(self.random_state).choice(len(rows), count)
                starts, positions = np.unique(rows[drawn], axis=0, return_inverse=True)
                neighbours = _nearest(rows, starts, between_categories, self.k_neighbors + 1)
                commonest = mode(rows[neighbours], axis=1).mode
                blocks.append(encoder.inverse_transform(commonest)[positions.ravel()])
                labels.append(np.full(count, label))
        return np.vstack(blocks), np.concatenate(labels)


def _nearest(rows: Array, starts: Array, between_categories: list[Array], k: int) -> Array:
    to_rows = [table[:, column] for table, column in zip(between_categories, rows.T)]
    found = np.empty((len(starts), k), int)
    for batch in gen_batches(len(starts), max(DISTANCES_AT_ONCE // len(rows), 1)):
        distances = sum(table[column] for table, column in zip(to_rows, starts[batch].T))
        found[batch] = np.argpartition(distances, k - 1, axis=1)[:, :k]
    return found
