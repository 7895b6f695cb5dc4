"""A method's parameters and code as plain data, equal for equal methods in any process."""

import hashlib
import inspect
import io
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
import numpy as np

from skewbench.cluster.shipping import SourceFile
from skewbench.experiment.axes import AXES
from skewbench.experiment.entries import Entry
from skewbench.matrix.dependencies import Dependencies
from skewbench.matrix.plugins import import_object
from skewbench.storage.errors import InputError
from skewbench.storage.results.manifest import Meaning
from skewbench.tasks.methods.method import Method

OWN_KEYS = ("use", "source", "revision", "packages")


def digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]


class Describer:
    """Describes values, and gathers the user's files and the packages that they depend on."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, SourceFile] = {}
        self.packages: set[str] = set()
        self.open: set[int] = set()
        self._dependencies_of = cache(lambda module: Dependencies().add_module_of(module))

    def entry(self, entry: Entry) -> Meaning:
        used = entry.use
        if isinstance(used, str) and not entry.method:
            used = import_object(used, self.folder)
        described = self.value(used)
        meaning = described if isinstance(described, dict) else {"use": described}
        options = {key: self.value(value) for key, value in entry.options.in_use().items()}
        return meaning | _revision(entry.method) | self._parameters(entry.params) | options

    def value(self, value: Any) -> Any:
        if value is None or (isinstance(value, str | int) and not isinstance(value, Enum)):
            return value
        if isinstance(value, float | np.generic):
            value = value.item() if isinstance(value, np.generic) else value
            return repr(value) if isinstance(value, float) and not np.isfinite(value) else value
        if id(value) in self.open:
            return "itself"
        self.open.add(id(value))
        try:
            return self._compound(value)
        finally:
            self.open.discard(id(value))

    def _compound(self, value: Any) -> Any:
        if isinstance(value, Entry):
            return self.entry(value)
        if _is_code(value):
            return self._code(value)
        kind = self.value(type(value))
        kind = kind if isinstance(kind, dict) else {"use": kind, "source": kind}
        is_users = "source" in kind
        if (content := self._content(value)) is not None:
            return kind | {"content": content} if is_users else content
        if hasattr(value, "get_params"):
            return kind | self._parameters(value.get_params(deep=False))
        if is_users or (hasattr(value, "__dict__") and type(value).__repr__ is object.__repr__):
            return kind | self._parameters(_state(value))
        # A library's object says what it is, but may hold a user's code.
        text = re.sub(r" at 0x\w+", "", repr(value))
        held = [code for code in map(self.value, _code_in(value)) if "source" in code]
        return {"use": text, "source": digest(held)} if held else text

    def _content(self, value: Any) -> Any:
        """What a container holds, or None for anything else."""
        if isinstance(value, Mapping):
            return {str(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.value(item) for item in value]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, self.value(list(value))))
        if isinstance(value, Enum):
            return value.value if isinstance(value, str | int) else repr(value)
        if isinstance(value, np.random.RandomState):
            return digest(self.value(value.get_state()))
        if isinstance(value, np.random.Generator):
            return digest(self.value(value.bit_generator.state))
        if hasattr(value, "__array__"):
            return digest(np.asarray(value).tolist())
        if isinstance(value, partial):
            return self.value([value.func, value.args, value.keywords])
        if inspect.ismethod(value):
            return self.value([value.__self__, value.__func__])
        return None

    def _parameters(self, parameters: Mapping[str, Any]) -> Meaning:
        return {
            f"parameter {name}" if name in OWN_KEYS else name: self.value(value)
            for name, value in parameters.items()
        }

    def _code(self, code: Any) -> Meaning:
        module = getattr(code, "__module__", None) or code.__name__
        path = f"{module}:{getattr(code, '__qualname__', '')}"
        described = {"use": path} | _revision(_built_ins().get(path))
        files = self._depend_on(self._dependencies_of(sys.modules.get(module)))
        if files:
            described["source"] = digest(files)
        made_at_run_time = inspect.isfunction(code) and code.__closure__ and files
        if not inspect.ismodule(code) and (
            module == "__main__" or module not in sys.modules or made_at_run_time
        ):
            # A script or notebook changes all the time, so only this object's own code counts.
            described["source"] = digest([described.get("source"), self._definition(code)])
        return described

    def _depend_on(self, found: Dependencies) -> list[tuple[str, bytes]]:
        self.packages |= found.packages
        for helper in list(found.files.values())[1:]:
            if (other := self.files.get(helper.name, helper)).content != helper.content:
                raise InputError(
                    f"The methods import two files named {helper.name}, from {other.root} and "
                    f"{helper.root}. Python can hold only one: rename the other."
                )
        self.files |= found.files
        return sorted((file.name, file.content) for file in found.files.values())

    def _definition(self, code: Any) -> Any:
        if inspect.isclass(code):
            members = {
                name: getattr(member, "__func__", getattr(member, "fget", member))
                for name, member in vars(code).items()
            }
            kept = {
                name: member
                for name, member in members.items()
                if inspect.isfunction(member)
                or not (name.startswith(("__", "_abc", "_skl")) or "request" in name)
            }
            return self.value([code.__bases__, dict(sorted(kept.items()))])
        used = {
            name: code.__globals__[name]
            for name in _names(code.__code__)
            if name in code.__globals__
        }
        closure = [cell.cell_contents for cell in code.__closure__ or ()]
        parts = [
            _instructions(code.__code__),
            code.__defaults__,
            code.__kwdefaults__,
            closure,
            used,
        ]
        imported = self._depend_on(Dependencies().add_imports(code.__code__))
        return self.value([*parts, digest(imported)] if imported else parts)


def _revision(method: Method | None) -> Meaning:
    return {"revision": method.revision} if method and method.revision > 1 else {}


def _built_ins() -> dict[str | None, Method]:
    """skewbench's own classes, which a user may also pass as objects."""
    return {
        path: method
        for axis in AXES.values()
        for method in axis.methods.values()
        for path in (method.path, method.compiled)
        if path and path.startswith("skewbench.")
    }


def _is_code(value: Any) -> bool:
    return inspect.isclass(value) or inspect.isfunction(value) or inspect.ismodule(value)


def _state(value: Any) -> dict[str, Any]:
    """Its attributes, less those that fitting added, which by custom end in an underscore."""
    state: Any = object.__getstate__(value) or {}
    if isinstance(state, tuple):  # it has slots
        state = (state[0] or {}) | state[1]
    declared = getattr(getattr(type(value).__init__, "__code__", None), "co_varnames", ())
    return {
        name: attribute
        for name, attribute in state.items()
        if not name.endswith("_") or name in declared or name == "__wrapped__"
    }


def _code_in(value: Any) -> list[Any]:
    """The classes, functions and modules that sending this value to a worker would involve."""
    found = []

    class Finder(cloudpickle.Pickler):
        def persistent_id(self, held: Any) -> int | None:
            if _is_code(code := held if _is_code(held) else getattr(held, "__wrapped__", None)):
                found.append(code)
                return len(found)
            return None

    with suppress(Exception):  # what cannot be sent is refused later, with its cause
        Finder(io.BytesIO()).dump(value)
    return found


def _instructions(code: CodeType) -> list[Any]:
    constants = [
        _instructions(constant) if isinstance(constant, CodeType) else constant
        for constant in code.co_consts
    ]
    return [code.co_code.hex(), code.co_names, constants]


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(
            name
            for constant in code.co_consts
            if isinstance(constant, CodeType)
            for name in _names(constant)
        ),
    ]
