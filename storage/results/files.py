"""Atomic writes and checked reads, on a disk or in an object store."""

import io
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import fsspec
import pyarrow as pa
import pyarrow.parquet as pq
from fsspec.implementations.local import LocalFileSystem

from skewbench.storage.errors import InputError
from skewbench.storage.results.naming import is_own, new_scratch
from skewbench.storage.results.remote import Link, LinkedFile, Rejected

PARQUET_OPTIONS: dict[str, Any] = {"compression": "zstd", "write_page_checksum": True}
BATCH_ROWS = 2**17
SHARING_VIOLATIONS = (5, 32)  # Windows's errors for a file that another process has open
PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2, 4, 8)
OUTAGE_SECONDS = 30.0
SPOOLED_BYTES = 2**26


class DamagedFile(InputError):
    def __init__(self, path: str, cause: object) -> None:
        super().__init__(
            f"{path} is damaged ({str(cause).strip()}).\n"
            "Run the experiment again on this store: "
            "it sets the file aside and recomputes its cells."
        )


def parquet_bytes(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer, **PARQUET_OPTIONS)
    return buffer.getvalue()


def coalesced(pieces: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Pieces joined to a size that is quick to work on and still fits the memory."""
    held: list[pa.Table] = []
    rows = 0
    for piece in chain(pieces, [None]):
        if piece is not None:
            held.append(piece)
            rows += len(piece)
        if rows and (piece is None or rows >= BATCH_ROWS):
            yield pa.concat_tables(held, promote_options="default")
            held, rows = [], 0


def patiently(change: Callable[..., object], *paths: str) -> None:
    """Rename or remove a file. Windows refuses while a reader or a scanner holds it, so wait."""
    for pause in PAUSES:
        try:
            change(*paths)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in SHARING_VIOLATIONS:
                raise
        time.sleep(pause)
    change(*paths)


class Files:
    """The files under one root. Names are relative to it.

    All calls to the back end are here. On another host, each waits out an outage of `patience`
    seconds, and then raises `Unreachable`.
    """

    def __init__(self, location: str | os.PathLike[str], patience: float | None = None) -> None:
        try:
            self.fs, self.root = fsspec.url_to_fs(os.fspath(location), use_listings_cache=False)
        except (ImportError, ValueError) as error:
            raise InputError(f"{location}: {error}") from error
        self.local = isinstance(self.fs, LocalFileSystem)
        self.url: str = self.root if self.local else self.fs.unstrip_protocol(self.root)
        self._link = Link(self.url, OUTAGE_SECONDS if patience is None else patience)

    def _call(self, request: Callable[..., Any], *arguments: Any, **keys: Any) -> Any:
        bound = partial(request, *arguments, **keys)
        return bound() if self.local else self._link.call(bound)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def _kind(self, path: str) -> str | None:
        # fsspec's own exists, isfile and isdir answer "no" when they get no answer.
        absent = OSError if self.local else FileNotFoundError
        try:
            return str(self._call(self.fs.info, path)["type"])
        except absent:
            return None

    def exists(self, name: str) -> bool:
        return self._kind(self.path(name)) is not None

    def root_is_folder(self) -> bool:
        return self._kind(self.root) == "directory"

    def root_is_file(self) -> bool:
        return self._kind(self.root) == "file"

    def age(self, name: str) -> float:
        """The seconds since it was written."""
        return float(time.time() - self._call(self.fs.modified, self.path(name)).timestamp())

    def listing(self, folder: str) -> list[str]:
        """Whatever a folder holds, hidden files aside."""
        try:
            paths = self._call(self.fs.ls, self.path(folder), detail=False)
        except FileNotFoundError:
            return []
        found = sorted(path.rpartition("/")[2] for path in paths)
        return [
            f"{folder}/{name}".lstrip("/") for name in found if name and not name.startswith(".")
        ]

    def our_files(self, folder: str) -> list[str]:
        return list(filter(is_own, self.listing(folder)))

    def create(self) -> None:
        if self.local:
            os.makedirs(self.root, exist_ok=True)

    def read(self, name: str) -> bytes:
        return bytes(self._call(self.fs.cat_file, self.path(name)))

    def opened(self, name: str) -> IO[bytes] | LinkedFile:
        file: IO[bytes] = self._call(self.fs.open, self.path(name), "rb")
        return file if self.local else LinkedFile(file, self._link)

    def write(self, name: str, content: bytes) -> None:
        with self.replacing(name) as file:
            file.write(content)

    @contextmanager
    def replacing(self, name: str) -> Iterator[IO[bytes]]:
        """A file that takes the name only once it is whole."""
        if not self.local:
            # Held here until it is whole, since an upload that was cut must start again.
            with SpooledTemporaryFile(SPOOLED_BYTES) as content:
                yield content
                self._call(self._upload, name, content)
            return
        scratch = self.path(new_scratch())
        for path in (scratch, self.path(name)):
            # Never the root itself: a store that was moved must not grow back in its old place.
            with suppress(FileExistsError):
                os.mkdir(os.path.dirname(path))
        try:
            with open(scratch, "wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            patiently(os.replace, scratch, self.path(name))
        finally:
            if os.path.exists(scratch):
                os.remove(scratch)

    def _upload(self, name: str, content: IO[bytes]) -> None:
        content.seek(0)
        with self.fs.open(self.path(name), "wb", autocommit=False) as upload:
            shutil.copyfileobj(content, upload)
        upload.commit()

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError):
            self._call(patiently, self.fs.rm_file, self.path(name))

    def count_rows(self, name: str) -> int:
        with self._parquet(name) as file:
            return int(file.metadata.num_rows)

    def footer(self, name: str) -> dict[bytes, bytes]:
        with self._parquet(name) as file:
            return dict(file.metadata.metadata or {})

    def schema(self, name: str) -> pa.Schema:
        with self._parquet(name) as file:
            return file.schema_arrow

    def tables(
        self, name: str, columns: Sequence[str] | None = None, coded: Sequence[str] = ()
    ) -> Iterator[pa.Table]:
        """A Parquet file in pieces, without absent columns. `coded` ones come as dictionaries."""
        with self._parquet(name, coded) as file:
            held = file.schema_arrow.names
            present = columns and [column for column in columns if column in held]
            for batch in file.iter_batches(BATCH_ROWS, columns=present, use_threads=False):
                yield pa.Table.from_batches([batch])

    @contextmanager
    def _parquet(self, name: str, coded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        with self.opened(name) as opened:
            try:
                # Reading ahead takes a thread, which can abort Python's exit if it holds the file.
                yield pq.ParquetFile(
                    opened, pre_buffer=False, page_checksum_verification=True, read_dictionary=coded
                )
            except Rejected:
                raise
            except (pa.ArrowException, OSError, KeyError, UnicodeDecodeError) as error:
                # Arrow reports bad bytes as an OSError with no number. The disk's has a number.
                if getattr(error, "errno", None) or isinstance(
                    error, MemoryError | FileNotFoundError
                ):
                    raise
                raise DamagedFile(f"{self.url}/{name}", error) from error
