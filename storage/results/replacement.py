"""Replacing stored cells. Their successors are computed apart, and moved in once all are there.

A store thus shows the old cells or the new ones, and never both. While they are moved it lacks
some, and after a crash the next run moves the rest.
"""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa

from skewbench.storage.results import naming
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.keys import AXES, cell_keys, is_finished
from skewbench.storage.results.manifest import SETTINGS, Manifest, Meanings, Name, rows_with
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer


def successors_of(store: Store) -> Store:
    successors = Store(f"{store.files.url}/{naming.SUCCESSORS}")
    successors.location = f"{store.location.rstrip('/')}/{naming.SUCCESSORS}"
    return successors


def parts_with(names: Collection[Name], extent: Extent) -> list[Extent]:
    """The cells of an extent that depend on any of these names."""
    if SETTINGS in names:
        return [extent]
    on_axes = {
        axis: tuple(name for name in extent.names(axis) if (axis, name) in names) for axis in AXES
    }
    return [extent.narrowed(axis, kept) for axis, kept in on_axes.items() if kept]


def prepare(successors: Writer, meanings: Meanings, extents: Sequence[Extent]) -> None:
    """Of what an earlier attempt computed, keep the cells that are wanted and mean the same."""
    earlier = successors.manifest
    changed = [name for name, meaning in earlier.meanings.items() if meanings.get(name) != meaning]

    def is_unwanted(table: pa.Table) -> np.ndarray:
        return rows_with(changed, table) | ~np.any(
            [extent.holds(table) for extent in extents], axis=0
        )

    successors.drop(is_unwanted)
    successors.begin(
        Manifest(successors.run, makers=earlier.makers).grown(successors.run, meanings, extents)
    )


def failed_successors(store: Store) -> Counter[str]:
    """By their error, the successors that failed where the stored cell did not."""
    errors: dict[str, str] = {}
    for piece in successors_of(store).scan(naming.RESULTS, ["status", "error"]):
        failed = piece.filter(~is_finished(piece))
        errors.update(zip(cell_keys(failed).to_pylist(), failed["error"].to_pylist()))
    pieces = store.scan(naming.RESULTS, ["status"]) if errors else ()
    finished = (
        key for piece in pieces for key in cell_keys(piece.filter(is_finished(piece))).to_pylist()
    )
    return Counter(errors[key] for key in finished if key in errors)


def switch(writer: Writer, names: Collection[Name]) -> None:
    """Let the successors replace all cells with these names. It can be repeated after a crash."""
    names, successors = frozenset(names), successors_of(writer.store)
    writer.begin(replace(writer.manifest, switching=names))
    if successors.exists():
        with Writer(successors) as checker:
            checker.recover()
        writer.drop(lambda table: rows_with(names, table))
        _describe_successors(writer, checker.manifest, names)
        writer.take_over(successors)
    writer.begin(
        replace(
            writer.manifest,
            switching=frozenset(),
            to_recompute=writer.manifest.to_recompute - names,
        )
    )
    discard_successors(writer)


def _describe_successors(writer: Writer, theirs: Manifest, names: Collection[Name]) -> None:
    successors = successors_of(writer.store)
    described = successors.small_table("datasets").to_pylist()
    described = [row for row in described if Name("dataset", row["dataset"]) in theirs.meanings]
    groups = [naming.groups_name(row["dataset"]) for row in described]
    for name in [*successors.files.our_files("runs"), *groups]:
        if successors.files.exists(name):
            writer.files.write(name, successors.files.read(name))
        else:
            writer.files.remove(name)
    writer.record_datasets(described)
    grown = writer.manifest.without(names).grown(writer.run, theirs.meanings, theirs.matrices)
    writer.begin(replace(grown, makers=grown.makers | theirs.makers))


def discard_successors(writer: Writer) -> None:
    files = successors_of(writer.store).files
    # The results go first and the manifest last, so that what a crash leaves is still a store.
    folders = ["incoming", naming.RESULTS, *naming.data_folders(), "locks", "scratch"]
    for name in [
        *(name for folder in folders for name in files.our_files(folder)),
        naming.MANIFEST,
    ]:
        files.remove(name)
    for folder in [*folders, ""] if files.local else ():
        with suppress(OSError):  # it holds a file of the user's
            os.rmdir(files.path(folder))
