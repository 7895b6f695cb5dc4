"""An experiment with its data loaded and its methods resolved."""

from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import cloudpickle
import numpy as np
import pandas as pd

from skewbench.experiment.entries import Entry
from skewbench.experiment.specification import Specification
from skewbench.experiment.toml_file import located
from skewbench.matrix.meanings import Fingerprints, fingerprints
from skewbench.storage.datasets.leaks import check_for_leaks
from skewbench.storage.datasets.limits import check_indicators
from skewbench.storage.datasets.loading import load
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.keys import AXES, FACTORS
from skewbench.storage.results.manifest import Meanings
from skewbench.tasks.classifiers import BY_SIZE
from skewbench.tasks.plan import Cell, Plan, Search
from skewbench.tasks.recipe import Recipe
from skewbench.tasks.seeds import seed_for

MOST_CELLS = 50_000_000


class Matrix:
    def __init__(self, experiment: Specification) -> None:
        self.experiment, self.scheme = experiment, experiment.validation.resolved
        loaded = load(experiment.sources(), experiment.folder)
        for dataset in loaded:
            check_for_leaks(dataset)
        if experiment.shuffle_labels:
            streams = (
                np.random.default_rng(seed_for(experiment.seed, one.name, "shuffle")) for one in loaded
            )
            loaded = [replace(one, y=stream.permutation(one.y)) for one, stream in zip(loaded, streams)]
        self.trainers, self.notes = self.scheme.design(loaded)
        used = {name for tested, others in self.trainers.items() for name in (tested, *others)}
        self.datasets = {one.name: one for one in loaded if one.name in used}
        for tested, others in self.trainers.items():
            check_indicators([self.datasets[name] for name in (tested, *others)])
        self.extent = Extent(
            dataset=tuple(self.trainers),
            **{factor: tuple(entry.name for entry in experiment.entries(factor)) for factor in FACTORS},
            protocol=experiment.protocol,
            repeats=experiment.validation.repeats or self.scheme.usual_repeats,
            folds=self.scheme.n_folds,
        )
        if (cells := self.extent.n_cells) > MOST_CELLS:
            raise InputError(f"The matrix has {cells:,} cells, more than the limit of {MOST_CELLS:,}.")

    def size(self) -> pd.DataFrame:
        extent = self.extent
        counts = {f"{axis}s": len(extent.names(axis)) for axis in AXES}
        counts |= {"repeats": extent.repeats, "folds": extent.folds, "cells": extent.n_cells}
        return pd.DataFrame([counts | {"protocol": extent.protocol}])

    @cached_property
    def fingerprints(self) -> Fingerprints:
        return fingerprints(self.experiment, self.datasets, self.trainers)

    @property
    def meanings(self) -> Meanings:
        return self.fingerprints.meanings

    @cached_property
    def plan(self) -> Plan:
        experiment, tuning = self.experiment, self.experiment.tuning
        balancers, selectors, classifiers = (
            {entry.name: self._recipe(entry) for entry in experiment.entries(factor)} for factor in FACTORS
        )
        preprocess = tuple(map(self._recipe, experiment.preprocess))
        if experiment.gaps == "filled" and (idle := [recipe.name for recipe in preprocess if recipe.imputes]):
            raise InputError(f'With gaps = "filled", no gap is left for {idle[0]}. Leave out one of the two.')
        return Plan(
            balancers,
            selectors,
            classifiers,
            preprocess=preprocess,
            visible_gaps=experiment.gaps == "visible",
            select_first=experiment.order == "select-balance",
            scheme=self.scheme,
            search=Search(
                tuning.search, tuning.iterations, tuning.folds, tuning.metric, tuning.threshold_metric
            ),
            seed=experiment.seed,
        )

    def _recipe(self, entry: Entry) -> Recipe:
        from skewbench.matrix.recipes import recipe_of  # scikit-learn, which a finished study can skip

        if entry.method and entry.method.path == BY_SIZE:
            tested = [self.datasets[name] for name in self.trainers]
            if lacking := [one.name for one in tested if one.size_column not in one.features]:
                raise InputError(
                    f"{entry.name} needs a feature that is the module's size in {listed(lacking)}: --size."
                )
        try:
            return recipe_of(entry, self.experiment.engine, self.experiment.folder)
        except InputError as error:
            raise InputError(located(self.experiment.file, str(error), error.key, entry.name)) from error

    @cached_property
    def packed_plan(self) -> bytes:
        plan = self.plan
        try:
            return bytes(cloudpickle.dumps(plan))
        except Exception as error:
            raise InputError(f"A method cannot be sent to the workers: {error}") from error

    def checked(self) -> Self:
        """Raise whatever would stop a run, before any work."""
        _ = self.fingerprints, self.packed_plan
        return self

    def pipeline(self, names: tuple[str | None, ...], repeat: int, fold: int) -> Any:
        """`names` are of the data set and the three methods. An axis with one entry needs none."""
        from skewbench.tasks.steps import as_pipeline, steps_of

        chosen = {}
        for axis, name in zip(AXES, names):
            known = self.extent.names(axis)
            if name is None and len(known) > 1:
                raise InputError(f"Name the {axis}: one of {listed(known)}.")
            if name is not None and name not in known:
                raise InputError(unknown(axis, name, known))
            chosen[axis] = name or known[0]
        cell = Cell(**chosen, protocol=self.extent.protocol, repeat=repeat, fold=fold)
        before, after = steps_of(self.plan, self.datasets[cell.dataset], cell)
        return as_pipeline(before + after)
