"""One step of a cell's pipeline."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from sklearn.base import clone

from skewbench.tasks.balancers import Cut
from skewbench.tasks.steps.cache import StepName

TRANSFER = "transfer"


@dataclass(frozen=True)
class Step:
    role: str
    name: str  # with the role, it tells apart the steps that cells cannot share
    build: Callable[[], Any]
    seed: int = 0
    foreign: bool = False  # it may run a user's code
    grid: dict[str, list[Any]] = field(default_factory=dict)
    space: dict[str, tuple[float, ...]] = field(default_factory=dict)  # for differential evolution
    likelier_wins: bool = False  # it is known to predict the class with the larger probability
    cut: Cut | None = (
        None  # applied after the fit, so that cells which differ only in it share that
    )
    idle_if_complete: bool = False  # it changes nothing in a table of numbers with no gap
    inside: tuple["Step", ...] = ()  # those that it tunes
    variant: str = ""  # which of its candidates this is

    @property
    def label(self) -> StepName:
        return StepName(self.role, self.name, self.variant)

    def with_parameters(self, parameters: dict[str, Any], variant: str) -> "Step":
        if not parameters:
            return self
        return replace(
            self,
            build=lambda: self.build().set_params(**clone(parameters, safe=False)),
            variant=variant,
        )
