"""Reading a result store, at rest or while a run writes to it.

Each table of cells holds one file per data set and protocol, and never the same cell twice.
Workers add parts under `incoming/`. A part's rows supersede the stored ones until it is merged.
"""

import os
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa

from skewbench.storage.errors import InputError
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.files import Files
from skewbench.storage.results.keys import KEY, NAMES, cell_keys, positions, superseded, without
from skewbench.storage.results.manifest import Manifest
from skewbench.storage.results.naming import (
    EXPERIMENTS,
    GROUPS,
    MANIFEST,
    RESULTS,
    PartName,
    cell_tables,
    partition_in,
    stored_name,
)


class Store:
    """A store or, given an `extent`, only those cells of it."""

    def __init__(self, location: str | os.PathLike[str], extent: Extent | None = None) -> None:
        self.files = Files(location)
        self.location, self.extent = os.fspath(location), extent
        self._partitions = set(extent.partitions()) if extent else None
        self._ignored: frozenset[str] = frozenset()
        self._parsed: tuple[bytes, Manifest] | None = None

    def within(self, extent: Extent | None) -> "Store":
        # Not the location: the working folder may have changed.
        other = Store(self.files.url, extent)
        other.location, other._ignored = self.location, self._ignored
        return other

    def without(self, files: Iterable[str]) -> "Store":
        """As if these files of cells were gone."""
        other = self.within(self.extent)
        other._ignored = frozenset(files)
        return other

    def exists(self) -> bool:
        return self.files.exists(MANIFEST)

    def manifest(self) -> Manifest:
        if not self.exists():
            self.check_manifest_was_not_lost()
            raise InputError(
                f"{self.location}: there is no result store here. `skewbench run` makes one."
            )
        content = self.files.read(MANIFEST)
        if self._parsed is None or self._parsed[0] != content:
            manifest = Manifest.parse(content, f"{self.location}/{MANIFEST}")
            self._parsed = content, manifest.within(self.extent) if self.extent else manifest
        return self._parsed[1]

    def check_manifest_was_not_lost(self) -> None:
        if self.files.root_is_folder() and self.files.our_files(RESULTS):
            raise InputError(
                f"{self.location} holds results but no {MANIFEST}, which tells what they mean. "
                "Bring that file back, or use another store."
            )

    def _wanted(self, partition: str, only: str | None) -> bool:
        is_inside = self._partitions is None or partition in self._partitions
        return only in (None, partition) and is_inside

    def stored(self, table: str, partition: str | None = None) -> list[str]:
        """The files of a table of cells."""
        names = (
            self.files.our_files(table) if partition is None else [stored_name(table, partition)]
        )
        wanted = [
            name
            for name in names
            if self._wanted(partition_in(name), partition) and name not in self._ignored
        ]
        return wanted if partition is None else list(filter(self.files.exists, wanted))

    def parts(self, run: str, partition: str | None = None) -> list[PartName]:
        """A run's unmerged parts, oldest first. Stray workers of earlier runs do not count."""
        names = (
            name
            for name in self.files.our_files("incoming")
            if name.endswith(f".{RESULTS}.parquet")
        )
        return [
            part
            for part in map(PartName.of, names)
            if part.run == run and self._wanted(part.partition, partition)
        ]

    def read(self, name: str) -> pa.Table:
        return pa.concat_tables(self.files.tables(name))

    def unmerged(self, table: str, parts: Sequence[PartName]) -> tuple[list[pa.Table], pa.Array]:
        """The newest rows that these parts hold for each cell, and those cells."""
        while True:
            try:
                rows, keys = self.stream_unmerged(table, parts)
                return list(rows), keys
            except FileNotFoundError:
                # A part that vanished has been merged, and stored files are read after this.
                left = [part for part in parts if self.files.exists(part.file(RESULTS))]
                if len(left) == len(parts):
                    raise
                parts = left

    def stream_unmerged(
        self, table: str, parts: Sequence[PartName]
    ) -> tuple[Iterator[pa.Table], pa.Array]:
        keys = [
            cell_keys(pa.concat_tables(self.files.tables(part.file(RESULTS), KEY)))
            for part in parts
        ]
        rows = (
            without(piece, outdated)
            for part, outdated in zip(parts, superseded(keys))
            for piece in self._part_rows(part, table)
        )
        return rows, pa.concat_arrays([pa.array([], pa.string()), *keys])

    def _part_rows(self, part: PartName, table: str) -> Iterator[pa.Table]:
        try:
            yield from self.files.tables(part.file(table))
        except FileNotFoundError:
            if not self.files.exists(part.file(RESULTS)):  # otherwise it has no rows of this table
                raise

    def scan(
        self, table: str, columns: Sequence[str] | None = None, partition: str | None = None
    ) -> Iterator[pa.Table]:
        """A table of cells in pieces, each cell once, with its names as dictionaries."""
        for piece in self._scan(
            table, columns and list(dict.fromkeys([*KEY, *columns])), partition
        ):
            inside = self.extent.holds(piece) if self.extent else np.True_
            if len(piece := piece if inside.all() else piece.filter(inside)):
                yield piece

    def _scan(
        self, table: str, columns: Sequence[str] | None, partition: str | None
    ) -> Iterator[pa.Table]:
        parts = self.parts(self.manifest().run, partition)
        fresh, keys = self.unmerged(table, parts)
        changing = {part.partition for part in parts}
        for name in self.stored(table, partition):
            for piece in self.files.tables(name, columns, coded=NAMES):
                yield without(piece, keys) if partition_in(name) in changing else piece
        if fresh:
            piece = pa.concat_tables(fresh, promote_options="default").combine_chunks()
            kept = [name for name in columns or piece.column_names if name in piece.column_names]
            yield pa.table(
                {
                    name: piece[name].dictionary_encode() if name in NAMES else piece[name]
                    for name in kept
                }
            )

    def verify(self) -> None:
        """Read every byte of the stored tables, and name the first damaged file."""
        for table in reversed(cell_tables()):
            for _ in self.scan(table):
                pass
        for table in ("datasets", "runs", GROUPS, EXPERIMENTS):
            self.small_table(table)

    def small_table(self, table: str) -> pa.Table:
        """`datasets` or `runs`."""
        if not (pieces := [self.read(name) for name in self.files.our_files(table)]):
            return pa.table({})
        rows = pa.concat_tables(pieces, promote_options="default")
        if self.extent and table == "datasets":
            meanings = self.manifest().meanings.values()
            trainers = [name for meaning in meanings for name in meaning.get("trained on", ())]
            return rows.filter(positions(rows, "dataset", [*self.extent.dataset, *trainers]) >= 0)
        return rows
