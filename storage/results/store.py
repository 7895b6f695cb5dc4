"""Reading a result store, at rest or while a run writes to it.

`results/` and `predictions/` hold one file per data set and protocol, and never two rows for a cell.
Workers add parts under `incoming/`. A part's rows supersede the stored ones until it is merged.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from skewbench.storage.errors import InputError
from skewbench.storage.results.files import Files
from skewbench.storage.results.keys import KEY, NAMES, cell_keys, superseded, without

FORMAT = 1
MANIFEST = "store.json"


def partition_of(dataset: str, protocol: str) -> str:
    # A hash, because a user's name may be no valid file name.
    return f"{protocol}-{hashlib.sha256(dataset.encode()).hexdigest()[:16]}"


def part_name(run: str, partition: str, stamp: str, table: str) -> str:
    return f"incoming/{run}.{partition}.{stamp}.{table}.parquet"


def partition_in(part: str) -> str:
    return part.split(".")[1]


def predictions_of(part: str) -> str:
    return part.removesuffix("results.parquet") + "predictions.parquet"


class Store:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.files = Files(location)
        self.location = os.fspath(location)

    def exists(self) -> bool:
        try:
            return self.files.exists(MANIFEST)
        except Exception as error:  # each back end has errors of its own for a bad address or key
            raise InputError(f"{self.location}: cannot reach the store: {error}") from error

    def manifest(self) -> dict[str, Any]:
        if not self.exists():
            raise InputError(f"{self.location}: there is no result store here. `skewbench run` makes one.")
        try:
            manifest: dict[str, Any] = json.loads(self.files.read(MANIFEST))
            newer = manifest["format"] > FORMAT
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.location}/{MANIFEST} is damaged: {error}") from error
        if newer:
            raise InputError(
                f"{self.location}: the store has format {manifest['format']}, and this skewbench reads "
                f"format {FORMAT}. Upgrade skewbench."
            )
        return manifest

    def parts(self, run: str) -> list[str]:
        """A run's unmerged results, oldest first. Stray workers of earlier runs do not count."""
        return [
            name
            for name in self.files.names("incoming", ".results.parquet")
            if name.startswith(f"incoming/{run}.")
        ]

    def read(self, name: str) -> pa.Table:
        return pa.concat_tables(self.files.tables(name))

    def unmerged(self, table: str, parts: Sequence[str]) -> tuple[list[pa.Table], pa.Array]:
        """The newest rows that these parts hold for each cell, and those cells."""
        while True:
            try:
                rows, keys = self.stream_unmerged(table, parts)
                return list(rows), keys
            except FileNotFoundError:
                # A part that vanished has been merged, and stored files are read after this.
                left = [part for part in parts if all(map(self.files.exists, (part, predictions_of(part))))]
                if len(left) == len(parts):
                    raise
                parts = left

    def stream_unmerged(self, table: str, parts: Sequence[str]) -> tuple[Iterator[pa.Table], pa.Array]:
        keys = [cell_keys(pa.concat_tables(self.files.tables(part, KEY))) for part in parts]
        rows = (
            without(piece, outdated)
            for part, outdated in zip(parts, superseded(keys))
            for piece in self.files.tables(part if table == "results" else predictions_of(part))
        )
        return rows, pa.concat_arrays([pa.array([], pa.string()), *keys])

    def scan(
        self, table: str, columns: Sequence[str] | None = None, partition: str | None = None
    ) -> Iterator[pa.Table]:
        """`results` or `predictions` in pieces, each cell once, with its names as dictionaries."""
        parts = [
            part for part in self.parts(self.manifest()["run"]) if partition in (None, partition_in(part))
        ]
        fresh, keys = self.unmerged(table, parts)
        changing = {f"{table}/{partition_in(part)}.parquet" for part in parts}
        wanted = columns and list(dict.fromkeys([*KEY, *columns]))
        for name in self.files.names(table, f"{partition or ''}.parquet"):
            for piece in self.files.tables(name, wanted, coded=NAMES):
                yield without(piece, keys) if name in changing else piece
        if fresh:
            piece = pa.concat_tables(fresh, promote_options="default").combine_chunks()
            for column in NAMES:
                piece = piece.set_column(
                    piece.column_names.index(column), column, piece[column].dictionary_encode()
                )
            yield (
                piece.select([column for column in wanted if column in piece.column_names])
                if wanted
                else piece
            )

    def verify(self) -> None:
        """Read every byte of the stored tables, and name the first damaged file."""
        for table in ("results", "predictions"):
            for _ in self.scan(table):
                pass

    def small_table(self, table: str) -> pa.Table:
        """`datasets` or `runs`."""
        pieces = [self.read(name) for name in self.files.names(table, ".parquet")]
        return pa.concat_tables(pieces, promote_options="default") if pieces else pa.table({})
