"""Any sampler as a pipeline step that copes with categories and with tiny minorities."""

import copy
import warnings
from typing import Any

import numpy as np
import pandas as pd
from imblearn import over_sampling, under_sampling
from imblearn.under_sampling.base import BaseCleaningSampler
from sklearn.base import BaseEstimator

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.balancers.categorical import SMOTEN, smote_nc
from skewbench.tasks.balancers.levels import (
    COMBINED,
    asked_for,
    cleaner_of,
    sizes_to_reach,
    smote_of,
    with_ratio_per_class,
)
from skewbench.tasks.balancers.rose import ROSE
from skewbench.tasks.balancers.sharing import sharing_work
from skewbench.tasks.balancers.smote import SMOTE
from skewbench.tasks.methods.memo import Memo, SharesWork
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.methods.numbering import numbered_as, numbered_for
from skewbench.tasks.preprocessing.encoding import OneHot, category_columns, codes, from_codes
from skewbench.tasks.preprocessing.scaling import StandardUnits

NEIGHBOURS_IN_MINORITY = {
    "k_neighbors": (
        over_sampling.SMOTE,
        over_sampling.KMeansSMOTE,
        over_sampling.BorderlineSMOTE,
        over_sampling.SVMSMOTE,
    ),
    "n_neighbors": (over_sampling.ADASYN, under_sampling.NearMiss),
}
INTERPOLATING = (over_sampling.ADASYN, *NEIGHBOURS_IN_MINORITY["k_neighbors"])
# The library has no error types of its own for these, only words.
NO_STARTING_ROW = {
    over_sampling.ADASYN: "Not any neig",
    over_sampling.SVMSMOTE: "considered as noise",
}


class Balancer(SharesWork, BaseEstimator):
    """With `standardize`, the sampler sees standardised numbers, and its rows are scaled back.

    With `compiled`, it finds its neighbours by the compiled search, which a fold's samplers share.
    """

    def __init__(self, sampler: Any, standardize: bool = False, compiled: bool = False) -> None:
        self.sampler = sampler
        self.standardize = standardize
        self.compiled = compiled

    def fit(self, X: Features, y: Any) -> "Balancer":
        self.fit_resample(X, y)
        return self

    def fit_resample(
        self, X: Features, y: Any, memo: Memo | None = None
    ) -> tuple[Features, np.ndarray]:
        y, memo = np.asarray(y), memo or Memo()
        balance = self._balanced if len(np.unique(y)) < 3 else self._levelled
        X, y = balance(self.sampler, X, y, memo)
        self.classes_, self.counts_ = np.unique(y, return_counts=True)
        return X, y

    def _levelled(
        self, sampler: Any, X: Features, y: np.ndarray, memo: Memo
    ) -> tuple[Features, np.ndarray]:
        """Samplers that interpolate take each class in turn, so a tiny one holds back no other."""
        if isinstance(sampler, COMBINED):
            X, y = self._levelled(smote_of(sampler), X, y, memo)
            X, y = self._balanced(cleaner_of(sampler), X, y, memo)
            self.sample_indices_ = None
            return X, y
        sampler = with_ratio_per_class(sampler, y)
        if not isinstance(sampler, INTERPOLATING):
            return self._balanced(sampler, X, y, memo)
        blocks, labels = [codes(X)], [y]
        for label, size in sizes_to_reach(sampler, y).items():
            for_class = asked_for(sampler, {label: size})
            rows, row_labels = self._balanced(for_class, X, y, memo, int((y == label).sum()))
            blocks.append(codes(rows)[len(y) :])
            labels.append(row_labels[len(y) :])
        if len(blocks) == 1:
            _adjusted("it added and removed no row")
        self.sample_indices_, rows = None, np.vstack(blocks, dtype=np.float64)
        return from_codes(rows, X) if category_columns(X) else rows, np.concatenate(labels)

    def _balanced(
        self, sampler: Any, X: Features, y: np.ndarray, memo: Memo, minority: int | None = None
    ) -> tuple[Features, np.ndarray]:
        counts = np.unique(y, return_counts=True)[1]
        self.sampler_ = _within_reach(copy.deepcopy(sampler), counts, minority or int(counts.min()))
        self.sample_indices_ = None
        if self.sampler_ is None:
            return X, y
        if not category_columns(X):
            # Samplers cast new rows to the input's type, which would truncate integers.
            rows = np.asarray(X, dtype=np.float64)
            return self._resampled(rows, y, np.ones(X.shape[1], bool), memo)
        if coded := _on_codes(self.sampler_, X):
            self.sampler_ = coded
            rows, y = self._resampled(codes(X), y, (X.dtypes != "category").to_numpy(), memo)
            return from_codes(rows, X), y
        encoder = OneHot().fit(X)
        rows, y = self._resampled(encoder.transform(X), y, encoder.level_ < 0, memo)
        return encoder.inverse_transform(rows), y

    def _resampled(
        self, X: np.ndarray, y: np.ndarray, numeric: np.ndarray, memo: Memo
    ) -> tuple[np.ndarray, np.ndarray]:
        units = StandardUnits(X, numeric) if self.standardize else None
        sampler = sharing_work(self.sampler_, memo, compiled=self.compiled)
        # A copy, for a user's sampler may write to its input.
        shown = (units.rows if units else X).copy()
        rows, labels = _resample(sampler, shown, numbered_for(sampler, y.copy()))
        labels = numbered_as(y, labels)
        self.sample_indices_ = getattr(sampler, "sample_indices_", None)
        rows = units.restored(rows) if units else rows
        if len(labels) == len(y) and _as_set(rows, labels) == _as_set(X, y):
            _adjusted("it added and removed no row")
        return rows, labels


