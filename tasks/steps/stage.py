"""The rows of a cell as they pass through its steps."""

from collections import defaultdict, deque
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from skewbench.storage.datasets.dataset import Features, Role, Split
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.preprocessing.encoding import codes, take_rows
from skewbench.tasks.selectors.selector import Selector


@dataclass(frozen=True)
class Stage:
    X: Features
    y: np.ndarray
    origin: (
        np.ndarray | None
    )  # before the split: each row's position in the data set, -1 if synthetic
    roles: dict[Role, np.ndarray] = field(
        default_factory=dict
    )  # of the rows in X, until they are balanced
    X_test: Features = None
    y_test: np.ndarray | None = None
    origin_test: np.ndarray | None = None
    n_train: int = 0  # real training rows, before any balancing in the fold
    features: tuple[str, ...] = ()  # the columns' names, before categories become indicators
    selected: bool = False
    fitted: tuple[tuple[str, Any], ...] = ()  # the steps since the split, each with its role
    seconds: dict[str, float] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    memo: Memo = field(default_factory=Memo)
    n_classes: int = 2  # of the data set. These rows may lack some

    def changed(self, **changes: Any) -> "Stage":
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

    def transformed(self, fitted: Any) -> "Stage":
        X_test = None if self.X_test is None else fitted.transform(self.X_test)
        return self.named_by(fitted).changed(X=fitted.transform(self.X), X_test=X_test)

    def transferred(self, transfer: Any) -> "Stage":
        X, y, roles = transfer.fit_transfer(self.X, self.y, self.roles, self.X_test)
        return self.changed(X=X, y=y, roles=roles, X_test=transfer.transform(self.X_test))

    def like_test_rows(self, X: Features) -> Features:
        """Other rows, taken through the steps that the test rows took."""
        for role, fitted in self.fitted:
            X = X if role == "balancer" else fitted.transform(X)
        return X

    def named_by(self, fitted: Any) -> "Stage":
        """With the features that a fitted step leaves."""
        if not hasattr(fitted, "names_after"):
            return self
        selected = self.selected or isinstance(fitted, Selector)
        return replace(self, features=fitted.names_after(self.features), selected=selected)

    def resampled(self, balancer: Any, X: Features, y: np.ndarray) -> "Stage":
        if self.origin is None:
            return self.changed(X=X, y=y, roles={})
        sources = _sources(self, balancer.sample_indices_, X, y)
        roles = {}
        if Role.COPY in self.roles:  # a new row is nobody's copy
            roles[Role.COPY] = np.where(
                sources < 0, -1 - np.arange(len(y)), self.roles[Role.COPY][sources]
            )
        return self.changed(
            X=X, y=y, roles=roles, origin=np.where(sources < 0, -1, self.origin[sources])
        )


def _sources(before: Stage, indices: np.ndarray | None, X: Features, y: np.ndarray) -> np.ndarray:
    """Which earlier row each row is. A new row, or a second copy of an old one, gets -1."""
    if indices is not None and len(indices) == len(y):
        return np.where(pd.Series(indices).duplicated(), -1, indices)
    unused: dict[bytes, deque[int]] = defaultdict(deque)
    for position, row in enumerate(_labelled(before.X, before.y)):
        unused[row.tobytes()].append(position)
    return np.array(
        [twins.popleft() if (twins := unused.get(row.tobytes())) else -1 for row in _labelled(X, y)]
    )


def _labelled(X: Features, y: np.ndarray) -> np.ndarray:
    return np.column_stack([codes(X), y])
