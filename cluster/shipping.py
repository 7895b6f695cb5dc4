"""What travels to the workers."""

import importlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from skewbench.tasks.pipeline.plan import Plan


@dataclass(frozen=True)
class SourceFile:
    root: str  # the folder that imports start from
    name: str  # the path below it, with forward slashes
    content: bytes

    @property
    def package(self) -> str:
        return PurePosixPath(self.name).parts[0].removesuffix(".py")

    def is_unchanged(self) -> bool:
        try:
            return Path(self.root, self.name).read_bytes() == self.content
        except OSError:
            return False


@dataclass(frozen=True)
class Shipment:
    """A run's plan with the user's code that it needs. Only a process that computes unpacks it."""

    run: str
    store: str
    host_secret: str
    timeout: float | None
    kernels: tuple[str, ...]
    plan: bytes
    sources: tuple[SourceFile, ...]
    threads: int = 1  # that each task may use

    @contextmanager
    def unpacked(self, scratch: Path) -> Iterator[Plan]:
        """The plan, on the code that was fingerprinted, whatever this process had imported."""
        roots = list(dict.fromkeys(source.root for source in self.sources))
        # An unchanged plug-in runs from its own folder, where it finds the files beside it.
        if not all(source.is_unchanged() for source in self.sources):
            for source in self.sources:
                (scratch / source.name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / source.name).write_bytes(source.content)
            roots.insert(0, str(scratch))
        earlier, path, no_bytecode = self._unimport(), sys.path.copy(), sys.dont_write_bytecode
        sys.path[:0], sys.dont_write_bytecode = roots, True
        importlib.invalidate_caches()
        try:
            yield pickle.loads(self.plan)
        finally:
            self._unimport()
            sys.modules.update(earlier)
            sys.path[:], sys.dont_write_bytecode = path, no_bytecode

    def _unimport(self) -> dict[str, Any]:
        packages = {source.package for source in self.sources}
        names = [name for name in list(sys.modules) if name.partition(".")[0] in packages]
        return {name: sys.modules.pop(name) for name in names}
