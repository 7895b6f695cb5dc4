"""A line in the table of built-in names."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

NEIGHBOURS = "skewbench.tasks.compiled.neighbours"
BY_CLASS = (
    "class_weight",
    "class_weights",
    "sampling_strategy",
)  # these may map a class to a value


class Effect(Enum):
    """What a balancer does about the imbalance."""

    NONE = auto()
    RESAMPLES = auto()
    WEIGHS = auto()
    MOVES_THRESHOLD = auto()


@dataclass(frozen=True)
class Method:
    path: str | None  # None for a method that adds no step of its own
    about: str
    defaults: dict[str, Any] = field(default_factory=dict)
    compiled: str | None = None  # the same method in the compiled engine
    compiles_two_classes_only: bool = False
    two_classes_only: str | None = None  # why, where its definition says so
    engines_agree: bool = False  # up to rounding, so that a store may mix their rows
    kernels: tuple[str, ...] = ()  # the modules whose `warm` compiles what the method needs
    standardize: bool = False  # by default. A balancer does so only to measure distances
    reads_float32: bool = False
    takes_categories: bool = False  # as they are, and not as indicators
    learns: bool = True  # where it does not, no other step may change what it is asked about
    sees_tested: bool = False  # the tested rows' features, all together
    evolves: dict[str, tuple[float, ...]] = field(
        default_factory=dict
    )  # parameters, with their values
    cost: float = 3.0  # about the milliseconds of a fit on 500 × 20 values, to size tasks
    compiled_cost: float = 3.0
    effect: Effect = Effect.RESAMPLES
    revision: int = (
        1  # raised whenever its results change, so that a store never mixes old and new rows
    )

    @property
    def engine_matters(self) -> bool:
        return self.compiled is not None and not self.engines_agree


class Adjusted(UserWarning):
    """A method departed from its usual form so that it could run on these rows."""
