"""Flags as values, which commands can share and a declared option can yield."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, get_args, get_origin

import typer

from skewbench.storage.options import Declaration, bare_type

Flag = inspect.Parameter  # Typer reads a command's flags from its signature
Command = Callable[..., None]


def flag(
    keyword: str,
    value_type: Any,
    help: str,
    metavar: str | None = None,
    *,
    spellings: Iterable[str] = (),
) -> Flag:
    """A flag that is None unless the user sets it."""
    spellings = spellings or [f"--{keyword.replace('_', '-')}"]
    option = typer.Option(*spellings, help=help, metavar=metavar)
    annotation = Annotated[value_type | None, option]
    return Flag(keyword, Flag.KEYWORD_ONLY, default=None, annotation=annotation)


def switch(keyword: str, help: str) -> Flag:
    return flag(keyword, bool, help).replace(default=False)


def flags_for(options: Iterable[Declaration]) -> dict[str, Flag]:
    """By key. They have no defaults, so that an experiment file decides what they leave unset."""
    return {declared.key: _flag_for(declared) for declared in options if declared.option.has_flag}


def _flag_for(declared: Declaration) -> Flag:
    option = declared.option
    spellings = [option.flag] if option.flag else []
    value_type = _parsed_as(declared.value_type)
    return flag(declared.key, value_type, option.help, option.metavar, spellings=spellings)


def _parsed_as(value_type: Any) -> Any:
    """Choices and bounds are left to the model, so that a flag and a key get the same message."""
    if get_origin(value_type) is list:
        element: Any = _parsed_as(bare_type(get_args(value_type)[0]))
        return list[element]
    if value_type is Any or get_origin(value_type) is Literal:
        return str
    return value_type


def with_flags(*flags: Flag) -> Callable[[Command], Command]:
    """Add flags to a command, before its keyword-only ones. It finds them in `context.params`."""

    def add_flags(command: Command) -> Command:
        written = inspect.signature(command).parameters

        @functools.wraps(command)
        def flagged(**values: Any) -> None:
            command(**{name: values[name] for name in written})

        first = [each for each in written.values() if each.kind != Flag.KEYWORD_ONLY]
        last = [each for each in written.values() if each.kind == Flag.KEYWORD_ONLY]
        signature = inspect.Signature([*first, *flags, *last])
        flagged.__signature__ = signature  # type: ignore[attr-defined]
        return flagged

    return add_flags


def set_by_user(context: typer.Context, *without: str) -> dict[str, Any]:
    """The values of a command's flags as keywords, less those that are unset or named here."""
    unset: tuple[Any, ...] = (None, (), [])
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in context.params.items()
        if name not in without and value not in unset
    }
