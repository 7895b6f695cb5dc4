"""The kinds of step that come before the classifier. Each takes a stage to the next."""

from abc import ABC, abstractmethod
from collections import defaultdict, deque
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Features, Role
from skewbench.tasks.methods.memo import SharesWork, fit_sharing
from skewbench.tasks.preprocessing.encoding import codes
from skewbench.tasks.steps.stage import Stage
from skewbench.tasks.steps.step import Step, Training


class Prepare(Step, ABC):
    changes_test_rows: ClassVar[bool] = True

    @abstractmethod
    def apply(self, estimator: Any, stage: Stage, training: Training) -> Stage:
        """Fit the estimator, and give the rows that it leaves."""


class Transform(Prepare):
    """Changes the columns of the training and the test rows alike."""

    def apply(self, estimator: Any, stage: Stage, training: Training) -> Stage:
        fit_sharing(estimator, *training)
        X_test = None if stage.X_test is None else estimator.transform(stage.X_test)
        features = stage.features
        if hasattr(estimator, "names_after"):
            features = estimator.names_after(features)
        return stage.changed(X=estimator.transform(stage.X), X_test=X_test, features=features)


class Select(Transform):
    timed_in = "select_seconds"

    def apply(self, estimator: Any, stage: Stage, training: Training) -> Stage:
        return replace(super().apply(estimator, stage, training), selected=True)


class Transfer(Prepare):
    """Fits the training rows to the tested project's features."""

    timed_in = "balance_seconds"

    def apply(self, estimator: Any, stage: Stage, training: Training) -> Stage:
        X, y, roles = estimator.fit_transfer(stage.X, stage.y, stage.roles, stage.X_test)
        return stage.changed(X=X, y=y, roles=roles, X_test=estimator.transform(stage.X_test))


class Resample(Prepare):
    """Adds and drops training rows."""

    timed_in = "balance_seconds"
    changes_test_rows = False

    def apply(self, estimator: Any, stage: Stage, training: Training) -> Stage:
        shared = {"memo": training.memo} if isinstance(estimator, SharesWork) else {}
        X, y = estimator.fit_resample(training.X, training.y, **shared)
        if stage.origin is None:
            return stage.changed(X=X, y=y, roles={})
        # The split is still to come, so it must be known which rows are real, and which are copies.
        sources = _sources(stage, estimator.sample_indices_, X, y)
        is_new, roles = sources < 0, {}
        if Role.COPY in stage.roles:
            nobodys_copy = -1 - np.arange(len(y))
            roles[Role.COPY] = np.where(is_new, nobodys_copy, stage.roles[Role.COPY][sources])
        origin = np.where(is_new, -1, stage.origin[sources])
        return stage.changed(X=X, y=y, roles=roles, origin=origin)


def _sources(before: Stage, indices: np.ndarray | None, X: Features, y: np.ndarray) -> np.ndarray:
    """Which earlier row each row is. A new row, or a second copy of an old one, gets -1."""
    if indices is not None and len(indices) == len(y):
        return np.where(pd.Series(indices).duplicated(), -1, indices)
    unused: dict[bytes, deque[int]] = defaultdict(deque)
    for position, row in enumerate(_labelled(before.X, before.y)):
        unused[row.tobytes()].append(position)
    equal_rows = (unused.get(row.tobytes()) for row in _labelled(X, y))
    return np.array([positions.popleft() if positions else -1 for positions in equal_rows])


def _labelled(X: Features, y: np.ndarray) -> np.ndarray:
    return np.column_stack([codes(X), y])
