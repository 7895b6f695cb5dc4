"""A methods paragraph for a paper, from what the store records."""

import json
from collections.abc import Iterator
from typing import Any

from skewbench.analysis.aggregation import AGGREGATES
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.scores.remarks import on_many_classes, on_tested_features
from skewbench.scores.view import View
from skewbench.storage.errors import counted, listed
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.manifest import by_axis

PROTOCOLS = {
    "in-fold": "Imputation, encoding, balancing, feature selection and scaling were fitted on the "
    "training rows alone, and only real rows were scored.",
    "balance-first": "Each data set was balanced, and its features selected, before it was split "
    "(balance-first), so the test sets held synthetic rows and relatives of training rows.",
}


def methods_paragraph(view: View, alpha: float) -> str:
    meanings, settings = by_axis(view.manifest.meanings), view.manifest.settings
    pipelines = view.pipelines
    axes = [
        f"{counted(len(names), factor)} ({listed(_with_settings(names, meanings[factor]), 30)})"
        for factor in FACTORS
        if (names := list(pipelines[factor].unique())) != ["none"]
    ]
    datasets = pipelines["dataset"].unique()
    repeats = counted(int(pipelines["repeats"].max()), "repeat")
    sentences = [
        f"We evaluated {' × '.join(axes)} on {counted(len(datasets), 'data set')} "
        f"({listed(datasets, 50)}).",
        f"Validation was by {view.scheme.in_words()}, with {repeats} and seed {settings.seed}.",
        PROTOCOLS[view.protocol],
    ]
    if steps := [str(step["use"]) for step in settings.preprocess]:
        sentences.append(f"Features were preprocessed by {listed(steps)}.")
    if any("gaps" in meanings["dataset"].get(name, {}) for name in datasets):
        sentences.append(
            "Missing values were marked by indicators, unless a preprocessing step imputed them."
        )
    if any("duplicates" in meanings["dataset"].get(name, {}) for name in datasets):
        sentences.append(
            "Within a data set, rows with equal features never stood on both sides of a split."
        )
    sentences += on_tested_features(view.manifest, view.names("balancer"), view.names("classifier"))
    sentences += on_many_classes(list(filter(view.manifest.is_multiclass, datasets)))
    if any("variant of" in meanings["dataset"].get(name, {}) for name in datasets):
        sentences.append(
            "Only training rows were thinned or had their labels flipped, as each variant's name "
            "tells."
        )
    if settings.order == "select-balance":
        sentences.append("Features were selected before balancing.")
    if len(view.families(pipelines)) > 1:
        tests = (
            "Methods were compared over data sets by Friedman's test with Nemenyi's post-hoc "
            "test (two methods: Wilcoxon's signed-rank test)"
        )
    else:
        test = TESTS[view.scheme.usual_test].in_words
        tests = f"Methods were compared by {test} with Holm's correction"
    sentences += [AGGREGATES[view.aggregate], f"{tests}, at α = {alpha:g}."]
    runs = view.store.small_table("runs").to_pylist()
    for versions, engine in dict.fromkeys(
        (run["versions"], run["engine"]) for run in runs if run["protocol"] == view.protocol
    ):
        named = ", ".join(f"{name} {version}" for name, version in json.loads(versions).items())
        sentences.append(f"Software: {named}, with the {engine} engine.")
    return " ".join(sentences)


def _with_settings(names: list[str], meanings: dict[str, Any]) -> Iterator[str]:
    for name in names:
        settings = ", ".join(
            f"{key} = {json.dumps(value)}"
            for key, value in meanings.get(name, {}).items()
            if key not in ("engine", "source", "revision", "inner folds")
            and value not in (name, None)
        )
        yield f"{name} [{settings}]" if settings else name
