"""A step that several cells have in common runs once."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from skewbench.tasks.pipeline.outcomes import Failure, StepFailed
from skewbench.tasks.pipeline.plan import Cell

T = TypeVar("T")


class StepName(NamedTuple):
    role: str
    name: str
    variant: str = ""

    def __str__(self) -> str:
        return f"{self.role} {self.name}".strip()


class StepKey(NamedTuple):
    """The steps that made some rows of a data set."""

    protocol: str
    repeat: int
    fold: int | None = None  # None before the split
    steps: tuple[StepName, ...] = ()

    def then(self, step: StepName) -> "StepKey":
        return StepKey(self.protocol, self.repeat, self.fold, (*self.steps, step))

    def in_fold(self, fold: int) -> "StepKey":
        return StepKey(self.protocol, self.repeat, fold, self.steps)

    def may_serve(self, cell: Cell) -> bool:
        return (
            self.repeat == cell.repeat
            and self.fold in (None, cell.fold)
            and all(step.name == cell.balancer for step in self.steps if step.role == "balancer")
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

    def keep_for(self, cell: Cell) -> None:
        """Cells come training set by training set, so forgetting the rest keeps memory flat."""
        self.known = {key: value for key, value in self.known.items() if key.may_serve(cell)}
