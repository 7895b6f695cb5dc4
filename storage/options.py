"""How an option is declared: once, as an annotated attribute of a `Keys` class.

    folds: Annotated[AtLeastTwo | None, Option("Default: 10.")] = None

A pydantic model inherits the class, which makes that a key of the experiment file and a keyword in
Python. `cli/flags.py` derives the flag, and `api/docstrings.py` the entry in a docstring. `--help`
reads the declarations, so they must import neither pydantic nor a numeric library.
"""

import inspect
from collections.abc import Callable
from types import NoneType, UnionType
from typing import Annotated, Any, NamedTuple, Union, dataclass_transform, get_args, get_origin


@dataclass_transform(kw_only_default=True)
class Keys:
    """Tells type checkers that a subclass's attributes are keywords of a model that inherits it."""


class Option(NamedTuple):
    """What an option's key, type and default do not tell."""

    help: str
    metavar: str | None = None
    flag: str | None = None  # where it is not the key with hyphens
    has_flag: bool = True
    details: str = ""  # what a docstring adds to the help
    needs_a_run: bool = False  # for a read option that inspecting the data cannot show
    is_layout: bool = False  # for a read option that holds for new rows of that file too


class Bounds:
    """Limits on a number or a list, by pydantic's names: `ge`, `lt`, `min_length` and so on."""

    def __init__(self, **limits: float) -> None:
        self.limits = limits

    def __get_pydantic_core_schema__(self, source: Any, schema_of: Callable[[Any], Any]) -> Any:
        return schema_of(source) | self.limits


class Converted:
    """A function that a value goes through before its type is checked."""

    def __init__(self, convert: Callable[[Any], Any]) -> None:
        self.convert = convert

    def __get_pydantic_core_schema__(self, source: Any, schema_of: Callable[[Any], Any]) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        return no_info_before_validator_function(self.convert, schema_of(source))


def _number_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _name_as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value or []


Text = Annotated[str, Converted(_number_as_text)]
Names = Annotated[list[Text], Converted(_name_as_list)]
AtLeastOne = Annotated[int, Bounds(ge=1)]
AtLeastTwo = Annotated[int, Bounds(ge=2)]


class Declaration(NamedTuple):
    key: str
    value_type: Any  # as `bare_type` gives it
    default: Any  # None where there is none
    option: Option


def declarations(keys: type) -> list[Declaration]:
    """The options that this class itself declares, in order."""
    return [
        Declaration(key, bare_type(annotation), getattr(keys, key, None), option)
        for key, annotation in inspect.get_annotations(keys).items()
        for option in getattr(annotation, "__metadata__", ())
        if isinstance(option, Option)
    ]


def bare_type(annotation: Any) -> Any:
    """The type without its annotations, and without `| None`."""
    if get_origin(annotation) is Annotated:
        return bare_type(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        (alternative,) = set(get_args(annotation)) - {NoneType}
        return bare_type(alternative)
    return annotation
