"""Declared options as the entries of a docstring."""

import inspect
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from skewbench.storage.options import Declaration, bare_type

Documented = TypeVar("Documented")
TYPE_NAMES = {Any: "object", Path: "path", bool: "bool", float: "float", int: "int", str: "str"}
INDENT = "    "


def documenting(*options: Declaration) -> Callable[[Documented], Documented]:
    """Add these options to the `Parameters` section, with which the docstring must end."""

    def add_entries(documented: Documented) -> Documented:
        written = inspect.cleandoc(documented.__doc__ or "")
        documented.__doc__ = "\n".join([written, *map(_entry, options)])
        return documented

    return add_entries


def _entry(declared: Declaration) -> str:
    heading = f"{declared.key} : {_in_words(declared.value_type)}"
    if declared.default not in (None, []):
        heading += f", default={declared.default!r}"
    text = f"{declared.option.help} {declared.option.details}"
    lines = textwrap.wrap(text, width=88, break_on_hyphens=False)
    return "\n".join([heading, *(INDENT + line for line in lines)])


def _in_words(value_type: Any) -> str:
    if get_origin(value_type) is Literal:
        choices = ", ".join(map(repr, get_args(value_type)))
        return f"{{{choices}}}"
    if get_origin(value_type) is list:
        element = _in_words(bare_type(get_args(value_type)[0]))
        return f"{element} or list"
    return TYPE_NAMES.get(value_type, "dict")  # any other type is a section
