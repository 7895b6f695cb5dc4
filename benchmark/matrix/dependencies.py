"""What a user's code depends on: their own source files, and installed packages."""

import dis
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from skewbench.cluster.shipping import SourceFile
from skewbench.storage.digests import file_sha256

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib")).resolve()
# Every run records and checks the versions of these, whatever its methods.
NO_PLUG_INS = {
    "__main__",
    "skewbench",
    "numpy",
    "scipy",
    "sklearn",
    "imblearn",
    "numba",
    "pandas",
    "pyarrow",
}
IMPORTING_CALLS = {"import_module", "__import__"}


def _is_installed(path: str) -> bool:
    resolved = Path(path).resolve()
    return resolved.is_relative_to(STANDARD_LIBRARY) or bool(
        {"site-packages", "dist-packages"} & set(resolved.parts)
    )


def is_users(module: ModuleType | None) -> bool:
    """Whether this is a source file that no package manager installed."""
    file = getattr(module, "__file__", None)
    if module is None or not file or not file.endswith(".py"):
        return False
    return module.__name__.partition(".")[0] not in NO_PLUG_INS and not _is_installed(file)


class Dependencies:
    def __init__(self) -> None:
        self.files: dict[str, SourceFile] = {}  # by name; the first defines what was added first
        self.packages: set[str] = set()  # by import name
        self.seen: set[str] = set()

    def add_module_of(self, value: Any) -> "Dependencies":
        name = value.__name__ if inspect.ismodule(value) else str(getattr(value, "__module__", ""))
        if (module := sys.modules.get(name)) is None or name in self.seen:
            return self
        self.seen.add(name)
        if is_users(module):
            file = Path(str(module.__file__)).absolute()
            self._add_file(file.parents[name.count(".") + (file.name == "__init__.py")], file)
            # What it holds now may have come by ways that its source does not show.
            for held in list(vars(module).values()):
                self.add_module_of(held)
        elif getattr(module, "__file__", None):
            self._add_package(name)
        return self

    def add_imports(self, code: CodeType) -> "Dependencies":
        for name in _imports(code, ""):
            self._add_import(name, [])
        return self

    def _add_package(self, name: str) -> None:
        if (
            top := name.partition(".")[0]
        ) not in NO_PLUG_INS and top not in sys.stdlib_module_names:
            self.packages.add(top)

    def _add_file(self, root: Path, file: Path) -> None:
        if (name := file.relative_to(root).as_posix()) in self.files:
            return
        content = file.read_bytes() if file.exists() else b""
        self.files[name] = SourceFile(str(root), name, content)
        package = ".".join(name.split("/")[:-1])
        for imported in (package, *_imports_in_source(content, package)):
            self._add_import(imported, [root])

    def _add_import(self, name: str, roots: list[Path]) -> None:
        """Follow an import without running it, since one inside a function has not run yet."""
        parts = name.split(".")
        if not name or parts[0] in NO_PLUG_INS or parts[0] in sys.stdlib_module_names:
            return
        if (spec := _top_level(parts[0], roots)) is None:
            # Code may put a folder beside it on the path just before it imports from there.
            for file in (file for root in roots for file in sorted(root.glob(f"*/{parts[0]}.py"))):
                self._add_file(file.parent, file)
            return
        for path in map(Path, spec.submodule_search_locations or filter(None, [spec.origin])):
            if _is_installed(str(path)) or (path.is_file() and path.suffix != ".py"):
                self._add_package(name)
                continue
            for depth in range(1, len(parts) + 1):
                stem = path.absolute().parent.joinpath(*parts[:depth])
                files = [
                    file
                    for file in (stem / "__init__.py", stem.with_suffix(".py"))
                    if file.is_file()
                ]
                if files:
                    self._add_file(path.absolute().parent, files[0])


def _top_level(name: str, roots: list[Path]) -> ModuleSpec | None:
    with suppress(ValueError):  # a module that was made at run time has no spec
        return PathFinder.find_spec(name, [*map(str, roots), *sys.path]) or find_spec(name)
    return None


@lru_cache(maxsize=1024)
def _imports_in_source(content: bytes, package: str) -> tuple[str, ...]:
    try:
        return tuple(_imports(compile(content, "", "exec", dont_inherit=True), package))
    except (SyntaxError, ValueError):
        return ()


def _imports(code: CodeType, package: str) -> Iterator[str]:
    """Every module that this code may import, by its bytecode: a notebook keeps nothing else."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, members, step in zip(steps, steps[1:], steps[2:]):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):  # a relative import that leads nowhere
                yield (module := resolve_name("." * level.argval + step.argval, package))
                yield from (
                    f"{module}.{member}" for member in members.argval or () if member != "*"
                )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant, package)
        elif IMPORTING_CALLS & set(code.co_names) and _is_dotted_name(constant):
            yield constant


def _is_dotted_name(constant: Any) -> bool:
    return isinstance(constant, str) and all(map(str.isidentifier, constant.split(".")))


def versions_of(packages: Iterable[str]) -> dict[str, str]:
    """By distribution, the versions of the packages with these import names."""
    versions, distributions = {}, None
    for package in sorted(packages):
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            # Slow, so seldom asked.
            distributions = distributions or metadata.packages_distributions()
            named = {
                name: metadata.version(name) for name in sorted(distributions.get(package, ()))
            }
            versions |= named or _unversioned(package)
    return versions


def _unversioned(package: str) -> dict[str, str]:
    """A module that was built or copied into place is known by its content."""
    spec = _top_level(package, [])
    if spec is None or not spec.origin or not Path(spec.origin).is_file():
        return {}
    return {package: file_sha256(Path(spec.origin))[:12]}