def _as_set(X: np.ndarray, y: np.ndarray) -> set[bytes]:
    return set(map(np.ndarray.tobytes, np.column_stack([X, y])))


def check_sampler(sampler: Any) -> None:
    """Refuse a ratio that the sampler would fail on, or ignore."""
    if not isinstance(getattr(sampler, "sampling_strategy", None), float):
        return
    if isinstance(sampler, BaseCleaningSampler):
        raise ValueError(
            "it drops the rows that its rule finds, however many, so it takes no `ratio`."
        )
    if isinstance(sampler, COMBINED) and sampler.smote is not None:
        raise ValueError("it would ignore this `ratio`. Give the ratio to its `smote`.")


def _resample(sampler: Any, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    try:
        rows, labels = sampler.fit_resample(X, y)
    except (ValueError, RuntimeError) as error:
        message = str(error)
        if isinstance(sampler, over_sampling.ADASYN) and "No samples will be generated" in message:
            return X, y  # each row's share of the new ones rounds to zero
        if any(
            isinstance(sampler, kind) and sign in message for kind, sign in NO_STARTING_ROW.items()
        ):
            _adjusted("no minority row lies on the class border, so plain SMOTE was used")
            neighbours = getattr(sampler, "k_neighbors", None) or sampler.n_neighbors
            plain = over_sampling.SMOTE(
                sampling_strategy=sampler.sampling_strategy,
                k_neighbors=neighbours,
                random_state=sampler.random_state,
            )
            return _resample(plain, X, y)
        raise
    rows, labels = np.asarray(rows, dtype=np.float64), np.asarray(labels).astype(y.dtype)
    if len(rows) != len(labels) or rows.shape[1:] != X.shape[1:] or not np.isfinite(rows).all():
        raise ValueError(
            "the sampler must return finite rows with the same columns, and one label for each"
        )
    if not len(labels) or (labels == labels[0]).all():
        raise ValueError("by its definition, the method removed every row of one class here")
    return rows, labels


def _adjusted(message: str) -> None:
    warnings.warn(message, Adjusted, stacklevel=3)


def _within_reach(sampler: Any, counts: np.ndarray, minority: int) -> Any:
    """The sampler with no more neighbours than there are rows, or None if it has nothing to do."""
    combined = isinstance(sampler, COMBINED)
    ratio = getattr((combined and sampler.smote) or sampler, "sampling_strategy", None)
    if isinstance(ratio, float) and int(ratio * counts.max()) <= minority:
        if combined:
            _adjusted(f"the classes already meet the ratio {ratio:g}, so they were only cleaned")
            return cleaner_of(sampler)
        _adjusted(f"the classes already meet the ratio {ratio:g}, so they were left alone")
        return None
    if combined and sampler.smote is not None:
        sampler.smote = _within_reach(sampler.smote, counts, minority)
    elif combined and minority <= 5:
        neighbours = max(minority - 1, 1)
        _adjusted("the number of neighbours was lowered to fit the minority")
        sampler.smote = over_sampling.SMOTE(
            sampling_strategy=ratio, k_neighbors=neighbours, random_state=sampler.random_state
        )
    interpolates = isinstance(sampler, (*COMBINED, *INTERPOLATING))
    if interpolates and minority == 1:
        _adjusted("the one minority row has no neighbour, so it was copied")
        return over_sampling.RandomOverSampler(
            sampling_strategy=ratio, random_state=sampler.random_state
        )
    limits = {
        name: minority - interpolates
        for name, kinds in NEIGHBOURS_IN_MINORITY.items()
        if isinstance(sampler, kinds)
    }
    if limits:
        limits["m_neighbors"] = int(counts.sum()) - 1
    for name, most in limits.items():
        if isinstance(wanted := getattr(sampler, name, None), int) and wanted > most:
            _adjusted("the number of neighbours was lowered to fit the minority")
            setattr(sampler, name, most)
    return sampler


def _on_codes(sampler: Any, X: pd.DataFrame) -> Any:
    """The sampler in a form that takes categories as they are, if it has one."""
    if type(sampler) is ROSE:
        return sampler.set_params(categorical_features=category_columns(X))
    if type(sampler) not in (over_sampling.SMOTE, SMOTE):
        return None
    parameters = {
        name: getattr(sampler, name)
        for name in ("sampling_strategy", "k_neighbors", "random_state")
    }
    if len(categorical := category_columns(X)) == X.shape[1]:
        return (SMOTEN if type(sampler) is SMOTE else over_sampling.SMOTEN)(**parameters)
    return smote_nc(categorical, **parameters)
