"""A row in a table of built-in methods."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

NEIGHBOURS = "skewbench.tasks.compiled.neighbours"
# The parameters that may map a class to a value.
BY_CLASS = ("class_weight", "class_weights", "sampling_strategy")

Space = dict[str, tuple[float, ...]]  # parameters, each with the values that it may take


@dataclass(frozen=True)
class Method:
    path: str | None  # None for a method that adds no step of its own
    about: str
    defaults: dict[str, Any] = field(default_factory=dict)
    cost: float = 3.0  # about the milliseconds of a fit on 500 × 20 values, to size tasks
    revision: int = 1  # raised when its results change, so that no store mixes old and new rows
    standardize: bool = False  # by default. A balancer does so only to measure distances
    two_classes_only: str | None = None  # why, where its definition says so
    evolves: Space = field(default_factory=dict)  # what it searches by itself

    compiled: str | None = None  # the same method in the compiled engine
    compiled_cost: float = 3.0
    compiles_two_classes_only: bool = False
    engines_agree: bool = False  # up to rounding, so that a store may mix their rows
    kernels: tuple[str, ...] = ()  # the modules whose `warm` compiles what the method needs
    kernels_for_many_classes: tuple[str, ...] = ()  # where those are others

    @property
    def engine_matters(self) -> bool:
        return self.compiled is not None and not self.engines_agree

    def left_to_evolve(self, stated: Collection[str]) -> Space:
        return {name: values for name, values in self.evolves.items() if name not in stated}


class Effect(Enum):
    """What a balancer does about the imbalance."""

    NONE = auto()
    RESAMPLES = auto()
    WEIGHS = auto()
    MOVES_THRESHOLD = auto()

    @property
    def changes_training(self) -> bool:
        return self in (Effect.RESAMPLES, Effect.WEIGHS)


@dataclass(frozen=True)
class BalancerMethod(Method):
    effect: Effect = Effect.RESAMPLES


@dataclass(frozen=True)
class ClassifierMethod(Method):
    learns: bool = True  # where it does not, no other step may change what it is asked about
    sees_tested: bool = False  # the tested rows' features, all together
    takes_categories: bool = False  # as they are, and not as indicators
    reads_float32: bool = False
    size_parameter: str | None = None  # it gets the positions of the module size's columns
    per_class: tuple[str, ...] = ()  # the parameters that need a number for each class


class Adjusted(UserWarning):
    """A method departed from its usual form so that it could run on these rows."""
