"""The rows of a cell between two of its steps."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Features, Role, Split
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.preprocessing.encoding import take_rows


class FittedStep(NamedTuple):
    slot: str
    estimator: Any
    changes_test_rows: bool


@dataclass(frozen=True)
class Stage:
    X: Features
    y: np.ndarray
    # Before the split, each row's position in the data set, or -1 for a synthetic one.
    origin: np.ndarray | None
    roles: dict[Role, np.ndarray] = field(default_factory=dict)  # until the rows are balanced
    X_test: Features = None
    y_test: np.ndarray | None = None
    origin_test: np.ndarray | None = None
    n_train: int = 0  # real training rows, before any balancing in the fold
    features: tuple[str, ...] = ()  # the columns' names, before categories become indicators
    selected: bool = False
    fitted: tuple[FittedStep, ...] = ()  # since the split
    seconds: dict[str, float] = field(default_factory=dict)  # by column of the results
    warnings: tuple[str, ...] = ()
    memo: Memo = field(default_factory=Memo)
    n_classes: int = 2  # of the data set. These rows may lack some

    def changed(self, **changes: Any) -> "Stage":
        """With other training rows, of which nothing is known yet."""
        return replace(self, memo=Memo(self.memo.threads), **changes)

    def split(self, split: Split) -> "Stage":
        assert self.origin is not None
        train, test = split
        roles = {role: values[train] for role, values in self.roles.items()}
        if not roles.keys() & {Role.GROUP, Role.COPY} and (train[1:] == train[:-1]).any():
            roles[Role.GROUP] = train  # a bootstrap's copies of a row must share an inner fold
        return self.changed(
            X=take_rows(self.X, train),
            y=self.y[train],
            origin=None,
            roles=roles,
            fitted=(),
            X_test=take_rows(self.X, test),
            y_test=self.y[test],
            origin_test=self.origin[test],
            n_train=int((self.origin[train] >= 0).sum()),
        )

    def like_test_rows(self, X: Features) -> Features:
        """Other rows, taken through the steps that the test rows took."""
        for step in self.fitted:
            if step.changes_test_rows:
                X = step.estimator.transform(X)
        return X
