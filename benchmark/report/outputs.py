"""Writing an output. It may take the place of an earlier, unedited one, and of nothing else."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from skewbench.report.atomic import commit, made_folder, staged
from skewbench.report.receipts import RECEIPTS, Version, recorded, recording
from skewbench.storage.errors import InputError
from skewbench.storage.results.naming import MANIFEST, is_reserved

FIGURE_KINDS = ("pdf", "svg", "png")
PREDICTION_KINDS = ("csv", "parquet")
NOUNS = {
    "html": "report",
    "zip": "package",
    **dict.fromkeys(FIGURE_KINDS, "figure"),
    **dict.fromkeys(PREDICTION_KINDS, "table of predictions"),
}
WAY_OUT = "Name another file, or move or remove this one yourself."


class Output(NamedTuple):
    path: Path
    kind: str
    content: bytes


def figure_kind(path: Path) -> str:
    if (ending := path.suffix.lower()[1:]) not in FIGURE_KINDS:
        raise InputError(f"{path}: a figure is a .pdf, .svg or .png file.")
    return ending


def predictions_kind(path: Path) -> str:
    if (ending := path.suffix.lower()[1:]) not in PREDICTION_KINDS:
        raise InputError(
            f"{path}: predictions are written as CSV or Parquet, so name a .csv or .parquet file."
        )
    return ending


def check_output(path: Path, kind: str, store: str | os.PathLike[str] | None = None) -> None:
    """For before any work. `store` is one that the command is about to make."""
    with _explaining(path):
        _check_path(path, kind, store)
        _replaceable(path, kind)


def write_output(path: Path, kind: str, content: bytes) -> None:
    write_outputs([Output(path, kind, content)])


def write_outputs(outputs: Sequence[Output]) -> None:
    """If any is refused, none is written."""
    for path, kind, content in outputs:
        with _explaining(path):
            _check_path(path, kind, None)
            _replaceable(path, kind, Version.of_content(kind, content))
    for output in outputs:
        with _explaining(output.path):
            _write(*output)


def write_new(path: Path, content: bytes) -> None:
    """A file that is the user's from the start. It has no receipt, and replaces nothing."""
    with _explaining(path), staged(path.absolute(), content) as scratch:
        if os.path.lexists(path):
            raise InputError(f"{path} exists already. Name another file.")
        commit(scratch, path)


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def _is_stream(path: Path) -> bool:
    """Such as a pipe or a terminal. It keeps nothing, and a rename would take it away."""
    return path.exists() and not (path.is_file() or path.is_dir())


def _check_path(path: Path, kind: str, store: str | os.PathLike[str] | None) -> None:
    if kind == "zip" and path.suffix.lower() != ".zip":
        raise InputError(f"{path}: a package is a .zip file.")
    if _is_stream(path):
        return
    target = path.resolve()
    coming = store and Path(store).expanduser().resolve()
    if target == coming or target.is_dir():
        raise InputError(f"{path} is a folder. Name a file for the {NOUNS[kind]}.")
    for folder in target.parents:
        is_store = folder == coming or (folder / MANIFEST).is_file()
        if is_store and is_reserved(target.relative_to(folder).parts[0]):
            raise InputError(
                f"{path} would be among the files of a result store. Name another place."
            )
    # A rename asks only the folder, so it would pass over a file's write protection.
    nearest_folder = next(filter(Path.exists, target.parents), target.parent)
    for entry in (target, nearest_folder):
        if entry.exists() and not os.access(entry, os.W_OK):
            raise InputError(f"Cannot write {path}: {entry} is read-only.")


def _replaceable(path: Path, kind: str, successor: Version | None = None) -> Version | None:
    """The version that the file holds, if it holds anything. Refuses one whose loss matters."""
    if not path.is_file() or not path.stat().st_size:
        return None
    present, written = Version.of_file(kind, path), recorded(path.resolve())
    if present == successor or present in written:
        return present
    if not written:
        raise InputError(
            f"{path} exists, and is no {NOUNS[kind]} that skewbench wrote a receipt for in "
            f"{RECEIPTS}/ beside it. Earlier versions wrote no receipts.\n{WAY_OUT}"
        )
    if all(version.kind != kind for version in written):
        raise InputError(f"{path} exists, and is no {NOUNS[kind]} that skewbench wrote.\n{WAY_OUT}")
    raise InputError(
        f"{path} has been edited since skewbench wrote it, and the edits would be lost.\n{WAY_OUT}"
    )


def _write(path: Path, kind: str, content: bytes) -> None:
    if _is_stream(path):
        path.write_bytes(content)
        return
    target, successor = path.resolve(), Version.of_content(kind, content)
    with made_folder(target.parent), staged(target, content) as scratch:
        # Once more, since someone may have saved the file while its successor was written.
        present = _replaceable(path, kind, successor)
        # The receipt comes first and names both, so a crash leaves either of them replaceable.
        with recording(target, [present, successor] if present else [successor]):
            commit(scratch, target)
