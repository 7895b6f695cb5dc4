"""A method as the table of an experiment file, in whichever form it was given."""

import hashlib
import inspect
import os
import sys
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from skewbench.experiment.entries import AS_IS, LIST_VALUED, OPTION_READERS, Entry
from skewbench.matrix.dependencies import Dependencies
from skewbench.matrix.plugins import import_object, module_in
from skewbench.storage.results.manifest import as_stored
from skewbench.storage.results.records import Fragment, Keys
from skewbench.tasks.methods.method import BY_CLASS

# In a table, these would not reach the estimator.
RESERVED_KEYS = {"use", "name", "ratio", *OPTION_READERS} - {"standardize", "cut"}
NOT_RECORDED = "(a Python object, which is not recorded)"


class MethodKeys:
    """Writes the methods of one experiment, and gives each of the user's files a path beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.hashes: dict[str, str] = {}  # the hash of the file at each path

    def table_of(self, entry: Entry, fragment: Fragment) -> Keys:
        """The files that it needs, and whatever cannot be written, are added to `fragment`."""
        keys = {"use": entry.use} if entry.method else self._estimator(entry.use, fragment)
        keys["name"] = entry.name
        keys |= {key: self._parameter(key, value, fragment) for key, value in entry.params.items()}
        if entry.method and entry.method.standardize:
            keys["standardize"] = False  # unless its options say otherwise

        def as_written(value: Any) -> Any:
            return self.table_of(value, fragment) if isinstance(value, Entry) else value

        keys |= {key: as_written(value) for key, value in entry.options.in_use().items()}
        if tune := entry.options.tune:
            keys["tune"] = {
                key: [self._parameter(key, value, fragment) for value in values]
                for key, values in tune.items()
            }
        return keys

    def path_of(self, code: Any, fragment: Fragment) -> str:
        """The import path of a class or function, or of one that is named by a path already."""
        if isinstance(code, str):
            import_object(code, self.folder)
            module, name = module_in(code), code.rpartition(":")[2]
        else:
            name = getattr(code, "__qualname__", type(code).__name__)
            if not (module := _public_home(code, name) or ""):
                fragment.doubts.append(f"{name} has no import path, so only Python can pass it.")
                return f"__main__:{name}"
        found = Dependencies().add_module_of(sys.modules[module]).files.values()
        files = {file.name: hashlib.sha256(file.content).hexdigest() for file in found}
        folder = self._place(files)
        fragment.files |= {folder + file: digest for file, digest in files.items()}
        return f"{folder}{module}.py:{name}" if folder else f"{module}:{name}"

    def _place(self, files: dict[str, str]) -> str:
        """Two plug-ins may each come from a file of the same name. The second gets a folder."""
        folder, number = "", 1
        while any(
            self.hashes.get(folder + name, digest) != digest for name, digest in files.items()
        ):
            folder = f"code-{(number := number + 1)}/"
        self.hashes |= {folder + name: digest for name, digest in files.items()}
        return folder

    def _estimator(self, written: Any, fragment: Fragment) -> Keys:
        if isinstance(written, str) or inspect.isclass(written) or inspect.isfunction(written):
            return {"use": self.path_of(written, fragment)}
        keys: Keys = {"use": self.path_of(type(written), fragment)}
        for key, value in _changed_parameters(written).items():
            if key in RESERVED_KEYS or key not in _declared(written):
                fragment.doubts.append(
                    f"{type(written).__name__} had a `{key}`, which a file cannot give it."
                )
                keys[f"parameter {key}"] = NOT_RECORDED
            else:
                keys[key] = self._parameter(key, value, fragment)
        return keys

    def _parameter(self, key: str, value: Any, fragment: Fragment) -> Any:
        if isinstance(value, Entry):  # it is built bare, with none of skewbench's options
            keys = self.table_of(value, fragment)
            return {name: keys[name] for name in keys if name not in value.option_keys}
        if value is None:
            return {"use": AS_IS}
        if hasattr(value, "get_params") and not inspect.isclass(value):
            return self._estimator(value, fragment)
        try:
            plain = _plain(value, numbered=key.endswith(BY_CLASS))
        except TypeError:
            fragment.doubts.append(
                f"The parameter {key} held a Python object, which a file cannot."
            )
            return NOT_RECORDED
        if repr(anonymous := as_stored(plain)) != repr(plain):
            fragment.doubts.append(
                f"The parameter {key} held a path, of which only the last name is kept."
            )
        is_one_value = key in LIST_VALUED and isinstance(value, tuple) and value
        would_be_misread = isinstance(plain, list) or (isinstance(plain, dict) and "use" in plain)
        return (
            {"use": AS_IS, "is": anonymous} if would_be_misread and not is_one_value else anonymous
        )


def _plain(value: Any, *, numbered: bool = False) -> Any:
    """In TOML's types. An array is none of them, for it may hold the user's rows."""
    if isinstance(value, np.generic | Enum):
        return _plain(value.item() if isinstance(value, np.generic) else value.value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, Mapping) and all(numbered or isinstance(key, str) for key in value):
        return {str(key): _plain(item) for key, item in value.items()}
    raise TypeError(type(value))


def _declared(estimator: Any) -> Mapping[str, Any]:
    """What its constructor takes, with the values that it has."""
    if hasattr(estimator, "get_params"):
        return dict(estimator.get_params(deep=False))
    names = inspect.signature(type(estimator)).parameters
    return {name: getattr(estimator, name) for name in names if hasattr(estimator, name)}


def _changed_parameters(estimator: Any) -> dict[str, Any]:
    """Those that differ from what a new one of its class has."""

    def state(of: Any) -> Mapping[str, Any]:
        return (
            _declared(of)
            if hasattr(of, "get_params")
            else {**getattr(of, "__dict__", {}), **_declared(of)}
        )

    try:
        defaults = state(type(estimator)())
    except TypeError:  # it has parameters with no default
        signature = inspect.signature(type(estimator)).parameters
        defaults = {name: parameter.default for name, parameter in signature.items()}
    return {
        name: value
        for name, value in state(estimator).items()
        if not name.endswith("_") or name in _declared(estimator)
        if name not in defaults or not _is_same(value, defaults[name])
    }


def _is_same(value: Any, default: Any) -> bool:
    # By their text, since a NaN equals nothing and 1 equals True.
    return value is default or (
        isinstance(value, str | int | float | tuple) and repr(value) == repr(default)
    )


def _public_home(code: Any, name: str) -> str | None:
    """The shortest module path that has it, since the module that defines it may be private."""
    parts = str(getattr(code, "__module__", "__main__")).split(".")
    if parts[0] == "__main__":
        return None
    homes = (".".join(parts[:length]) for length in range(1, len(parts) + 1))
    return next(
        (home for home in homes if vars(sys.modules.get(home, sys)).get(name) is code), None
    )
