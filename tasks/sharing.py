"""Work that the methods of one task share, such as ranking the features of a training set."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
_memo: ContextVar[tuple[object, dict[Hashable, Any]] | None] = ContextVar("memo", default=None)


@contextmanager
def sharing(X: object, memo: dict[Hashable, Any]) -> Iterator[None]:
    """Within this, what is computed from the training set `X` is kept in `memo`."""
    token = _memo.set((X, memo))
    try:
        yield
    finally:
        _memo.reset(token)


def shared(X: object, key: Hashable, compute: Callable[[], T]) -> T:
    scope = _memo.get()
    if scope is None or scope[0] is not X:
        return compute()
    if key not in scope[1]:
        scope[1][key] = compute()
    result: T = scope[1][key]
    return result
