"""Changing a result store. Each step leaves it whole, so a crash between any two loses nothing."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.errors import InputError
from skewbench.storage.results import naming
from skewbench.storage.results.files import (
    DamagedFile,
    parquet_bytes,
)
from skewbench.storage.results.health import strays
from skewbench.storage.results.keys import KEY, cell_keys, is_finished, without
from skewbench.storage.results.lock import Lock
from skewbench.storage.results.manifest import Manifest
from skewbench.storage.results.naming import PartName, cell_tables
from skewbench.storage.results.origins import origins
from skewbench.storage.results.parts import Part
from skewbench.storage.results.records import Record
from skewbench.storage.results.stamps import rewrite
from skewbench.storage.results.store import Store


class SetAside(NamedTuple):
    damaged: list[str]
    copies: list[str]
    foreign: list[str]


class Writer:
    """The one coordinator's hold on a store."""

    def __init__(self, store: Store) -> None:
        self.store, self.files = store, store.files
        self.run = naming.new_run()
        self.lock = Lock(self.files, self.run)
        self.manifest = Manifest(self.run)
        # The errors of failures that would have replaced results.
        self.refused: Counter[str] = Counter()

    def __enter__(self) -> Self:
        try:
            if self.store.exists():
                self.store.manifest()
            else:
                self._check_empty()
            self.files.create()
            self.lock.acquire()
        except OSError as error:
            raise InputError(f"{self.store.location}: cannot write the store: {error}") from error
        if self.store.exists():
            self.manifest = self.store.manifest()
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def _check_empty(self) -> None:
        """A run that was killed at its very start may have left its claim."""
        self.store.check_manifest_was_not_lost()
        started = ("locks", "scratch")
        if (
            self.files.root_is_file()
            or set(self.files.listing("")) - set(started)
            or not all(
                naming.is_own(name) for folder in started for name in self.files.listing(folder)
            )
        ):
            raise InputError(
                f"{self.store.location} holds other files. Name a new or empty folder as the store."
            )

    def recover(self) -> SetAside:
        """Set aside what is damaged or not the store's, and merge what an earlier run left."""
        folders = [*naming.data_folders(), "incoming"]
        damaged = [
            name
            for folder in folders
            for name in self.files.our_files(folder)
            if not self._readable(name)
        ]
        copies = strays(self.store).copies
        self._set_aside(damaged + copies)
        if not self.store.exists():
            return SetAside(damaged, copies, [])
        makers, foreign = origins(self.store, thorough=True)
        self.manifest = replace(self.manifest, makers=makers | {self.manifest.run})
        self._set_aside(foreign)
        self.merge()
        self.refused.clear()
        self.sweep()
        return SetAside(damaged, copies, foreign)

    def _set_aside(self, names: Iterable[str]) -> None:
        for name in names:
            self.files.write(naming.set_aside_name(name, self.run), self.files.read(name))
            self.files.remove(name)

    def _readable(self, name: str) -> bool:
        try:
            for _ in self.files.tables(name):
                pass
        except DamagedFile:
            return False
        return True

    def begin(self, manifest: Manifest) -> None:
        self.manifest = manifest
        self.files.write(naming.MANIFEST, manifest.encoded())

    def record_run(self, run: dict[str, Any]) -> None:
        self.files.write(
            f"runs/{self.run}.parquet",
            parquet_bytes(pa.Table.from_pylist([{"run": self.run} | run])),
        )

    def record_experiment(self, record: Record) -> None:
        self.files.write(
            f"{naming.EXPERIMENTS}/{self.run}.parquet", parquet_bytes(record.as_table())
        )

    def record_datasets(self, descriptions: list[dict[str, Any]]) -> None:
        known = {
            row["dataset"]: row
            for row in self.store.small_table("datasets").to_pylist() + descriptions
        }
        columns = dict.fromkeys(name for row in known.values() for name in row)
        table = pa.table({name: [row.get(name) for row in known.values()] for name in columns})
        self.files.write(naming.DATASETS_FILE, parquet_bytes(table))

    def record_groups(self, dataset: str, rows: np.ndarray, groups: np.ndarray | None) -> None:
        name = naming.groups_name(dataset)
        if groups is None:
            self.files.remove(name)
        else:
            self.files.write(name, parquet_bytes(pa.table({"row": rows, "group": groups})))

    def add(self, part: Part) -> None:
        self.lock.check()
        part.write(self.files, self.run)

    def merge(self, partition: str | None = None, deadline: float = float("inf")) -> None:
        """Move incoming parts, of one partition or of all, into the stored tables."""
        self.lock.check()
        waiting: dict[str, list[PartName]] = {}
        for part in self.store.parts(self.manifest.run, partition):
            waiting.setdefault(part.partition, []).append(part)
        for partition, parts in waiting.items():
            self.lock.check()
            incoming = set(self.files.our_files("incoming"))
            spared = self._spared(partition, parts)
            try:
                for table in cell_tables():
                    name = naming.stored_name(table, partition)
                    if any(part.file(table) in incoming for part in parts) or self.files.exists(
                        name
                    ):
                        fresh, keys = self.store.stream_unmerged(table, parts)
                        fresh = (without(piece, spared) for piece in fresh)
                        self._merge_table(
                            name, fresh, keys.filter(pc.invert(pc.is_in(keys, spared))), deadline
                        )
            except TimeoutError:
                if time.monotonic() > deadline:
                    return
                raise
            for name in (part.file(table) for part in parts for table in reversed(cell_tables())):
                if name in incoming:
                    self.files.remove(name)

    def _spared(self, partition: str, parts: list[PartName]) -> pa.Array:
        """The finished cells that were computed again and failed. They keep their results."""
        errors: dict[str, str] = {}
        stored = self.store.stored(naming.RESULTS, partition)
        for piece in self.store.stream_unmerged(naming.RESULTS, parts)[0] if stored else ():
            failed = piece.filter(~is_finished(piece))
            errors.update(zip(cell_keys(failed).to_pylist(), failed["error"].to_pylist()))
        spared = []
        for piece in self.files.tables(stored[0], [*KEY, "status"]) if errors else ():
            spared += [
                key
                for key in cell_keys(piece.filter(is_finished(piece))).to_pylist()
                if key in errors
            ]
        self.refused.update(errors[key] for key in spared)
        return pa.array(spared, pa.string())

    def take_over(self, other: Store) -> None:
        """Copy in another store's cells, in place of the same ones here."""
        for results in other.stored(naming.RESULTS):
            partition = naming.partition_in(results)
            keys = pa.concat_arrays(
                [cell_keys(piece) for piece in other.files.tables(results, KEY)]
            )
            for table in cell_tables():
                fresh = (
                    piece
                    for name in other.stored(table, partition)
                    for piece in other.files.tables(name)
                )
                self._merge_table(naming.stored_name(table, partition), fresh, keys, float("inf"))

    def _merge_table(
        self, name: str, fresh: Iterable[pa.Table], keys: pa.Array, deadline: float
    ) -> None:
        stored = self.files.tables(name) if self.files.exists(name) else ()
        rows = chain(fresh, (without(piece, keys) for piece in stored))
        rewrite(self.files, name, _until(deadline, rows), self.manifest.meanings)

    def drop(self, outdated: Callable[[pa.Table], np.ndarray]) -> None:
        """Remove the rows that `outdated` marks."""
        for table in reversed(cell_tables()):
            for name in self.files.our_files(table):
                if any(outdated(piece).any() for piece in self.files.tables(name, KEY)):
                    kept = (piece.filter(~outdated(piece)) for piece in self.files.tables(name))
                    rewrite(self.files, name, kept, self.manifest.meanings)

    def sweep(self) -> None:
        """Remove half-written parts, and those of workers that outlived their run."""
        live = set(self.store.parts(self.manifest.run))
        for name in self.files.our_files("incoming"):
            if PartName.of(name) not in live:
                self.files.remove(name)
        for name in self.files.our_files("scratch"):
            # Another coordinator may be filing its claim just now.
            with suppress(FileNotFoundError):
                if self.files.age(name) > 60:
                    self.files.remove(name)


def _until(deadline: float, pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    for piece in pieces:
        if time.monotonic() > deadline:
            raise TimeoutError
        yield piece
