"""From an entry to a recipe that is known to build. Misspelt or invalid parameters stop here."""

import inspect
import pkgutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from skewbench.experiment.entries import ALIASES, SWITCHES, Entry
from skewbench.matrix.plugins import import_object
from skewbench.matrix.priors import hidden_balancing
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.balancers.balancer import check_sampler
from skewbench.tasks.methods.libraries import SEED_ALIASES, keywords_of, library_of
from skewbench.tasks.methods.recipe import Recipe, is_instance

NEEDS = {
    "balancer": ("fit_resample",),
    "selector": ("fit", "get_support"),
    "classifier": ("fit", "predict"),
    "preprocessor": ("fit", "transform"),
    "transfer": ("fit_transfer",),
}


def recipe_of(entry: Entry, engine: str, folder: Path) -> Recipe:
    transfer = recipe_of(entry.transfer, engine, folder) if entry.transfer else None
    recipe = replace(_resolved(entry, folder), transfer=transfer)
    if recipe.factory is not None:
        estimator = recipe.build(0)
        if lacking := [name for name in NEEDS[entry.axis] if not hasattr(estimator, name)]:
            raise InputError(
                f"{_label(entry)}: {type(estimator).__name__} is no {entry.axis}, for it has no "
                f"`{lacking[0]}` method."
            )
        recipe = replace(
            recipe,
            imputes=entry.axis == "preprocessor" and _imputes(estimator),
            gives_probabilities=hasattr(estimator, "predict_proba"),
        )
        if recipe.calibrate == "prior":
            _check_prior(entry, recipe)
    if entry.method and entry.method.compiled and engine == "compiled":
        return _compiled(entry, recipe) or recipe
    return recipe


def _check_prior(entry: Entry, recipe: Recipe) -> None:
    if not recipe.gives_probabilities:
        raise InputError(
            f'{_label(entry)} gives no probabilities for "prior" to correct. Calibrate by "sigmoid".'
        )
    for classifier in _candidates(recipe):
        for cause in hidden_balancing(classifier):
            raise InputError(
                f'{_label(entry)}: "prior" cannot tell what odds it learns from, for {cause}. '
                'Calibrate by "sigmoid", or name the balancing as a balancer.',
                "calibrate",
            )


def _candidates(recipe: Recipe) -> Iterator[Any]:
    """Its estimator as it is given, and with each value that tuning tries."""
    yield recipe.build(0)
    for name, values in recipe.grid(0).items():
        for value in values:
            yield recipe.build(0).set_params(**{name: value})


def _resolved(entry: Entry, folder: Path) -> Recipe:
    def resolved(value: Any) -> Any:
        return _resolved(value, folder) if isinstance(value, Entry) else value

    params = {name: resolved(value) for name, value in entry.params.items()}
    recipe = Recipe(
        entry.name,
        entry.use,
        params,
        standardize=entry.standardize,
        tune={name: list(map(resolved, values)) for name, values in entry.tune.items()},
        tune_threshold=entry.tune_threshold,
        calibrate=entry.calibrate,
        cut=entry.cut,
        evolves=entry.evolves,
    )
    if method := entry.method:
        recipe = replace(
            recipe,
            factory=method.path and pkgutil.resolve_name(method.path),
            params=method.defaults | params,
            builtin=entry.use,
            kernels=() if method.compiled else method.kernels,
            reads_float32=method.reads_float32,
            takes_categories=method.takes_categories,
            cost=method.cost,
            learns=method.learns,
        )
    elif isinstance(entry.use, str):
        recipe = replace(recipe, factory=import_object(entry.use, folder))
    if (
        entry.axis == "balancer"
        and recipe.factory
        and "standardize" in params.keys() - _parameters(recipe.factory).names
    ):
        recipe = replace(recipe, standardize=bool(params.pop("standardize")), params=params)
    return _checked(entry, recipe)


def _label(entry: Entry) -> str:
    return f'{entry.axis} "{entry.name}"'


