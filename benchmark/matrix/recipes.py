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

from skewbench.experiment.axes import AXES
from skewbench.experiment.entries import Entry
from skewbench.matrix.plugins import import_object
from skewbench.matrix.priors import hidden_balancing
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.balancers.balancer import check_sampler
from skewbench.tasks.methods.libraries import SEED_ALIASES, keywords_of, library_of
from skewbench.tasks.methods.options import PRIOR, BalancerOptions, ClassifierOptions
from skewbench.tasks.methods.recipe import COMPILED, AnyRecipe, Recipe, is_instance


def recipe_of(entry: Entry, engine: str, folder: Path) -> Recipe[Any, Any]:
    recipe = _resolved(entry, folder)
    if isinstance(entry.options, BalancerOptions) and entry.options.transfer:
        transfer = recipe_of(entry.options.transfer, engine, folder)
        recipe = replace(recipe, options=replace(recipe.options, transfer=transfer))
    if recipe.factory is not None:
        recipe = _examined(entry, recipe)
    if recipe.method.compiled and engine == COMPILED:
        return _compiled(entry, recipe) or recipe
    return recipe


def _examined(entry: Entry, recipe: AnyRecipe) -> AnyRecipe:
    """With what only a built estimator tells."""
    estimator = recipe.build(0)
    if lacking := [name for name in AXES[entry.axis].needs if not hasattr(estimator, name)]:
        raise InputError(
            f"{entry}: {type(estimator).__name__} is no {entry.axis}, for it has no "
            f"`{lacking[0]}` method."
        )
    recipe = replace(
        recipe,
        imputes=entry.axis == "preprocessor" and _imputes(estimator),
        gives_probabilities=hasattr(estimator, "predict_proba"),
    )
    if isinstance(recipe.options, ClassifierOptions) and recipe.options.calibrate == PRIOR:
        _check_prior(entry, recipe)
    return recipe


def _check_prior(entry: Entry, recipe: AnyRecipe) -> None:
    if not recipe.gives_probabilities:
        raise InputError(
            f'{entry} gives no probabilities for "prior" to correct. Calibrate by "sigmoid".'
        )
    for classifier in _candidates(recipe):
        for cause in hidden_balancing(classifier):
            raise InputError(
                f'{entry}: "prior" cannot tell what odds it learns from, for {cause}. '
                'Calibrate by "sigmoid", or name the balancing as a balancer.',
                "calibrate",
            )


def _candidates(recipe: AnyRecipe) -> Iterator[Any]:
    """Its estimator as it is given, and with each value that tuning tries."""
    yield recipe.build(0)
    for name, values in recipe.grid(0).items():
        for value in values:
            yield recipe.build(0).set_params(**{name: value})


def _resolved(entry: Entry, folder: Path) -> Recipe[Any, Any]:
    def resolved(value: Any) -> Any:
        return _resolved(value, folder) if isinstance(value, Entry) else value

    params = {name: resolved(value) for name, value in entry.params.items()}
    options = entry.options.converted(resolved)
    if method := entry.method:
        factory = method.path and pkgutil.resolve_name(method.path)
        recipe = Recipe(entry.name, method, options, factory, method.defaults | params, entry.use)
        return _checked(entry, recipe)
    factory = import_object(entry.use, folder) if isinstance(entry.use, str) else entry.use
    is_for_skewbench = "standardize" in params and "standardize" not in _parameters(factory).names
    if isinstance(options, BalancerOptions) and is_for_skewbench:
        options = replace(options, standardize=bool(params.pop("standardize")))
    return _checked(entry, Recipe(entry.name, AXES[entry.axis].users_row, options, factory, params))


def _imputes(estimator: Any) -> bool:
    """Whether it, or a step inside it, is meant to fill gaps, as scikit-learn's imputers are."""
    params = (
        estimator.get_params()
        if hasattr(estimator, "get_params")
        else getattr(estimator, "__dict__", {})
    )
    marks = [value for name, value in params.items() if name.endswith("missing_values")]
    return any(np.ndim(mark) == 0 and pd.isna(mark) for mark in marks)


def _compiled(entry: Entry, recipe: AnyRecipe) -> AnyRecipe | None:
    """The recipe on the compiled engine, unless that lacks a parameter which was set."""
    assert recipe.method.compiled
    factory = pkgutil.resolve_name(recipe.method.compiled)
    defaults, taken = recipe.factory().get_params(), factory().get_params()
    params = {
        name: value
        for name, value in recipe.params.items()
        if name in taken or value != defaults[name]
    }
    if (params.keys() | recipe.options.tune.keys()) - taken.keys():
        return None
    if "compiled" in taken:  # one class serves both engines
        params["compiled"] = True
    stand_in = recipe if recipe.method.compiles_two_classes_only else None
    recipe = replace(recipe, factory=factory, params=params, engine=COMPILED, stand_in=stand_in)
    try:
        return _checked(entry, recipe)
    except InputError:
        return None


def _choices(entry: Entry, recipe: AnyRecipe) -> list[str]:
    """Every key that the entry could have had."""
    if recipe.factory is None:
        return ["name", *(key for key in entry.option_keys if key != "tune")]
    axis = AXES[entry.axis]
    options = [key for key in axis.options.key_names() if key != "cut"]
    return [*sorted(_parameters(recipe.factory).names), "name", *axis.aliases, *options]


def _checked(entry: Entry, recipe: AnyRecipe) -> AnyRecipe:
    parameters = _parameters(recipe.factory)
    for name in [*recipe.params, *recipe.options.tune]:
        if not parameters.allow(name.partition("__")[0]):
            problem = unknown("parameter", name, _choices(entry, recipe))
            raise InputError(f"{entry}: {problem}", name)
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
        raise InputError(f"{entry}: {error}") from error
    return recipe


class _Parameters(NamedTuple):
    names: set[str]
    takes_others: bool = False

    def allow(self, name: str) -> bool:
        """Where any keyword is swallowed, only one close to a known name counts as misspelt."""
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
        parameter.name
        for parameter in parameters
        if parameter.kind not in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
    }
    if not any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters):
        return _Parameters(names)
    with suppress(TypeError, AttributeError):
        names |= set(factory().get_params())
    keywords = keywords_of(library_of(factory)) or frozenset()
    return _Parameters(names | keywords, takes_others=not keywords)


def _validate(estimator: Any) -> None:
    if isinstance(estimator, BaseEstimator) and hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()
    check_sampler(estimator)
