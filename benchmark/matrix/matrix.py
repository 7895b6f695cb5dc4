"""An experiment with its data loaded and its methods resolved."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import cloudpickle
import numpy as np
import pandas as pd

from skewbench.experiment.entries import Entry
from skewbench.experiment.specification import Specification
from skewbench.experiment.toml_file import located
from skewbench.matrix import classes
from skewbench.matrix.meanings import Fingerprints, fingerprints
from skewbench.matrix.metrics import named_metric
from skewbench.matrix.suitability import check_suits
from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.datasets.inference.leaks import check_for_leaks
from skewbench.storage.datasets.inference.misspelling import check_test_labels
from skewbench.storage.datasets.loading import load
from skewbench.storage.datasets.readers.limits import check_indicators
from skewbench.storage.datasets.schema.new_rows import RowReader
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.keys import AXES, FACTORS
from skewbench.storage.results.manifest import Meanings
from skewbench.tasks.methods.recipe import Recipe
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, Cell, Plan
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.schemes.altering import on_thinning, variants
from skewbench.tasks.schemes.given import split_by
from skewbench.tasks.schemes.pooling import pooled
from skewbench.tasks.schemes.scheme import Scheme
from skewbench.tasks.tuning.search import Search

MOST_CELLS = 50_000_000


class Matrix:
    def __init__(self, experiment: Specification) -> None:
        self.search = search_of(experiment)
        metrics = [named_metric(metric, experiment.cost_ratio) for metric in experiment.metrics]
        loaded = load(experiment.sources(), experiment.folder)
        for dataset in loaded:
            check_for_leaks(dataset)
        self.timed = [
            dataset.name
            for dataset in loaded
            if Role.TIME in {*dataset.roles, *dataset.findings.doubts}
        ]
        self.experiment = experiment = _with_default_scheme(experiment, loaded, self.timed)
        self._design(loaded)
        self.multiclass = [name for name in self.trainers if self.datasets[name].is_multiclass]
        classes.refuse(
            [*classes.of_entries(experiment), *classes.of_metrics([*metrics, self.search.metric])],
            self.multiclass,
        )
        self._check_sizes()
        self.extent = Extent(
            dataset=tuple(self.trainers),
            **{
                factor: tuple(entry.name for entry in experiment.entries(factor))
                for factor in FACTORS
            },
            protocol=experiment.protocol,
            repeats=experiment.validation.repeats or self.scheme.usual_repeats,
            folds=self.scheme.n_folds,
        )
        if (cells := self.extent.n_cells) > MOST_CELLS:
            raise InputError(
                f"The matrix has {cells:,} cells, more than the limit of {MOST_CELLS:,}."
            )

    def _design(self, loaded: list[Dataset]) -> None:
        """Settle the scheme, the data sets that are tested, and those that train for each."""
        experiment, validation = self.experiment, self.experiment.validation
        prepared = [
            _shuffled(dataset, experiment) for dataset in validation.resolved.prepare(loaded)
        ]
        if validation.splitter:
            prepared = [
                split_by(validation.splitter, dataset, experiment.seed) for dataset in prepared
            ]
        for dataset in prepared if validation.splitter else loaded:
            if (
                dataset.splits
            ):  # a test file's labels count under a scheme that mixes its rows in too
                check_test_labels(dataset)
        self.scheme = validation.resolved.for_datasets(prepared)
        trainers, self.notes = self.scheme.design(prepared)
        self.notes += _on_unused_roles(self.scheme, loaded, self.timed)
        tested = {
            variant.name: variant
            for dataset in prepared
            if dataset.name in trainers
            for variant in variants(dataset)
        }
        self.trainers = {name: trainers[dataset.seed_name] for name, dataset in tested.items()}
        self.notes += on_thinning(list(tested.values()))
        training = {name for others in trainers.values() for name in others}
        order = {dataset.name: position for position, dataset in enumerate(prepared)}
        used = [*(dataset for dataset in prepared if dataset.name in training), *tested.values()]
        self.datasets = {
            dataset.name: dataset
            for dataset in sorted(used, key=lambda dataset: order[dataset.seed_name])
        }
        for name, others in self.trainers.items():
            check_indicators([self.datasets[member] for member in (name, *others)])

    def _check_sizes(self) -> None:
        needy = [
            metric
            for metric in (self.search.metric, self.search.threshold_metric)
            if metric.needs_sizes
        ]
        if needy and (
            lacking := [name for name, dataset in self.datasets.items() if dataset.size is None]
        ):
            raise InputError(
                f"Tuning for {needy[0].name} needs the module's size in {listed(lacking)}: --size."
            )

    def size(self) -> pd.DataFrame:
        extent = self.extent
        counts = {f"{axis}s": len(extent.names(axis)) for axis in AXES}
        counts |= {"repeats": extent.repeats, "folds": extent.folds, "cells": extent.n_cells}
        return pd.DataFrame([counts | {"protocol": extent.protocol}])

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return fingerprints(self.experiment, self.scheme, self.search, self.datasets, self.trainers)

    @property
    def meanings(self) -> Meanings:
        return self.fingerprints.meanings

    @cached_property
    def plan(self) -> Plan:
        experiment = self.experiment
        balancers, selectors, classifiers = (
            {entry.name: self._recipe(entry) for entry in experiment.entries(factor)}
            for factor in FACTORS
        )
        preprocess = tuple(map(self._recipe, experiment.preprocess))
        if experiment.gaps == "filled" and (
            idle := [recipe.name for recipe in preprocess if recipe.imputes]
        ):
            raise InputError(
                f'With gaps = "filled", no gap is left for {idle[0]}. Leave out one of the two.'
            )
        plan = Plan(
            balancers,
            selectors,
            classifiers,
            preprocess=preprocess,
            visible_gaps=experiment.gaps == "visible",
            select_first=experiment.order == "select-balance",
            scheme=self.scheme,
            search=self.search,
            seed=experiment.seed,
            importance=experiment.importance,
        )
        classes.refuse(classes.of_recipes(plan), self.multiclass)
        return plan

    def _recipe(self, entry: Entry) -> Recipe[Any, Any]:
        # It imports scikit-learn, which a finished study can skip.
        from skewbench.matrix.recipes import recipe_of

        try:
            recipe = recipe_of(entry, self.experiment.engine, self.experiment.folder)
            if entry.axis == "classifier":
                check_suits(recipe, [self.datasets[name] for name in self.trainers])
        except InputError as error:
            message = located(self.experiment.file, str(error), error.key, entry.name)
            raise InputError(message) from error
        return recipe

    @cached_property
    def packed_plan(self) -> bytes:
        plan = self.plan
        try:
            return bytes(cloudpickle.dumps(plan))
        except Exception as error:
            raise InputError(f"A method cannot be sent to the workers: {error}") from error

    def with_importances(self) -> Self:
        other = copy.copy(self)
        other.experiment = self.experiment.replace(importance=True)
        other.plan = replace(self.plan, importance=True)
        vars(other).pop("packed_plan", None)
        return other

    def kernels(self) -> tuple[str, ...]:
        class_counts = {self.datasets[name].n_classes for name in self.trainers}
        return tuple(sorted(set[str]().union(*map(self.plan.kernels, class_counts))))

    def checked(self) -> Self:
        """Raise whatever would stop a run, before any work."""
        _ = self.fingerprints, self.packed_plan
        return self

    def checked_name(self, axis: str, name: str | None) -> str:
        """The name, checked. An axis with one entry needs none."""
        known = self.extent.names(axis)
        if name is None and len(known) > 1:
            raise InputError(f"Name the {axis}: one of {listed(known)}.")
        if name is not None and name not in known:
            raise InputError(unknown(axis, name, known))
        return name or known[0]

    def pipeline(self, names: tuple[str | None, ...], repeat: int, fold: int) -> Any:
        """`names` are of the data set and the three methods."""
        from skewbench.tasks.pipeline.assembly import Assembly
        from skewbench.tasks.pipeline.estimator import as_pipeline

        chosen = {axis: self.checked_name(axis, name) for axis, name in zip(AXES, names)}
        cell = Cell(**chosen, protocol=self.extent.protocol, repeat=repeat, fold=fold)
        dataset = self.training_data(cell.dataset)
        steps = Assembly(self.plan.for_classes(dataset.n_classes), dataset, cell).steps()
        pipeline = as_pipeline(steps.before_split + steps.after_split, steps.classifier, steps.rule)
        readers = [name for name in pipeline.get_params() if name.endswith("impute__reader")]
        return pipeline.set_params(**dict.fromkeys(readers, RowReader.of(dataset)))

    def training_data(self, name: str) -> Dataset:
        """All rows of a data set, with those of the others that train its final model."""
        names = (name, *self.scheme.final_trainers(self.trainers[name]))
        return pooled([self.datasets[member] for member in names], all_train=True)


def _with_default_scheme(
    experiment: Specification, loaded: list[Dataset], timed: list[str]
) -> Specification:
    scheme = _default_scheme(experiment, loaded, timed)
    if experiment.shuffle_times and Role.TIME not in SCHEMES[scheme].needed_roles:
        raise InputError(f'`shuffle_times` is for the scheme "time", and this is "{scheme}".')
    return experiment.replace(validation=experiment.validation.under(scheme))


def _default_scheme(experiment: Specification, loaded: list[Dataset], timed: list[str]) -> str:
    if len(experiment.validation.candidates) == 1:
        return experiment.validation.scheme_name
    if any(dataset.provenance.states_folds for dataset in loaded):
        return "given"
    if not timed or experiment.protocol == BALANCE_FIRST:
        return experiment.validation.scheme_name
    if others := [dataset.name for dataset in loaded if dataset.name not in timed]:
        raise InputError(
            f"There is a time for each row of {listed(timed)}, but not of {listed(others)}, "
            "and one run has "
            "one scheme. Run them apart, or give --scheme kfold, which lets the future train."
        )
    return "time"


def _on_unused_roles(scheme: Scheme, loaded: list[Dataset], timed: list[str]) -> Iterator[str]:
    if Role.FOLD in scheme.needed_roles:
        return
    if folded := [dataset.name for dataset in loaded if dataset.splits]:
        yield (
            f"There are folds in {listed(folded)}, which this scheme does not use. "
            "--scheme given does."
        )
    if timed and Role.TIME in scheme.needed_roles:
        yield f"Validation: {scheme.in_words()}."
    elif timed and scheme.draws_test_rows:
        yield "The rows have a time, but this scheme lets the future train. --scheme time does not."


def _shuffled(dataset: Dataset, experiment: Specification) -> Dataset:
    random = np.random.default_rng(seed_for(experiment.seed, dataset.name, "shuffle"))
    if experiment.shuffle_labels:
        dataset = replace(dataset, y=random.permutation(dataset.y))
    if experiment.shuffle_times and Role.TIME in dataset.roles:
        dataset = replace(
            dataset, roles=dataset.roles | {Role.TIME: random.permutation(dataset.roles[Role.TIME])}
        )
    return dataset


def search_of(experiment: Specification) -> Search:
    tuning = experiment.tuning
    try:
        metric, threshold_metric = (
            named_metric(written, experiment.cost_ratio, experiment.folder)
            for written in (tuning.metric, experiment.threshold_metric)
        )
        if not threshold_metric.needs_cut:
            name = threshold_metric.name
            raise InputError(
                f"{name} is the same at every threshold, so it cannot choose one.", name
            )
    except InputError as error:
        raise InputError(located(experiment.file, f"tuning: {error}", error.key)) from error
    return Search(tuning.search, tuning.iterations, tuning.folds, metric, threshold_metric)