def _imputes(estimator: Any) -> bool:
    """Whether it, or a step inside it, is meant to fill gaps, as scikit-learn's imputers are."""
    params = (
        estimator.get_params()
        if hasattr(estimator, "get_params")
        else getattr(estimator, "__dict__", {})
    )
    marks = [value for name, value in params.items() if name.endswith("missing_values")]
    return any(np.ndim(mark) == 0 and pd.isna(mark) for mark in marks)


def _compiled(entry: Entry, recipe: Recipe) -> Recipe | None:
    """The recipe on the compiled engine, unless that lacks a parameter which differs from its default."""
    assert entry.method and entry.method.compiled
    factory = pkgutil.resolve_name(entry.method.compiled)
    defaults, own = recipe.factory().get_params(), factory().get_params()
    params = {
        name: value
        for name, value in recipe.params.items()
        if name in own or value != defaults[name]
    }
    if (params.keys() | recipe.tune.keys()) - own.keys():
        return None
    if "compiled" in own:  # one class serves both engines
        params["compiled"] = True
    recipe = replace(
        recipe,
        factory=factory,
        params=params,
        engine="compiled",
        kernels=entry.method.kernels,
        cost=entry.method.compiled_cost,
        stand_in=recipe if entry.method.compiles_two_classes_only else None,
    )
    try:
        return _checked(entry, recipe)
    except InputError:
        return None


def _checked(entry: Entry, recipe: Recipe) -> Recipe:
    parameters = _parameters(recipe.factory)
    for name in [*recipe.params, *recipe.tune]:
        if not parameters.allow(name.partition("__")[0]):
            own_keys = ["name", "tune", *ALIASES.get(entry.axis, {}), *SWITCHES.get(entry.axis, ())]
            own_keys += {"classifier": ["calibrate", "only"], "balancer": ["transfer"]}.get(
                entry.axis, []
            )
            stepless = [
                "name",
                *["cut"] * bool(entry.cut),
                *["transfer"] * (entry.axis == "balancer"),
            ]
            choices = [*sorted(parameters.names), *(own_keys if recipe.factory else stepless)]
            raise InputError(f"{_label(entry)}: {unknown('parameter', name, choices)}", name)
    if recipe.factory is None:
        return recipe
    seeded_already = recipe.params.keys() & SEED_ALIASES.get(
        library_of(recipe.factory) or "", set()
    )
    recipe = replace(recipe, takes_seed="random_state" in parameters.names and not seeded_already)
    try:
        for estimator in _candidates(recipe):
            _validate(estimator)
    except Exception as error:
        raise InputError(f"{_label(entry)}: {error}") from error
    return recipe


class _Parameters(NamedTuple):
    names: set[str]
    takes_others: bool = False

    def allow(self, name: str) -> bool:
        """Where any keyword is swallowed, only one that is nearly a known name can be told to be misspelt."""
        return name in self.names or (
            self.takes_others and not get_close_matches(name, self.names, cutoff=0.85)
        )


def _parameters(factory: Any) -> _Parameters:
    if factory is None:
        return _Parameters(set())
    if is_instance(factory):
        names = set(factory.get_params()) if hasattr(factory, "get_params") else set()
        # CatBoost lists only the parameters that were given.
        declared = _parameters(type(factory)).names if library_of(factory) else set()
        return _Parameters(names | declared)
    parameters = inspect.signature(factory).parameters.values()
    names = {
        one.name for one in parameters if one.kind not in (one.VAR_KEYWORD, one.VAR_POSITIONAL)
    }
    if not any(one.kind == one.VAR_KEYWORD for one in parameters):
        return _Parameters(names)
    with suppress(TypeError, AttributeError):
        names |= set(factory().get_params())
    keywords = keywords_of(library_of(factory)) or frozenset()
    return _Parameters(names | keywords, takes_others=not keywords)


def _validate(estimator: Any) -> None:
    if isinstance(estimator, BaseEstimator) and hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()
    check_sampler(estimator)
