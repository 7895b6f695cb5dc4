"""From an entry to a recipe that is known to build. Misspelt or invalid parameters stop here."""

import inspect
import pkgutil
from dataclasses import replace
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator

from skewbench.experiment.entries import ALIASES, Entry
from skewbench.matrix.plugins import import_object
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.recipe import Recipe, is_instance

NEEDS = {
    "balancer": ("fit_resample",),
    "selector": ("fit", "get_support"),
    "classifier": ("fit", "predict"),
    "preprocessor": ("fit", "transform"),
}


def recipe_of(entry: Entry, engine: str, folder: Path) -> Recipe:
    def resolved(value: Any) -> Any:
        return recipe_of(value, "sklearn", folder) if isinstance(value, Entry) else value

    params = {name: resolved(value) for name, value in entry.params.items()}
    recipe = Recipe(
        entry.name,
        entry.use,
        params,
        standardize=entry.standardize,
        tune={name: list(map(resolved, values)) for name, values in entry.tune.items()},
        tune_threshold=entry.tune_threshold,
    )
    if method := entry.method:
        recipe = replace(
            recipe,
            factory=method.path and pkgutil.resolve_name(method.path),
            params=method.defaults | params,
            builtin=entry.use,
            kernels=None if method.compiled else method.kernels,
            cost=method.cost,
        )
    elif isinstance(entry.use, str):
        recipe = replace(recipe, factory=import_object(entry.use, folder))
    recipe = _checked(entry, recipe)
    if method and method.compiled and engine == "compiled":
        return _compiled(entry, recipe) or recipe
    return recipe


def _compiled(entry: Entry, recipe: Recipe) -> Recipe | None:
    """The recipe on the compiled engine, unless that lacks a parameter which differs from its default."""
    assert entry.method and entry.method.compiled
    factory = pkgutil.resolve_name(entry.method.compiled)
    defaults, own = recipe.factory().get_params(), factory().get_params()
    params = {name: value for name, value in recipe.params.items() if name in own or value != defaults[name]}
    if (params.keys() | recipe.tune.keys()) - own.keys():
        return None
    recipe = replace(
        recipe,
        factory=factory,
        params=params,
        engine="compiled",
        kernels=entry.method.kernels,
        cost=entry.method.compiled_cost,
    )
    try:
        return _checked(entry, recipe)
    except InputError:
        return None


def _checked(entry: Entry, recipe: Recipe) -> Recipe:
    label = f'{entry.axis} "{entry.name}"'
    names, takes_any = _parameters(recipe.factory)
    for name in [*recipe.params, *recipe.tune]:
        if name.partition("__")[0] not in names and not takes_any:
            extra = ["name", "tune", *ALIASES.get(entry.axis, {})]
            extra += ["standardize", "tune_threshold"] if entry.axis == "classifier" else []
            raise InputError(f"{label}: {unknown('parameter', name, [*names, *extra])}", name)
    if recipe.factory is None:
        return recipe
    recipe = replace(recipe, takes_seed="random_state" in names)
    try:
        estimator = recipe.build(0)
        _validate(estimator)
        for name, values in recipe.grid(0).items():
            for value in values:
                _validate(recipe.build(0).set_params(**{name: value}))
    except Exception as error:
        raise InputError(f"{label}: {error}") from error
    if lacking := [name for name in NEEDS[entry.axis] if not hasattr(estimator, name)]:
        raise InputError(
            f"{label}: {type(estimator).__name__} is no {entry.axis}, for it has no `{lacking[0]}` method."
        )
    return recipe


def _parameters(factory: Any) -> tuple[set[str], bool]:
    """The names that a factory takes, and whether it takes any others."""
    if factory is None:
        return set(), False
    if is_instance(factory):
        return set(factory.get_params()) if hasattr(factory, "get_params") else set(), False
    parameters = inspect.signature(factory).parameters.values()
    names = {one.name for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)}
    if not any(one.kind == one.VAR_KEYWORD for one in parameters):
        return names, False
    # XGBoost and LightGBM swallow any keyword, so a misspelt one would be ignored: trust their own lists.
    try:
        return names | set(factory().get_params()), False
    except (TypeError, AttributeError):
        return names, True


def _validate(estimator: Any) -> None:
    if isinstance(estimator, BaseEstimator) and hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()
