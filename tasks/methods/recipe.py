"""How to make one method's estimator, with its seeds."""

import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, TypeVar

from skewbench.tasks.methods.libraries import restrain
from skewbench.tasks.methods.method import BalancerMethod, ClassifierMethod, Method, Space
from skewbench.tasks.methods.options import BalancerOptions, ClassifierOptions, Options

COMPILED, LIBRARY = "compiled", "sklearn"  # the engines

Row = TypeVar("Row", bound=Method, covariant=True)
KindOfOptions = TypeVar("KindOfOptions", bound=Options, covariant=True)


@dataclass(frozen=True)
class Recipe(Generic[Row, KindOfOptions]):
    name: str
    method: Row  # its row of the table or, for a user's method, a blank one
    options: KindOfOptions
    factory: Any = None  # a class, or an estimator to copy; None adds no step
    params: dict[str, Any] = field(default_factory=dict)
    builtin: str | None = None
    engine: str = LIBRARY
    # Its library's form, where the compiled one takes two classes only.
    stand_in: "Recipe[Row, KindOfOptions] | None" = None

    # What was found out by building it.
    takes_seed: bool = False
    imputes: bool = False  # a preprocessing step that is to get the gaps
    gives_probabilities: bool = False

    @property
    def for_many_classes(self) -> "Recipe[Row, KindOfOptions]":
        return self.stand_in or self

    @property
    def cost(self) -> float:
        return self.method.compiled_cost if self.engine == COMPILED else self.method.cost

    @cached_property
    def evolves(self) -> Space:
        return self.method.left_to_evolve(self.params | self.options.tune)

    def values_of(self, parameter: str) -> list[Any]:
        """Each that it may have, with None for its default."""
        return self.options.tune.get(parameter) or [self.params.get(parameter)]

    def kernels(self, n_classes: int) -> set[str]:
        """Its own, and those of the methods that are its parameters."""
        nested = (value for value in self.params.values() if isinstance(value, Recipe))
        modules = {module for recipe in nested for module in recipe.kernels(n_classes)}
        if self.method.compiled and self.engine != COMPILED:
            return modules
        for_many = self.method.kernels_for_many_classes if n_classes > 2 else ()
        return modules.union(for_many or self.method.kernels)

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
        tune = self.options.tune
        return {name: [_built(value, seed) for value in tune[name]] for name in tune}


AnyRecipe = Recipe[Method, Options]
BalancerRecipe = Recipe[BalancerMethod, BalancerOptions]
ClassifierRecipe = Recipe[ClassifierMethod, ClassifierOptions]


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
        parameters = estimator.get_params()
        seeds = [name for name in parameters if name.endswith("random_state")]
        if open_seeds := [name for name in seeds if parameters[name] is None]:
            estimator.set_params(**dict.fromkeys(open_seeds, seed))
        for value in parameters.values():
            if not hasattr(value, "get_params"):  # scikit-learn does not look inside a plain object
                _seeded(value, seed)
    elif getattr(estimator, "random_state", 0) is None:
        # A frozen dataclass allows no other way.
        object.__setattr__(estimator, "random_state", seed)
    return estimator
