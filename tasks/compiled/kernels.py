"""Compiling with numba, once per machine."""

import hashlib
import sys
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from skewbench.storage.cache import cache_folder


@cache
def kernel_folder() -> Path:
    # numba notices edits to a kernel's own file only, and kernels call each other across files.
    digest = hashlib.sha256(f"{sys.version} {version('numba')}".encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"@kernel" in (source := file.read_bytes()):
            digest.update(source)
    return cache_folder() / "kernels" / digest.hexdigest()[:16]


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It allocates nothing: its caller passes the space."""
    import numba

    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(kernel_folder())  # type: ignore[attr-defined]
    try:
        return _compiled(function, cache=True, nogil=True)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return _compiled(function, nogil=True)
    finally:
        numba.config.CACHE_DIR = previous  # type: ignore[attr-defined]


def kernel_part(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _compiled(function, no_cpython_wrapper=True, forceinline=True)


def vector_part(function: Callable[..., Any]) -> Any:
    """The same, for sums whose order does not matter: that lets them run several at a time."""
    return _compiled(
        function, no_cpython_wrapper=True, forceinline=True, fastmath={"reassoc", "nsz"}
    )


def _compiled(function: Callable[..., Any], **options: Any) -> Any:
    import numba

    # Without numba's runtime, passing an array costs no reference counting.
    options |= {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}
    return numba.njit(**options)(function)


def _marker(module: str) -> Path:
    return kernel_folder() / f"{module}-{hashlib.sha256(__file__.encode()).hexdigest()[:8]}.done"


def uncompiled(modules: Iterable[str]) -> list[str]:
    return [module for module in modules if not _marker(module).exists()]


def warm(modules: Iterable[str]) -> None:
    """Load each module's kernels, compiling them if no process on this machine has yet."""
    from filelock import FileLock

    for module in modules:
        with ExitStack() as held:
            with suppress(OSError):
                kernel_folder().mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(_marker(module).with_suffix(".lock")))
            import_module(module).warm()
            with suppress(OSError):
                _marker(module).touch()
