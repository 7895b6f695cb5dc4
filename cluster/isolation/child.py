"""A child process and its launcher, whichever way the system starts processes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

import psutil

ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "MKL_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "NUMBA_NUM_THREADS",
        "LOKY_MAX_CPU_COUNT",  # joblib and LightGBM count the cores through this
    ),
    "1",
)


class LauncherLost(ConnectionError):
    pass


class Channel(Protocol):
    """Carries objects both ways. `recv` raises EOFError once the other side is gone."""

    def send(self, message: Any, /) -> None: ...
    def poll(self, timeout: float, /) -> bool: ...
    def recv(self) -> Any: ...


class Child(ABC):
    channel: Channel
    process: psutil.Process | None = None  # known once it has started

    @abstractmethod
    def started(self, wait: float = 0) -> bool: ...

    @abstractmethod
    def ended(self) -> bool: ...

    @abstractmethod
    def exit_code(self) -> int:
        """Negative for a signal. It waits for the child to end."""

    @abstractmethod
    def close(self) -> None:
        """End it, with whatever it started."""


class Launcher(ABC):
    """Its children never import the user's `__main__`, hear no Ctrl-C, and end with their owner."""

    inherited: "Launcher | None" = None  # in a child that may ask its own launcher for more

    @abstractmethod
    def spawn(self, function: str, kernels: Sequence[str] = ()) -> Child:
        """Run `function(channel)` in a new child, with these kernels compiled."""

    @abstractmethod
    def alive(self) -> bool: ...

    @abstractmethod
    def close(self) -> None:
        """End every child."""


def kill_descendants(process: psutil.Process) -> None:
    with suppress(psutil.Error):
        for member in process.children(recursive=True):
            with suppress(psutil.Error):
                member.kill()
