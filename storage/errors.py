"""The errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input, found before any work started. `key` is the word at fault, if there is one."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class RunError(RuntimeError):
    """A run had to stop. What it finished is in the store."""


class SuccessorsFailed(RunError):
    """New cells failed where the stored ones had not, so the stored ones stay."""


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Say that a name is unknown, and suggest the nearest right one."""
    spellings = {choice.casefold(): choice for choice in known}
    if nearest := get_close_matches(name.casefold(), spellings, n=1):
        return f'Unknown {kind} "{name}". Did you mean "{spellings[nearest[0]]}"?'
    return f'Unknown {kind} "{name}". Choose from: {listed(spellings.values(), 40) or "nothing"}.'


def listed(names: Iterable[object], most: int = 8) -> str:
    texts = [str(name) for name in names]
    shown = ", ".join(texts[:most])
    if len(texts) > most:
        return f"{shown} and {len(texts) - most} more"
    return shown


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
