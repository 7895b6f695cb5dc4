"""What skewbench wrote under a name. The receipt lies beside the output, and travels with it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, Self

from skewbench.report.atomic import commit, copy_permissions, made_folder, staged, sync_folder
from skewbench.storage.digests import file_sha256

RECEIPTS = ".skewbench"


class Version(NamedTuple):
    """One line of a receipt."""

    kind: str
    sha256: str

    @classmethod
    def of_content(cls, kind: str, content: bytes) -> Self:
        return cls(kind, hashlib.sha256(content).hexdigest())

    @classmethod
    def of_file(cls, kind: str, file: Path) -> Self:
        return cls(kind, file_sha256(file))


def _receipt_of(output: Path) -> Path:
    return output.parent / RECEIPTS / f"{output.name}.receipt"


def recorded(output: Path) -> list[Version]:
    """A receipt that is absent or damaged vouches for nothing."""
    try:
        lines = _receipt_of(output).read_text("ascii", errors="replace").splitlines()
    except OSError:
        return []
    return [Version(*words) for words in map(str.split, lines) if len(words) == 2]


@contextmanager
def recording(output: Path, versions: list[Version]) -> Iterator[None]:
    """Record the versions before the output changes. If it cannot, a first receipt is withdrawn."""
    receipt = _receipt_of(output)
    is_first, has_folder = not receipt.exists(), receipt.parent.exists()
    lines = "".join(f"{kind} {sha256}\n" for kind, sha256 in versions)
    with made_folder(receipt.parent):
        if not has_folder:
            # Whoever may write outputs in a shared folder must be able to add their receipts.
            copy_permissions(output.parent, receipt.parent)
            sync_folder(output.parent)
        with staged(receipt, lines.encode()) as scratch:
            commit(scratch, receipt)
        try:
            yield
        except OSError:
            if is_first:
                with suppress(OSError):
                    receipt.unlink()
            raise
