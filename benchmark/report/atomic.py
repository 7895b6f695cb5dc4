"""Writing a file so that its name holds the old content or the new, and never a part."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path


@contextmanager
def staged(target: Path, content: bytes) -> Iterator[Path]:
    """A whole file beside the target, with its permissions. It is gone unless it is committed."""
    scratch = target.with_name(f".skewbench-{uuid.uuid4().hex}.tmp")
    try:
        with scratch.open("xb") as file:
            # Before the content, which may be private.
            copy_permissions(target, scratch)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield scratch
    finally:
        with suppress(OSError):
            scratch.unlink()


def commit(scratch: Path, target: Path) -> None:
    # Late, because that module loads Arrow, which `--help` does without.
    from skewbench.storage.results.files import patiently

    patiently(os.replace, str(scratch), str(target))
    sync_folder(target.parent)


def sync_folder(folder: Path) -> None:
    """Make its entries outlast a power cut. Windows and some network drives have no such call."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def copy_permissions(source: Path, destination: Path) -> None:
    """As far as there is a source, and the file system and the user's rights allow."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            status = source.stat()
            # Anyone may choose among their groups, but only root may give a file away.
            os.chown(destination, -1, status.st_gid)
            os.chown(destination, status.st_uid, -1)
    with suppress(OSError):
        shutil.copymode(source, destination)


@contextmanager
def made_folder(folder: Path) -> Iterator[None]:
    """Make a folder and its parents, and take back those that stay empty."""
    lacking = list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in lacking:
            with suppress(OSError):
                path.rmdir()
