"""An option takes effect, or is refused."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from skewbench.analysis.labels import in_a_list
from skewbench.storage.errors import InputError


def given_in(options: Mapping[str, Any]) -> dict[str, Any]:
    """None stands for an option that the user left alone."""
    return {key: value for key, value in options.items() if value is not None}


def flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def refuse_idle(chosen: Iterable[str], name: str, keys: Mapping[str, Collection[str]]) -> None:
    """`keys` holds the options of each test, or of each figure, and `name` is the one in use."""
    for key in chosen:
        if key not in keys[name]:
            takers = in_a_list([other for other in keys if key in keys[other]])
            raise InputError(f"{name} takes no {flag(key)}, which is for {takers}. Leave it out.")
