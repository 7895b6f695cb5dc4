"""Importing a user's own code."""

import importlib
import pkgutil
import sys
import threading
from contextlib import redirect_stdout
from pathlib import Path
from types import ModuleType
from typing import Any

from skewbench.matrix.dependencies import Dependencies, is_users
from skewbench.storage.errors import InputError, unknown

_importing = threading.RLock()  # the path and stdout belong to all threads


def module_in(path: str) -> str:
    where = path.rpartition(":")[0]
    return Path(where).stem if where.endswith(".py") else where


def import_object(path: str, folder: Path) -> Any:
    """`module:Name` or `some/file.py:Name`, looked for in `folder` and the working one first."""
    where, _, attribute = path.rpartition(":")
    folders = [folder, Path()]
    if where.endswith(".py"):
        file = next((root / where for root in folders if (root / where).is_file()), None)
        if file is None:
            raise InputError(f"{path}: there is no file {folder / where}.")
        folders, where = [file.parent], module_in(path)
    top = where.partition(".")[0]
    homes = [
        str(root.resolve())
        for root in folders
        if (root / f"{top}.py").is_file() or (root / top).is_dir()
    ]
    if (
        homes
        and top in sys.modules
        and Path(homes[0], f"{top}.py").is_file()
        and not is_users(sys.modules[top])
    ):
        raise InputError(f'{path}: a library has the name "{top}" too. Rename the file.')
    try:
        module = _import_afresh(where, homes[:1])
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{path}: cannot import {where}: {type(error).__name__}: {error}"
        ) from error
    try:
        return pkgutil.resolve_name(f"{module.__name__}:{attribute}")
    except (AttributeError, ValueError):
        public = [name for name in vars(module) if not name.startswith("_")]
        raise InputError(
            f"{path}: {unknown('name', attribute, public)}",
            attribute,
        ) from None


def _import_afresh(name: str, homes: list[str]) -> ModuleType:
    with _importing, redirect_stdout(sys.stderr):  # stdout is for the tables
        # Bytecode can hide a quick edit.
        saved, sys.dont_write_bytecode = (
            sys.dont_write_bytecode,
            True,
        )
        sys.path[:0] = homes
        try:
            importlib.invalidate_caches()
            if homes and is_users(old := sys.modules.get(name)):
                _forget_if_outdated(old, homes[0])
            module = importlib.import_module(name)
            if is_users(module):
                vars(module)["__skewbench_sources__"] = Dependencies().add_module_of(module).files
            return module
        finally:
            sys.dont_write_bytecode = saved
            for home in homes:
                sys.path.remove(home)


def _forget_if_outdated(module: Any, home: str) -> None:
    """In a notebook, the files may have changed since the last run."""
    files = Dependencies().add_module_of(module).files
    if (
        getattr(module, "__skewbench_sources__", files) != files
        or next(iter(files.values())).root != home
    ):
        packages = {file.package for file in files.values()}
        for name, held in list(sys.modules.items()):
            # A folder with no `__init__.py` has no file, but it holds its modules too.
            if name.partition(".")[0] in packages and (
                is_users(held) or not getattr(held, "__file__", None)
            ):
                del sys.modules[name]
