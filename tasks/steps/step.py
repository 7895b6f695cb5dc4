"""What every step of a cell's pipeline has."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import clone

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.method import Space
from skewbench.tasks.steps.cache import StepId


class Training(NamedTuple):
    """The rows that a step learns from. A user's method gets copies."""

    X: Features
    y: np.ndarray
    memo: Memo


@dataclass(frozen=True)
class Step:
    id: StepId
    build: Callable[[], Any]  # gives its estimator, unfitted
    name: str = ""  # for messages
    seed: int = 0
    foreign: bool = False  # it may run a user's code
    # What a search may try, by each parameter's path in the pipeline.
    grid: dict[str, list[Any]] = field(default_factory=dict)
    space: Space = field(default_factory=dict)  # for differential evolution

    timed_in: ClassVar[str | None] = None  # the column of the results that gets its seconds

    @property
    def label(self) -> str:
        return f"{self.id.slot} {self.name}".strip()

    def as_candidate(self, parameters: dict[str, Any], positions: dict[str, int]) -> Self:
        """With these values, which stand at these positions among those that are searched."""
        if not parameters:
            return self
        return replace(
            self,
            id=self.id._replace(candidate=tuple(positions.items())),
            build=lambda: self.build().set_params(**clone(parameters, safe=False)),
        )
