"""Bounds far above real use, so that a wrong file is refused before it fills the memory."""

import gzip
import mmap
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import InputError

MOST_BYTES = 2 * 2**30
LARGE_BYTES = 2**23
MOST_COLUMNS = 100_000
MOST_VALUES = 250_000_000
MANY_LEVELS = 100
MOST_SPARSE_INDICATORS = 20_000_000  # values that categories with many levels may become


def check_bytes(origin: object, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{origin}: the content is larger than the limit of {MOST_BYTES / 2**30:g} GiB."
        )


def check_shape(origin: object, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{origin}: {columns:,} columns are more than the limit of {MOST_COLUMNS:,}."
        )
    if rows * columns > MOST_VALUES:
        raise InputError(
            f"{origin}: {rows:,} rows × {columns:,} columns are more than the limit of "
            f"{MOST_VALUES:,} values."
        )


def check_indicators(datasets: Sequence[Dataset]) -> None:
    """Of data sets that train together. A column per category makes a small file a huge table."""
    rows, tested = sum(len(dataset.y) for dataset in datasets), datasets[0]
    levels = {
        name: len({level for dataset in datasets for level in dataset.categories.get(name, ())})
        for name in tested.categories
    }
    sparse = rows * sum(count for count in levels.values() if count > MANY_LEVELS)
    if sparse > MOST_SPARSE_INDICATORS or rows * sum(levels.values()) > MOST_VALUES:
        name = max(levels, key=levels.__getitem__)
        raise InputError(
            f'{tested.source}: column "{name}" has {levels[name]:,} categories. With one indicator '
            f"for each, {rows:,} rows become {rows * sum(levels.values()):,} values, which is over "
            "the limit.\n"
            "Merge its rare categories, or leave it out with --ignore. If it tells which rows "
            "belong together, name it with --group."
        )


def read_within_limit(path: Path) -> bytes:
    check_bytes(path, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        if path.stat().st_size <= LARGE_BYTES:
            return path.read_bytes()
        with path.open("rb") as opened:  # a map serves the readers as bytes do, and costs no copy
            return cast(bytes, mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ))
    with gzip.open(path) as file:
        # Seeking measures the unpacked size without holding it.
        check_bytes(path, file.seek(MOST_BYTES + 1))
        file.rewind()
        return file.read()
