"""A step that several cells have in common runs once."""

import hashlib
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

from skewbench.tasks.steps.failure import Failure, StepFailed

T = TypeVar("T")


class StepId(NamedTuple):
    """Steps with equal ids do the same to the same rows."""

    slot: str  # its name in a scikit-learn pipeline, such as "selector"
    method: str = ""
    settings: Hashable = ()  # whatever else tells it apart, in plain values
    balancer: str | None = None  # the only one whose cells can use it
    candidate: tuple[tuple[str, int], ...] = ()  # in a search, which value each parameter has


class StepKey(NamedTuple):
    """The steps that made some rows of a data set."""

    protocol: str
    repeat: int
    fold: int | None = None  # None before the split
    steps: tuple[StepId, ...] = ()

    def then(self, step: StepId) -> "StepKey":
        return StepKey(self.protocol, self.repeat, self.fold, (*self.steps, step))

    def in_fold(self, fold: int) -> "StepKey":
        return StepKey(self.protocol, self.repeat, fold, self.steps)

    def may_serve(self, repeat: int, fold: int, balancer: str) -> bool:
        return (
            self.repeat == repeat
            and self.fold in (None, fold)
            and all(step.balancer in (None, balancer) for step in self.steps)
        )

    def number(self) -> int:
        """Never 0, and the same in every interpreter, which `hash` is not."""
        return int.from_bytes(hashlib.blake2b(repr(self).encode(), digest_size=7).digest()) + 1


class StepCache:
    """What steps gave, or how they failed."""

    def __init__(self) -> None:
        self.known: dict[StepKey, Any] = {}

    def once(self, key: StepKey, compute: Callable[[], T]) -> T:
        if key not in self.known:
            try:
                self.known[key] = compute()
            except StepFailed as failed:
                self.known[key] = failed.failure
        if isinstance(self.known[key], Failure):
            raise StepFailed(self.known[key])
        result: T = self.known[key]
        return result

    def keep_for(self, repeat: int, fold: int, balancer: str) -> None:
        """Cells come training set by training set, so forgetting the rest keeps memory flat."""
        self.known = {
            key: value for key, value in self.known.items() if key.may_serve(repeat, fold, balancer)
        }
