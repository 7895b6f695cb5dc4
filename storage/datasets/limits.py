"""Bounds far above real use, so that a wrong file is refused before it fills the memory."""

import gzip
from pathlib import Path

from skewbench.storage.errors import InputError

MOST_BYTES = 2 * 2**30
MOST_COLUMNS = 100_000
MOST_VALUES = 250_000_000


def check_bytes(origin: object, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{origin}: the content is larger than the limit of {MOST_BYTES / 2**30:g} GiB.")


def check_shape(origin: object, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(f"{origin}: {columns:,} columns are more than the limit of {MOST_COLUMNS:,}.")
    if rows * columns > MOST_VALUES:
        raise InputError(
            f"{origin}: {rows:,} rows × {columns:,} columns are more than the limit of {MOST_VALUES:,} values."
        )


def read_within_limit(path: Path) -> bytes:
    check_bytes(path, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    with gzip.open(path) as file:
        # Seeking measures the unpacked size without holding it.
        check_bytes(path, file.seek(MOST_BYTES + 1))
        file.rewind()
        return file.read()
