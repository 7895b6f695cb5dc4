"""Which reader takes which file."""

import pkgutil
import zipfile
import zlib
from pathlib import Path

import pyarrow as pa

from skewbench.storage.datasets.limits import read_within_limit
from skewbench.storage.datasets.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

READERS = {
    ".csv": "delimited:read_delimited",
    ".tsv": "delimited:read_delimited",
    ".txt": "delimited:read_delimited",
    ".arff": "arff:read_arff",
    ".arff.txt": "arff:read_arff",
    ".dat": "arff:read_arff",
    ".parquet": "frames:read_parquet",
    ".xlsx": "spreadsheet:read_workbook",
    ".xlsm": "spreadsheet:read_workbook",
}


def split_name(path: Path) -> tuple[str, str]:
    """A file's data set name and its format's ending, which is empty if no reader takes it."""
    name = path.name[:-3] if path.suffix.lower() == ".gz" else path.name
    ending = max((ending for ending in READERS if name.lower().endswith(ending)), key=len, default="")
    return name[: len(name) - len(ending)], ending


def read_table(path: Path, options: ReadOptions) -> RawTable:
    ending = split_name(path)[1]
    if not ending:
        raise InputError(f"{path}: no reader takes this kind of file. Use one of {listed(READERS, 20)}.")
    reader = pkgutil.resolve_name(f"{__package__}.{READERS[ending]}")
    try:
        table: RawTable = reader(str(path), read_within_limit(path), options)
    except (
        OSError,
        EOFError,
        KeyError,
        SyntaxError,
        zipfile.BadZipFile,
        zlib.error,
        pa.ArrowException,
    ) as error:
        raise InputError(f"{path}: cannot read it as a {ending} file: {error}") from error
    return table
