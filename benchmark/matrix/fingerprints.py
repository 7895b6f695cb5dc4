"""A method's parameters and code as plain data, equal for equal methods in any process."""

import hashlib
import inspect
import re
import sys
from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

import numpy as np

from skewbench.cluster.shipping import SourceFile
from skewbench.experiment.entries import Entry
from skewbench.matrix.plugins import import_object, source_files


def digest(content: object) -> str:
    return hashlib.sha256(content if isinstance(content, bytes) else repr(content).encode()).hexdigest()[:12]


class Describer:
    """Describes values, and gathers the user's source files that they depend on."""

    def __init__(self, folder: Any) -> None:
        self.folder = folder
        self.files: dict[str, SourceFile] = {}
        self.open: set[int] = set()

    def entry(self, entry: Entry) -> dict[str, Any]:
        used = entry.use
        if isinstance(used, str) and not entry.method:
            used = import_object(used, self.folder)
        described = self.value(used)
        meaning = described if isinstance(described, dict) else {"use": described}
        meaning |= {name: self.value(value) for name, value in entry.params.items()}
        settings = {
            "standardize": entry.standardize,
            "tune": self.value(entry.tune),
            "tune_threshold": entry.tune_threshold,
        }
        return meaning | {name: value for name, value in settings.items() if value}

    def value(self, value: Any) -> Any:
        if value is None or isinstance(value, str | int):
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
        if isinstance(value, Mapping):
            return {str(key): self.value(one) for key, one in value.items()}
        if isinstance(value, list | tuple | range):
            return [self.value(one) for one in value]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, self.value(list(value))))
        if isinstance(value, np.random.RandomState):
            return digest(self.value(value.get_state()))
        if hasattr(value, "__array__") and not isinstance(value, type):
            return digest(np.asarray(value).tolist())
        if isinstance(value, partial):
            return self.value([value.func, value.args, value.keywords])
        if inspect.isclass(value) or inspect.isfunction(value) or inspect.ismodule(value):
            return self._code(value)
        if hasattr(value, "get_params"):
            return self._code(type(value)) | self.value(value.get_params(deep=False))
        if hasattr(value, "__dict__") and type(value).__repr__ is object.__repr__:
            return self._code(type(value)) | self.value(
                {k: v for k, v in vars(value).items() if not k.endswith("_")}
            )
        return re.sub(r" at 0x\w+", "", repr(value))

    def _code(self, code: Any) -> dict[str, Any]:
        module = getattr(code, "__module__", None) or code.__name__
        described = {"use": f"{module}:{getattr(code, '__qualname__', '')}"}
        if files := source_files(code):
            self.files |= {file.name: file for file in files}
            described["source"] = digest(sorted((file.name, file.content) for file in files))
        made_at_run_time = inspect.isfunction(code) and code.__closure__ and files
        if not inspect.ismodule(code) and (
            module == "__main__" or module not in sys.modules or made_at_run_time
        ):
            # A script or notebook changes all the time, so only this object's own code counts.
            described["source"] = digest([described.get("source"), self._definition(code)])
        return described

    def _definition(self, code: Any) -> Any:
        if inspect.isclass(code):
            own = {
                name: getattr(one, "__func__", getattr(one, "fget", one)) for name, one in vars(code).items()
            }
            kept = {
                k: v
                for k, v in own.items()
                if inspect.isfunction(v) or not (k.startswith(("__", "_abc", "_skl")) or "request" in k)
            }
            return self.value([code.__bases__, dict(sorted(kept.items()))])
        used = {name: code.__globals__[name] for name in _names(code.__code__) if name in code.__globals__}
        closure = [cell.cell_contents for cell in code.__closure__ or ()]
        return self.value(
            [_instructions(code.__code__), code.__defaults__, code.__kwdefaults__, closure, used]
        )


def _instructions(code: CodeType) -> list[Any]:
    constants = [_instructions(one) if isinstance(one, CodeType) else one for one in code.co_consts]
    return [code.co_code.hex(), code.co_names, constants]


def _names(code: CodeType) -> list[str]:
    return [
        *code.co_names,
        *(name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one)),
    ]
