"""Children as fresh interpreters, which every system can start. They talk over standard streams."""

import os
import pickle
import pkgutil
import queue
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Any, NoReturn

import psutil

from skewbench.cluster.isolation.child import ONE_THREAD, Child, Launcher, kill_descendants
from skewbench.tasks.compiled.kernels import warm

_CLOSED = object()


class _Streams:
    """A thread does the reading, because Windows cannot wait on a pipe with a timeout."""

    def __init__(
        self, incoming: IO[bytes], outgoing: IO[bytes], on_close: Callable[[], object]
    ) -> None:
        self.outgoing = outgoing
        self.arrived: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.seen: list[Any] = []
        threading.Thread(target=self._read, args=[incoming, on_close], daemon=True).start()

    def _read(self, incoming: IO[bytes], on_close: Callable[[], object]) -> None:
        try:
            with incoming, suppress(EOFError, OSError, pickle.UnpicklingError):
                while True:
                    self.arrived.put(pickle.load(incoming))
        finally:
            on_close()
            self.arrived.put(_CLOSED)

    def send(self, message: Any) -> None:
        pickle.dump(message, self.outgoing, protocol=5)
        self.outgoing.flush()

    def poll(self, timeout: float | None) -> bool:
        if not self.seen:
            with suppress(queue.Empty):
                self.seen.append(self.arrived.get(timeout=timeout))
        return bool(self.seen)

    def recv(self) -> Any:
        self.poll(None)
        if self.seen[0] is _CLOSED:
            raise EOFError
        return self.seen.pop()


class _Interpreter(Child):
    def __init__(self, function: str, kernels: Sequence[str]) -> None:
        apart: dict[str, Any] = {"start_new_session": True}  # Ctrl-C is for the coordinator alone
        if sys.platform == "win32":
            apart = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        self.handle = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, function, *kernels],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            **apart,
        )
        assert self.handle.stdin and self.handle.stdout
        self.channel = _Streams(self.handle.stdout, self.handle.stdin, lambda: None)
        self.greeted = False

    def started(self, wait: float = 0) -> bool:
        if not self.greeted and self.channel.poll(wait):
            self.greeted = True
            # It tells its number: on Windows a virtual environment's python only starts another.
            with suppress(EOFError, psutil.NoSuchProcess):
                self.process = psutil.Process(self.channel.recv())
        return self.greeted

    def ended(self) -> bool:
        return self.handle.poll() is not None

    def exit_code(self) -> int:
        return self.handle.wait()

    def close(self) -> None:
        if not self.ended():
            with suppress(psutil.Error):
                kill_descendants(psutil.Process(self.handle.pid))
            self.handle.kill()
        self.handle.wait()
        assert self.handle.stdin
        with suppress(OSError):
            self.handle.stdin.close()


class Interpreters(Launcher):
    def __init__(self) -> None:
        self.children: weakref.WeakSet[Child] = weakref.WeakSet()

    def spawn(self, function: str, kernels: Sequence[str] = ()) -> Child:
        self.children.add(child := _Interpreter(function, kernels))
        return child

    def alive(self) -> bool:
        return True

    def close(self) -> None:
        for child in list(self.children):
            child.close()


def _end() -> NoReturn:
    kill_descendants(psutil.Process())
    os._exit(0)


def _serve(function: str, *kernels: str) -> NoReturn:
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a method reads or prints must not mix with the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    channel = _Streams(incoming, outgoing, _end)  # the input closes however the owner died
    try:
        served = pkgutil.resolve_name(function)
        warm(kernels)
        channel.send(os.getpid())
        served(channel)
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    _end()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
