"""Changing a result store. Each step leaves it whole, so a crash between any two loses nothing."""

import json
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from skewbench.storage.errors import InputError
from skewbench.storage.results.files import PARQUET_OPTIONS, DamagedFile, coalesced, parquet_bytes
from skewbench.storage.results.keys import NAMES, without
from skewbench.storage.results.lock import Lock
from skewbench.storage.results.store import FORMAT, MANIFEST, Store, partition_in, predictions_of

TABLES = ("predictions", "results")  # in this order, so that a stored result always has its predictions


class Writer:
    """The one coordinator's hold on a store."""

    def __init__(self, store: Store) -> None:
        self.store, self.files = store, store.files
        self.run = f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}"
        self.lock = Lock(self.files, self.run)
        self.manifest: dict[str, Any] = {"format": FORMAT, "run": self.run, "meanings": {}, "matrices": []}

    def __enter__(self) -> Self:
        try:
            if self.store.exists():
                self.store.manifest()
            elif self.files.fs.isfile(self.files.root) or set(self.files.names("")) - {"/locks", "/scratch"}:
                raise InputError(
                    f"{self.store.location} holds other files. Name a new or empty folder as the store."
                )
            self.lock.acquire()
        except OSError as error:
            raise InputError(f"{self.store.location}: cannot write the store: {error}") from error
        if self.store.exists():
            self.manifest = self.store.manifest()
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def recover(self) -> list[str]:
        """Set damaged files aside and merge what an earlier run left. Returns the damaged files."""
        damaged = []
        pairs = [(part, predictions_of(part)) for part in self.store.parts(self.manifest["run"])]
        stored = {name.partition("/")[2] for table in TABLES for name in self.files.names(table, ".parquet")}
        pairs += [(f"results/{name}", f"predictions/{name}") for name in sorted(stored)]
        alone = [(name,) for table in ("datasets", "runs") for name in self.files.names(table, ".parquet")]
        for names in [*pairs, *alone]:
            present = list(filter(self.files.exists, names))
            if bad := [name for name in present if not self._readable(name)]:
                damaged += bad
                for name in present:
                    self.files.write(
                        f"damaged/{self.run}-{name.replace('/', '-')}.bad", self.files.read(name)
                    )
                    self.files.remove(name)
        self.merge()
        self.sweep()
        return damaged

    def _readable(self, name: str) -> bool:
        try:
            for _ in self.files.tables(name):
                pass
        except DamagedFile:
            return False
        return True

    def begin(self, meanings: dict[str, Any], matrices: list[dict[str, Any]]) -> None:
        self.manifest = {"format": FORMAT, "run": self.run, "meanings": meanings, "matrices": matrices}
        self.files.write(MANIFEST, json.dumps(self.manifest, indent=1).encode())

    def record_run(self, run: dict[str, Any]) -> None:
        self.files.write(
            f"runs/{self.run}.parquet", parquet_bytes(pa.Table.from_pylist([{"run": self.run} | run]))
        )

    def record_datasets(self, descriptions: list[dict[str, Any]]) -> None:
        known = {row["dataset"]: row for row in self.store.small_table("datasets").to_pylist() + descriptions}
        self.files.write(
            "datasets/datasets.parquet", parquet_bytes(pa.Table.from_pylist(list(known.values())))
        )

    def merge(self, only: str | None = None, deadline: float = float("inf")) -> None:
        """Move incoming parts, of one partition or of all, into the stored tables."""
        waiting: dict[str, list[str]] = {}
        for part in self.store.parts(self.manifest["run"]):
            if only in (None, partition_in(part)):
                waiting.setdefault(partition_in(part), []).append(part)
        for partition, parts in waiting.items():
            self.lock.check()
            try:
                for table in TABLES:
                    self._merge_table(
                        f"{table}/{partition}.parquet", *self.store.stream_unmerged(table, parts), deadline
                    )
            except TimeoutError:
                if time.monotonic() > deadline:
                    return
                raise
            for part in parts:
                self.files.remove(part)
                self.files.remove(predictions_of(part))

    def _merge_table(self, name: str, fresh: Iterable[pa.Table], keys: pa.Array, deadline: float) -> None:
        stored = self.files.tables(name) if self.files.exists(name) else ()
        self._rewrite(name, _until(deadline, chain(fresh, (without(piece, keys) for piece in stored))))

    def drop(self, outdated: Callable[[pa.Table], Any]) -> None:
        """Remove the rows that `outdated` marks."""
        for table in reversed(TABLES):
            for name in self.files.names(table, ".parquet"):
                marks = (outdated(piece) for piece in self.files.tables(name, NAMES))
                if any(mark.any() for mark in marks):
                    self._rewrite(name, (piece.filter(~outdated(piece)) for piece in self.files.tables(name)))

    def _rewrite(self, name: str, pieces: Iterable[pa.Table]) -> None:
        filled = coalesced(pieces)
        first = next(filled, None)
        if first is None:
            self.files.remove(name)
            return
        with (
            self.files.replacing(name) as file,
            pq.ParquetWriter(file, first.schema, **PARQUET_OPTIONS) as out,
        ):
            for piece in chain([first], filled):
                # Rows from before a metric existed get null for it.
                out.write_table(
                    pa.concat_tables([first[:0], piece], promote_options="default").select(first.column_names)
                )

    def sweep(self) -> None:
        """Remove half-written parts, and those of workers that outlived their run."""
        live = self.store.parts(self.manifest["run"])
        for name in set(self.files.names("incoming")) - {*live, *map(predictions_of, live)}:
            self.files.remove(name)
        for name in self.files.names("scratch"):
            # Another coordinator may be filing its claim just now.
            with suppress(FileNotFoundError):
                if time.time() - self.files.fs.info(self.files.path(name))["mtime"] > 60:
                    self.files.remove(name)


def _until(deadline: float, pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    for piece in pieces:
        if time.monotonic() > deadline:
            raise TimeoutError
        yield piece
