"""A pipeline of the matrix, by its name, and fitted as it would be for one more fold."""

import itertools
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skewbench.matrix.matrix import Matrix, search_of
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, counted, listed, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.tasks.methods.recipe import AnyRecipe
from skewbench.tasks.methods.seeds import seed_for, seeded_generators
from skewbench.tasks.schemes.altering import altered
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.tuning.decision import DecisionRule, decision_rule


def methods_of(matrix: Matrix, pipeline: str) -> tuple[str, ...]:
    """Its balancer, selector and classifier. The name may leave out any that is not in doubt."""
    axes = [matrix.extent.names(factor) for factor in FACTORS]
    varying = (
        [len(names) > 1 for names in axes]
        if any(len(names) > 1 for names in axes)
        else [False, False, True]
    )
    usual = {
        "+".join(itertools.compress(methods, varying)): methods
        for methods in itertools.product(*axes)
    }
    if pipeline in usual:
        return usual[pipeline]
    fitting = [
        name
        for name, methods in usual.items()
        if any(
            pipeline in map("+".join, itertools.combinations(methods, count)) for count in (1, 2, 3)
        )
    ]
    if len(fitting) > 1:
        raise InputError(f'"{pipeline}" could be any of these pipelines: {listed(fitting, 20)}.')
    if not fitting:
        raise InputError(unknown("pipeline", pipeline, usual))
    return usual[fitting[0]]


def final_data(matrix: Matrix, name: str) -> Dataset:
    """What a final model learns from: all rows, less those that no fold would train on."""
    experiment, data = matrix.experiment, matrix.training_data(name)
    rows = experiment.validation.resolved.final_rows(Rows(data.y, data.roles))
    if len(np.unique(data.y[rows])) < 2:
        raise InputError(
            f"{data.source}: a final model would train on the last "
            f"{counted(len(rows), 'row')} of the past, "
            "which lack a class. Give a longer --window."
        )
    rows, labels = altered(
        rows, data.y, data, partial(seed_for, experiment.seed, data.seed_name, 0, 0)
    )
    return replace(data.take(rows), y=labels)


def fitted_model(matrix: Matrix, dataset: str | None, pipeline: str) -> Any:

    from skewbench.tasks.pipeline.estimator import fit_with_roles

    if matrix.experiment.shuffle_labels:
        raise InputError("The labels are shuffled, so a model of them would predict nothing.")
    name = matrix.checked_name("dataset", dataset)
    model, data = (
        matrix.pipeline((name, *methods_of(matrix, pipeline)), 0, 0),
        final_data(matrix, name),
    )
    try:
        with seeded_generators(seed_for(matrix.experiment.seed, data.seed_name, "final model")):
            return fit_with_roles(model, data.table, data.y, data.roles)
    except Exception as error:
        raise InputError(
            f"{pipeline} cannot be fitted on {name}: {type(error).__name__}: {error}"
        ) from error


def check_follows_costs(matrix: Matrix, pipeline: str) -> None:
    """Refuse a cost ratio that this pipeline would ignore."""
    balancer, selector, classifier = methods_of(matrix, pipeline)
    plan, experiment = matrix.plan, matrix.experiment
    methods = plan.balancers[balancer], plan.selectors[selector], plan.classifiers[classifier]
    recipes: list[AnyRecipe] = [*plan.preprocess, *methods]
    is_searched = any(recipe.options.tune or recipe.evolves for recipe in recipes)

    def rule_at(cost_ratio: float) -> DecisionRule:
        changed = experiment.replace(cost_ratio=cost_ratio)
        (entry,) = (entry for entry in changed.entries("balancer") if entry.name == balancer)
        cut, metric = entry.options.in_use().get("cut"), search_of(changed).threshold_metric
        return decision_rule(cut, plan.classifiers[classifier], metric)

    if rule_at(1) == rule_at(2) and not (is_searched and plan.search.metric.cost_ratio):
        raise InputError(
            f"{pipeline} flags the same rows whatever the cost ratio. For a cut by the costs, name "
            "a pipeline with the balancer threshold-moving, or give the classifier "
            "tune_threshold=true. Otherwise leave out --cost-ratio."
        )
