"""A user's own code: importing it, and finding the files that it consists of."""

import ast
import importlib
import inspect
import pkgutil
import sys
import sysconfig
from collections.abc import Iterator
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from skewbench.cluster.shipping import SourceFile
from skewbench.storage.errors import InputError, unknown

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()


def is_users(module: ModuleType | None) -> bool:
    """Whether this is a source file that no package manager installed."""
    file = getattr(module, "__file__", None)
    if module is None or not file or not file.endswith(".py"):
        return False
    if module.__name__.partition(".")[0] in ("skewbench", "__main__"):
        return False
    path = Path(file).resolve()
    return not (path.is_relative_to(STANDARD_LIBRARY) or {"site-packages", "dist-packages"} & set(path.parts))


def import_object(path: str, folder: Path) -> Any:
    """`module:Name` or `some/file.py:Name`. A module is looked for in `folder` and the working one first."""
    where, _, attribute = path.rpartition(":")
    folders = [folder, Path()]
    if where.endswith(".py"):
        file = next((one / where for one in folders if (one / where).is_file()), None)
        if file is None:
            raise InputError(f"{path}: there is no file {folder / where}.")
        folders, where = [file.parent], file.stem
    top = where.partition(".")[0]
    homes = [str(one.resolve()) for one in folders if (one / f"{top}.py").is_file() or (one / top).is_dir()]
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
        raise InputError(f"{path}: cannot import {where}: {type(error).__name__}: {error}") from error
    try:
        return pkgutil.resolve_name(f"{module.__name__}:{attribute}")
    except (AttributeError, ValueError):
        raise InputError(
            f"{path}: {unknown('name', attribute, (one for one in vars(module) if one[0] != '_'))}"
        ) from None


def _import_afresh(name: str, homes: list[str]) -> ModuleType:
    saved, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # bytecode can hide a quick edit
    sys.path[:0] = homes
    try:
        if homes and (old := sys.modules.get(name)) and is_users(old):
            # In a notebook, the file may have changed since the last run.
            files = source_files(old)
            if getattr(old, "__skewbench_sources__", files) != files or files[0].root != homes[0]:
                for module in list(_users_modules(old, set())):
                    sys.modules.pop(module.__name__, None)
        importlib.invalidate_caches()
        module = importlib.import_module(name)
        if is_users(module):
            vars(module)["__skewbench_sources__"] = source_files(module)
        return module
    finally:
        sys.dont_write_bytecode = saved
        for home in homes:
            sys.path.remove(home)


def source_files(value: Any) -> list[SourceFile]:
    """The user's files that define `value`, and those of theirs that these import."""
    files = []
    for module in _users_modules(value, set()):
        file = Path(str(module.__file__)).absolute()
        root = file.parents[module.__name__.count(".") + (file.name == "__init__.py")]
        files.append(
            SourceFile(str(root), str(file.relative_to(root)), file.read_bytes() if file.exists() else b"")
        )
    return files


def _users_modules(value: Any, seen: set[str]) -> Iterator[ModuleType]:
    module = value if inspect.ismodule(value) else sys.modules.get(str(getattr(value, "__module__", "")))
    if module is None or module.__name__ in seen:
        return
    seen.add(module.__name__)
    if not is_users(module):
        return
    yield module
    for used in [
        sys.modules.get(module.__name__.rpartition(".")[0]),
        *vars(module).values(),
        *_imported(module),
    ]:
        yield from _users_modules(used, seen)


def _imported(module: ModuleType) -> list[ModuleType]:
    """Modules named in its imports: `from settings import K` leaves no other trace of `settings`."""
    try:
        tree = ast.parse(Path(str(module.__file__)).read_bytes())
    except (OSError, SyntaxError):
        return []
    names = [
        resolve_name("." * node.level + (node.module or ""), module.__package__)
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level)
    ]
    return [sys.modules[name] for name in names if name in sys.modules]
