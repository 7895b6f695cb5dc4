"""An experiment with its data loaded and its methods resolved."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import cloudpickle
import numpy as np
import pandas as pd

from skewbench.experiment.entries import Entry
from skewbench.experiment.settings import Experiment
from skewbench.experiment.toml_file import located
from skewbench.matrix.designs import design_of
from skewbench.matrix.fingerprints import Describer, digest
from skewbench.storage.datasets.loading import load
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.tasks.classifiers import BY_SIZE
from skewbench.tasks.plan import Cell, Plan, Recipe, Search
from skewbench.tasks.seeds import seed_for
from skewbench.tasks.splits import Splitting

MOST_CELLS = 50_000_000


class Matrix:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.entries: dict[str, list[Entry]] = {
            factor: getattr(experiment, f"{factor}s") for factor in FACTORS
        }
        self.describer = Describer(experiment.folder)
        loaded = load(experiment.sources(), experiment.folder)
        if experiment.shuffle_labels:
            streams = (
                np.random.default_rng(seed_for(experiment.seed, one.name, "shuffle")) for one in loaded
            )
            loaded = [replace(one, y=stream.permutation(one.y)) for one, stream in zip(loaded, streams)]
        self.design, self.notes = design_of(loaded, experiment.validation)
        used = {name for tested, others in self.design.items() for name in (tested, *others)}
        self.datasets = {one.name: one for one in loaded if one.name in used}
        self.n_cells = int(self.size()["cells"].iloc[0])
        if self.n_cells > MOST_CELLS:
            raise InputError(f"The matrix has {self.n_cells:,} cells, more than the limit of {MOST_CELLS:,}.")

    def names(self, factor: str) -> list[str]:
        return [entry.name for entry in self.entries[factor]]

    def extent(self) -> dict[str, Any]:
        """The matrix as the store records it, to tell which cells are missing."""
        validation = self.experiment.validation
        axes = {"dataset": list(self.design)} | {factor: self.names(factor) for factor in FACTORS}
        return axes | {
            "protocol": self.experiment.protocol,
            "repeats": validation.n_repeats,
            "folds": validation.n_folds,
        }

    def size(self) -> pd.DataFrame:
        extent = self.extent()
        counts = {f"{axis}s": len(extent[axis]) for axis in ("dataset", *FACTORS)}
        counts |= {"repeats": extent["repeats"], "folds": extent["folds"]}
        return pd.DataFrame([counts | {"cells": math.prod(counts.values()), "protocol": extent["protocol"]}])

    @cached_property
    def meanings(self) -> dict[str, dict[str, dict[str, Any]]]:
        """For each name, everything that its results depend on."""
        experiment, validation = self.experiment, self.experiment.validation
        settings = {
            "seed": experiment.seed,
            "scheme": validation.scheme,
            "folds": validation.n_folds,
            "test_size": validation.test_size if validation.scheme == "holdout" else None,
            "order": experiment.order,
            "preprocess": [self._meaning(entry) for entry in experiment.preprocess],
            "shuffle_labels": experiment.shuffle_labels,
        }
        datasets = {name: self._dataset_meaning(name) for name in self.design}
        methods = {
            factor: {entry.name: self._meaning(entry) for entry in self.entries[factor]} for factor in FACTORS
        }
        return {"experiment": {"settings": settings}, "dataset": datasets, **methods}

    def _dataset_meaning(self, name: str) -> dict[str, Any]:
        meaning: dict[str, Any] = {"content": self.datasets[name].fingerprint[:12]}
        if others := self.design[name]:
            meaning |= {
                "trained on": list(others),
                "training content": digest([self.datasets[one].fingerprint for one in others]),
            }
        return meaning

    def _meaning(self, entry: Entry) -> dict[str, Any]:
        meaning = self.describer.entry(entry)
        if entry.method and entry.method.compiled:
            meaning["engine"] = self.experiment.engine
        if entry.tune or entry.tune_threshold:
            meaning["tuning"] = self.experiment.tuning.model_dump()
        return meaning

    @cached_property
    def plan(self) -> Plan:
        experiment, tuning = self.experiment, self.experiment.tuning
        recipes = [{entry.name: self._recipe(entry) for entry in self.entries[factor]} for factor in FACTORS]
        return Plan(
            recipes[0],
            recipes[1],
            recipes[2],
            preprocess=tuple(map(self._recipe, experiment.preprocess)),
            select_first=experiment.order == "select-balance",
            splitting=Splitting(
                experiment.validation.scheme, experiment.validation.folds, experiment.validation.test_size
            ),
            search=Search(
                tuning.search, tuning.iterations, tuning.folds, tuning.metric, tuning.threshold_metric
            ),
            seed=experiment.seed,
        )

    def _recipe(self, entry: Entry) -> Recipe:
        from skewbench.matrix.recipes import (
            recipe_of,  # it imports scikit-learn, which a finished study can skip
        )

        if entry.method and entry.method.path == BY_SIZE:
            tested = [self.datasets[name] for name in self.design]
            if lacking := [one.name for one in tested if one.size_column not in one.features]:
                raise InputError(
                    f"{entry.name} needs a feature that is the module's size in {listed(lacking)}: --size."
                )
        try:
            return recipe_of(entry, self.experiment.engine, self.experiment.folder)
        except InputError as error:
            quoted = str(error).split('"')[1::2]
            raise InputError(located(self.experiment.file, str(error), *quoted[1:2], entry.name)) from error

    def checked(self) -> Self:
        """Raise whatever would stop a run, before any work."""
        plan = self.plan
        try:
            cloudpickle.dumps(plan)
        except Exception as error:
            raise InputError(f"A method cannot be sent to the workers: {error}") from error
        return self

    def pipeline(
        self,
        dataset: str | None,
        balancer: str | None,
        selector: str | None,
        classifier: str | None,
        repeat: int,
        fold: int,
    ) -> Any:
        from skewbench.tasks.steps import as_pipeline, steps_of

        extent, names = self.extent(), []
        for axis, name in zip(("dataset", *FACTORS), (dataset, balancer, selector, classifier)):
            if name is None and len(extent[axis]) > 1:
                raise InputError(f"Name the {axis}: one of {listed(extent[axis])}.")
            if name is not None and name not in extent[axis]:
                raise InputError(unknown(axis, name, extent[axis]))
            names.append(name or extent[axis][0])
        cell = Cell(names[0], names[1], names[2], names[3], self.experiment.protocol, repeat, fold)
        before, after = steps_of(self.plan, self.datasets[cell.dataset], cell)
        return as_pipeline(before + after)
