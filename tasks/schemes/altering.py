"""Controlled imbalance and label noise, in a fold's training rows alone."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError, listed

Array = np.ndarray


def variants(dataset: Dataset) -> Iterator[Dataset]:
    """One for each alteration that was asked for, or else the data set itself."""
    if not dataset.series:
        yield dataset
    for alteration in dataset.series:
        if dataset.class_sizes.max() < 2 * (alteration.imbalance or 0):
            raise InputError(
                f"{dataset.source}: its largest class has {dataset.class_sizes.max():,} rows, so an "
                f"imbalance of {alteration.imbalance:g} would leave under two rows of the minority."
            )
        name = dataset.name + "".join(
            f"-{key}={value:.15g}" for key, value in alteration.settings().items()
        )
        yield replace(dataset, name=name, variant_of=dataset.name, alteration=alteration)


def on_thinning(datasets: list[Dataset]) -> list[str]:
    idle = [
        one.name
        for one in datasets
        if (asked := one.alteration.imbalance)
        and one.class_sizes.max() > asked * np.sort(one.class_sizes)[-2]
    ]
    return [f"More imbalanced than was asked already, and so not thinned: {listed(idle)}."] * bool(
        idle
    )


def altered(
    train: Array, y: Array, dataset: Dataset, seed_of: Callable[[str], int]
) -> tuple[Array, Array]:
    """The training rows that the data set's alteration leaves, and their labels."""
    imbalance, noise = dataset.alteration
    if imbalance:
        train = thinned(train, y, imbalance, seed_of("thinning"))
    return train, flipped(train, y, noise, dataset.n_classes, seed_of("noise")) if noise else y[
        train
    ]


def thinned(train: Array, y: Array, imbalance: float, seed: int) -> Array:
    """The training rows, with each smaller class cut down. A higher imbalance keeps some of a lower one's."""
    sizes, labels = np.bincount(y[train]), y[train]
    most, lots = (
        max(round(sizes.max() / imbalance), 1),
        np.random.default_rng(seed).random(len(y))[train],
    )
    kept = labels == sizes.argmax()
    for label in range(len(sizes)):
        own = np.flatnonzero(labels == label)
        kept[own[lots[own].argsort(kind="stable")[:most]]] = True
    return np.asarray(train[kept])


def flipped(train: Array, y: Array, share: float, n_classes: int, seed: int) -> Array:
    """The training rows' labels, a share of them moved to another class. A bootstrap's copies move alike."""
    random, rows = np.random.default_rng(seed), np.unique(train)
    chosen = random.permutation(rows)[: round(share * len(rows))]
    noisy = y.copy()
    noisy[chosen] = (y + random.integers(1, n_classes, len(y)))[chosen] % n_classes
    return np.asarray(noisy[train])
