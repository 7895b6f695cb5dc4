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
from skewbench.tasks.balancers import TUNED
from skewbench.tasks.methods.recipe import IN_INNER_FOLDS
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.pipeline.plan import Search
from skewbench.tasks.schemes.scheme import Scheme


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
        own = versions_of(describer.packages)
        describer.packages.clear()
        versions.update(own)
        return {"packages": own} if own else {}

    def of_entry(entry: Entry) -> Meaning:
        meaning = describer.entry(entry)
        if experiment.engine == "compiled" and entry.method and entry.method.engine_matters:
            meaning["engine"] = experiment.engine
        if entry.is_searched or entry.tune_threshold or entry.cut == TUNED:
            metrics = {"metric": search.metric, "threshold_metric": search.threshold_metric}
            meaning["tuning"] = dict(experiment.tuning) | {
                key: of_metric(one) for key, one in metrics.items()
            }
        elif (
            entry.cut or entry.calibrate in IN_INNER_FOLDS
        ):  # a cut of decision values takes them too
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
        test_size=scheme.settings().get("test_size"),
        order=experiment.order,
        preprocess=list(map(of_entry, experiment.preprocess)),
        shuffle_labels=experiment.shuffle_labels,
        gap=scheme.settings().get("gap"),
        window=scheme.settings().get("window"),
        shuffle_times=experiment.shuffle_times,
    )
    meanings = {SETTINGS: settings.as_meaning() | packages_met()}
    for name, others in trainers.items():
        meanings[Name("dataset", name)] = _of_dataset(
            datasets[name], [datasets[one] for one in others], experiment.gaps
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
    if gaps != "filled" and any(np.isnan(one.X).any() for one in (tested, *trainers)):
        meaning["gaps"] = gaps
    if any(Role.COPY in one.roles for one in trainers or [tested]) or (
        len(trainers) > 1 and tested.copies_apart
    ):
        meaning["duplicates"] = "apart"
    if trainers:
        meaning["trained on"] = [one.name for one in trainers]
        meaning["training content"] = digest([one.fingerprint for one in trainers])
    return meaning
