"""Taking hold of a store for a run, and mending what an earlier one left."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from skewbench.coordinator.progress import Progress
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.errors import RunError
from skewbench.storage.results.naming import SET_ASIDE
from skewbench.storage.results.replacement import switch
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer
from skewbench.tasks.schemes.copies import units_of


@contextmanager
def writing(store: Store, progress: Progress) -> Iterator[Writer]:
    with Writer(store) as writer:
        try:
            _recover(writer, progress)
            yield writer
        except OSError as error:
            with suppress(OSError):
                writer.lock.check()  # it knows a better cause, if the store is gone
            raise RunError(f"{store.location}: cannot write the store: {error}") from error


def _recover(writer: Writer, progress: Progress) -> None:
    set_aside, location = writer.recover(), writer.store.location
    for name in set_aside.damaged:
        progress.say(
            f"{location}/{name} is damaged. It is set aside, and its cells are recomputed."
        )
    for name in set_aside.copies:
        progress.say(
            f"{location}/{name} is a stray copy, whose rows would count twice. "
            f"It is now in {SET_ASIDE}/."
        )

    for name in set_aside.foreign:
        progress.say(
            f"{location}/{name} holds rows that this store did not make. It is now in {SET_ASIDE}/."
        )
    if writer.manifest.switching:
        switch(writer, writer.manifest.switching)


def record_datasets(matrix: Matrix, writer: Writer) -> None:
    # One that only trains here must not take the place of an earlier one that has results.
    earlier = set(writer.manifest.names("dataset")) - set(matrix.extent.dataset)
    descriptions = []
    for name, dataset in matrix.datasets.items():
        if name not in earlier:
            groups = _belonging_together(dataset, matrix.extent.folds)
            writer.record_groups(name, dataset.rows, groups)
            descriptions.append(dataset.description() | {"grouped": groups is not None})
    writer.record_datasets(descriptions)


def _belonging_together(dataset: Dataset, folds: int) -> np.ndarray | None:
    """The rows that a bootstrap of the predictions must draw as one."""
    if dataset.groups is not None or Role.COPY not in dataset.roles:
        return dataset.groups
    return units_of(dataset.y, dataset.roles[Role.COPY], 1 / max(folds, 3))
