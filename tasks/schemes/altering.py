"""Controlled imbalance and label noise, in a fold's training rows alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, listed

Array = np.ndarray


def variants(dataset: Dataset) -> Iterator[Dataset]:
    """One for each alteration that was asked for, or else the data set itself."""
    if not (series := dataset.provenance.request.series):
        yield dataset
    for alteration in series:
        if dataset.class_sizes.max() < 2 * (alteration.imbalance or 0):
            raise InputError(
                f"{dataset.source}: its largest class has {dataset.class_sizes.max():,} rows, so "
                f"an imbalance of {alteration.imbalance:g} would leave under two rows of the "
                "minority."
            )
        name = dataset.name + "".join(
            f"-{key}={value:.15g}" for key, value in alteration.settings().items()
        )
        yield replace(dataset, name=name, variant_of=dataset.name, alteration=alteration)


def on_thinning(datasets: list[Dataset]) -> list[str]:
    idle = [
        dataset.name
        for dataset in datasets
        if (asked := dataset.alteration.imbalance)
        and dataset.class_sizes.max() > asked * np.sort(dataset.class_sizes)[-2]
    ]
    if not idle:
        return []
    return [f"More imbalanced than was asked already, and so not thinned: {listed(idle)}."]


def altered(
    train: Array, y: Array, dataset: Dataset, seed_of: Callable[[str], int]
) -> tuple[Array, Array]:
    """The training rows that the data set's alteration leaves, and their labels."""
    imbalance, noise = dataset.alteration
    if imbalance:
        train = thinned(train, y, imbalance, seed_of("thinning"))
    if noise:
        return train, flipped(train, y, noise, dataset.n_classes, seed_of("noise"))
    return train, y[train]


def thinned(train: Array, y: Array, imbalance: float, seed: int) -> Array:
    """Each smaller class is cut down. A higher imbalance keeps some of a lower one's rows."""
    sizes, labels = np.bincount(y[train]), y[train]
    most = max(round(sizes.max() / imbalance), 1)
    lots = np.random.default_rng(seed).random(len(y))[train]
    kept = labels == sizes.argmax()
    for label in range(len(sizes)):
        members = np.flatnonzero(labels == label)
        kept[members[lots[members].argsort(kind="stable")[:most]]] = True
    return np.asarray(train[kept])


def flipped(train: Array, y: Array, share: float, n_classes: int, seed: int) -> Array:
    """The training labels, with a share moved to another class. A bootstrap's copies move alike."""
    random, rows = np.random.default_rng(seed), np.unique(train)
    chosen = random.permutation(rows)[: round(share * len(rows))]
    noisy = y.copy()
    noisy[chosen] = (y + random.integers(1, n_classes, len(y)))[chosen] % n_classes
    return np.asarray(noisy[train])
