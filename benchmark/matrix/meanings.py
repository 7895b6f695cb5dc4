"""For each name in an experiment, everything that its results depend on."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from skewbench.cluster.shipping import SourceFile
from skewbench.experiment.entries import Entry
from skewbench.experiment.specification import Specification
from skewbench.matrix.dependencies import versions_of
from skewbench.matrix.fingerprints import Describer, digest
from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.manifest import (
    SETTINGS,
    Meaning,
    Meanings,
    Name,
    Settings,
    as_stored,
)
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.schemes.scheme import Scheme
from skewbench.tasks.tuning.search import Search

# Keys of a scheme that show in the number of folds, or in each data set's meaning.
TOLD_ELSEWHERE = ("folds", "train_on")


@dataclass(frozen=True)
class Fingerprints:
    meanings: Meanings
    sources: tuple[SourceFile, ...]  # the user's files, which go to the workers
    packages: dict[str, str]  # the versions of what plug-ins import, which workers must have too


def fingerprints(
    experiment: Specification,
    scheme: Scheme,
    search: Search,
    datasets: Mapping[str, Dataset],
    trainers: Mapping[str, tuple[str, ...]],
) -> Fingerprints:
    describer, versions = Describer(experiment.folder), {}

    def packages_met() -> Meaning:
        """Those of the entries described since the last call."""
        met = versions_of(describer.packages)
        describer.packages.clear()
        versions.update(met)
        return {"packages": met} if met else {}

    def of_entry(entry: Entry) -> Meaning:
        meaning = describer.entry(entry)
        if experiment.engine == "compiled" and entry.method and entry.method.engine_matters:
            meaning["engine"] = experiment.engine
        if entry.is_searched or entry.options.tunes_the_cut:
            metrics = {"metric": search.metric, "threshold_metric": search.threshold_metric}
            meaning["tuning"] = dict(experiment.tuning) | {
                key: of_metric(metric) for key, metric in metrics.items()
            }
        elif entry.options.may_need_held_out_scores:
            meaning["inner folds"] = search.folds
        return meaning

    def of_metric(metric: NamedMetric) -> object:
        if metric.function:
            return describer.value(metric.function)
        return [metric.name, metric.cost_ratio] if metric.cost_ratio else metric.name

    settings = Settings(
        seed=experiment.seed,
        scheme=experiment.validation.scheme_name,
        folds=scheme.n_folds,
        order=experiment.order,
        preprocess=list(map(of_entry, experiment.preprocess)),
        shuffle_labels=experiment.shuffle_labels,
        shuffle_times=experiment.shuffle_times,
        scheme_keys={
            key: value
            for key, value in scheme.settings().items()
            if value is not None and key not in TOLD_ELSEWHERE
        },
    )
    meanings = {SETTINGS: settings.as_meaning() | packages_met()}
    for name, others in trainers.items():
        meanings[Name("dataset", name)] = _of_dataset(
            datasets[name], [datasets[other] for other in others], experiment.gaps
        )
    for factor in FACTORS:
        for entry in experiment.entries(factor):
            meanings[Name(factor, entry.name)] = of_entry(entry) | packages_met()
    for metric in (search.metric, search.threshold_metric):
        of_metric(metric)  # the workers get its code, even if nothing is tuned
    packages_met()
    stored = {name: as_stored(meaning) for name, meaning in meanings.items()}
    return Fingerprints(stored, tuple(describer.files.values()), versions)


def _of_dataset(tested: Dataset, trainers: list[Dataset], gaps: str) -> Meaning:
    meaning: Meaning = {"content": tested.fingerprint[:12]}
    if tested.is_multiclass:
        meaning["classes"] = tested.n_classes
    if tested.variant_of:
        meaning |= {"variant of": tested.variant_of, **tested.alteration.settings()}
    if gaps != "filled" and any(np.isnan(dataset.X).any() for dataset in (tested, *trainers)):
        meaning["gaps"] = gaps
    if any(Role.COPY in dataset.roles for dataset in trainers or [tested]) or (
        len(trainers) > 1 and tested.copies_apart
    ):
        meaning["duplicates"] = "apart"
    if any(dataset.groups is not None for dataset in trainers):
        meaning["groups"] = "whole in inner folds"
    if trainers:
        meaning["trained on"] = [dataset.name for dataset in trainers]
        meaning["training content"] = digest([dataset.fingerprint for dataset in trainers])
    return meaning
