"""Which reader takes which file."""

import io
import os
import pkgutil
import re
import zipfile
import zlib
from pathlib import Path, PurePath

import pyarrow as pa

from skewbench.storage.datasets.readers.limits import check_bytes, read_within_limit
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

DELIMITED, ARFF = "delimited:read_delimited", "arff:read_arff"
READERS = {
    ".csv": DELIMITED,
    ".tsv": DELIMITED,
    ".txt": DELIMITED,
    ".data": DELIMITED,
    ".dat": DELIMITED,
    ".arff": ARFF,
    ".arff.txt": ARFF,
    ".parquet": "frames:read_parquet",
    ".xlsx": "spreadsheet:read_xlsx",
    ".xlsm": "spreadsheet:read_xlsx",
    ".xls": "spreadsheet:read_xls_or_ods",
    ".ods": "spreadsheet:read_xls_or_ods",
    ".zip": "formats:read_archive",
}
KEEL_HEADER = re.compile(rb"(?im)^\W*@(relation|attribute)\s")


def split_name(path: PurePath) -> tuple[str, str]:
    """A file's data set name and its format's ending, which is empty if no reader takes it."""
    name = path.name[:-3] if path.suffix.lower() == ".gz" else path.name
    ending = max(
        (ending for ending in READERS if name.lower().endswith(ending)), key=len, default=""
    )
    stem = name[: len(name) - len(ending)]
    return split_name(PurePath(stem))[0] if ending == ".zip" else stem, ending


def data_file(path: str | os.PathLike[str], folder: Path = Path()) -> Path:
    if not (file := folder / os.path.expanduser(path)).is_file():
        raise InputError(f"{file}: no such data file.")
    return file


def read_table(path: Path, options: ReadOptions) -> RawTable:
    ending = split_name(path)[1]
    if not ending:
        raise InputError(
            f"{path}: no reader takes this kind of file. Use one of {listed(READERS, 20)}."
        )
    try:
        return _read(str(path), ending, read_within_limit(path), options)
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


def _read(origin: str, ending: str, content: bytes, options: ReadOptions) -> RawTable:
    reader = ARFF if ending == ".dat" and KEEL_HEADER.search(content[:10_000]) else READERS[ending]
    table: RawTable = pkgutil.resolve_name(f"{__package__}.{reader}")(origin, content, options)
    return table


def read_archive(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    archive = zipfile.ZipFile(io.BytesIO(content))
    endings = {
        member: ending
        for member in archive.infolist()
        if not (path := PurePath(member.filename)).name.startswith(".")
        and path.suffix.lower() not in (".zip", ".gz")
        if (ending := split_name(path)[1])
    }
    # Beside a table, a text file is its description.
    tables = [member for member, ending in endings.items() if ending != ".txt"] or list(endings)
    if len(tables) != 1:
        names = listed(member.filename for member in tables)
        held = f"{len(tables)} tables ({names})" if tables else "no table"
        raise InputError(
            f"{origin}: the archive holds {held}. Unpack it, and name the files that you want."
        )
    check_bytes(origin, tables[0].file_size)
    try:
        unpacked = archive.read(tables[0])
    except RuntimeError as error:  # a password, or an unknown compression
        raise InputError(f"{origin}: cannot unpack it: {error}") from error
    return _read(origin, endings[tables[0]], unpacked, options)
