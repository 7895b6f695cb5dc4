"""How to make one method's estimator, with its seeds."""

import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from skewbench.tasks.balancers import CLASS_WEIGHT, TUNED, Cut
from skewbench.tasks.classifiers import MANY_CLASS_TREES, TREES
from skewbench.tasks.methods.libraries import restrain

IN_INNER_FOLDS = ("sigmoid", "isotonic")  # the calibrations that are learnt there


@dataclass(frozen=True)
class Recipe:
    name: str
    factory: Any = None  # a class, or an estimator to copy; None adds no step
    params: dict[str, Any] = field(default_factory=dict)
    takes_seed: bool = False
    builtin: str | None = None
    engine: str = "sklearn"
    kernels: tuple[str, ...] = ()
    cost: float = 30.0
    standardize: bool = False
    reads_float32: bool = False
    takes_categories: bool = False
    imputes: bool = False  # a preprocessing step that is to get the gaps
    tune: dict[str, list[Any]] = field(default_factory=dict)
    tune_threshold: bool = False
    calibrate: str | None = None
    gives_probabilities: bool = False
    cut: Cut | None = None  # where threshold-moving cuts
    learns: bool = True
    evolves: dict[str, tuple[float, ...]] = field(default_factory=dict)
    transfer: "Recipe | None" = None  # what comes before a balancer
    only: tuple[str, ...] = ()  # the features that a classifier's pipeline gets
    stand_in: "Recipe | None" = (
        None  # its library's form, where the compiled one takes two classes only
    )

    @property
    def for_many_classes(self) -> "Recipe":
        if self.stand_in:
            return replace(self.stand_in, only=self.only)
        return replace(
            self, kernels=tuple(MANY_CLASS_TREES if one == TREES else one for one in self.kernels)
        )

    @property
    def keeps_the_fit(self) -> bool:
        """Whether this is a balancer with which a classifier is fitted as with none."""
        return self.factory is None and self.builtin != CLASS_WEIGHT and self.cut != TUNED

    @cached_property
    def foreign(self) -> bool:
        """Whether it may run a user's code, which a built-in method does if it was given some."""
        return not self.builtin or any(map(_may_be_users, self.params.values()))

    def build(self, seed: int) -> Any:
        params = {name: _built(value, seed) for name, value in self.params.items()}
        if is_instance(self.factory):
            from sklearn.base import clone

            estimator = clone(self.factory, safe=False)
            estimator = estimator.set_params(**params) if params else estimator
            _seeded(estimator, seed)
        else:
            estimator = self.factory(**({"random_state": seed} if self.takes_seed else {}) | params)
        if self.foreign:
            restrain(estimator)
        return estimator

    def grid(self, seed: int) -> dict[str, list[Any]]:
        return {
            name: [_built(value, seed) for value in values] for name, values in self.tune.items()
        }


def _built(value: Any, seed: int) -> Any:
    return value.build(seed) if isinstance(value, Recipe) else _seeded(copy.deepcopy(value), seed)


def is_instance(factory: Any) -> bool:
    """Whether this is an estimator already, and not something to call for one."""
    return not callable(factory) or (hasattr(factory, "fit") and not isinstance(factory, type))


def _may_be_users(value: Any) -> bool:
    if isinstance(value, Recipe):
        return value.foreign
    if isinstance(value, list | tuple | dict):
        return any(map(_may_be_users, value.values() if isinstance(value, dict) else value))
    module = getattr(value, "__module__", "builtins") or ""
    return module.partition(".")[0] not in ("builtins", "skewbench")


def _seeded(estimator: Any, seed: int) -> Any:
    """Fill in each `random_state` that the user left open, at any depth."""
    if isinstance(estimator, type):
        return estimator
    if hasattr(estimator, "get_params"):
        own = estimator.get_params()
        if open_seeds := [
            name for name, value in own.items() if name.endswith("random_state") and value is None
        ]:
            estimator.set_params(**dict.fromkeys(open_seeds, seed))
        for value in own.values():
            if not hasattr(value, "get_params"):  # scikit-learn does not look inside a plain object
                _seeded(value, seed)
    elif getattr(estimator, "random_state", 0) is None:
        object.__setattr__(
            estimator, "random_state", seed
        )  # a frozen dataclass allows no other way
    return estimator
