"""What a table must say of how its scores came about."""

from collections.abc import Iterable, Iterator

from skewbench.analysis.notes import Caveat, Concern
from skewbench.storage.errors import listed
from skewbench.storage.results.manifest import Manifest, Name
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.named_metric import NamedMetric

ORDERS = {
    False: "review goes by falling score. Most papers go by score per line: "
    "see the _density metrics.",
    True: "review goes by falling score per line. A ranking by size keeps its own order.",
}


def on_shuffling(manifest: Manifest) -> Iterator[str]:
    if manifest.settings.shuffle_labels:
        yield Caveat("The labels were shuffled, so the truth is chance.", Concern.SHUFFLED)
    if manifest.settings.shuffle_times:
        yield Caveat("The times were shuffled, so the future trained.", Concern.SHUFFLED)


def on_tested_features(
    manifest: Manifest, balancers: Iterable[str], classifiers: Iterable[str]
) -> list[str]:
    seers = [
        name
        for name in balancers
        if "transfer" in manifest.meanings.get(Name("balancer", name), {})
    ]
    for name in classifiers:
        method = CLASSIFIERS.get(
            str(manifest.meanings.get(Name("classifier", name), {}).get("use"))
        )
        if method and method.sees_tested:
            seers.append(name)
    if not seers:
        return []
    text = f"The tested rows' features, but not their labels, were seen by {listed(seers, 40)}."
    return [Caveat(text, Concern.SAW_TESTED)]


def on_metric(metric: NamedMetric) -> Iterator[str]:
    if metric.cost_ratio:
        costs = f"A false alarm costs 1, and a miss {metric.cost_ratio:g}."
        yield f"The expected cost is per row. {costs}"
    if metric.builtin and metric.needs_sizes:
        yield f"In {metric.name}, {ORDERS[METRICS[metric.name].by_density]}"


def on_many_classes(datasets: list[str]) -> list[str]:
    if not datasets:
        return []
    return [
        f"With more than two classes ({listed(datasets, 4)}), precision, recall and F1 are means "
        "over the classes, AUC is Hand and Till's, and the Brier score runs from 0 to 2."
    ]
