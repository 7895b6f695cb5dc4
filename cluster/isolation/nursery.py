"""Linux's fast launcher: a process that imports the numeric libraries once, and forks on request.

A child is ready in milliseconds and never imports the user's `__main__`. It is forked from a
process that has no threads, which makes forking safe. multiprocessing's fork server fails on both
counts that matter here: it imports `__main__`, and Dask's daemonic workers may not use it.
"""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

import psutil

from skewbench.cluster.isolation.child import (
    ONE_THREAD,
    Child,
    Launcher,
    LauncherLost,
    kill_descendants,
)

assert sys.platform == "linux"


class _Forked(Child):
    def __init__(self, connection: Connection, control: Connection) -> None:
        self.channel = self.connection = connection
        self.control = control

    def started(self, wait: float = 0) -> bool:
        if self.process is None and self.control.poll(wait):
            pid = self._report()
            try:
                self.process = psutil.Process(pid)
            except psutil.NoSuchProcess:
                raise LauncherLost("a process ended as it started") from None
        return self.process is not None

    def ended(self) -> bool:
        try:
            return self.started() and self.control.poll()
        except LauncherLost:
            return True

    def exit_code(self) -> int:
        return self._report()

    def _report(self) -> int:
        try:
            return int(self.control.recv())
        except (EOFError, OSError):
            raise LauncherLost("the process that starts workers has ended") from None

    def close(self) -> None:
        if self.process:
            with suppress(psutil.Error):
                self.process.kill()
        self.control.close()
        self.connection.close()


class Nursery(Launcher):
    """The client's side."""

    def __init__(
        self, requests: socket.socket, process: "subprocess.Popen[bytes] | None" = None
    ) -> None:
        self.requests, self.process = requests, process

    @classmethod
    def start(cls, *modules: str) -> "Nursery":
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)
        with theirs:
            descriptors = [theirs.fileno(), ours.fileno()]
            arguments = [*map(str, descriptors), *modules]
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.forking", *arguments],
                stdin=subprocess.PIPE,  # it ends when this closes, however its owner died
                stdout=2,  # what a method prints must not mix with the results
                pass_fds=descriptors,
                env=os.environ | ONE_THREAD | {"JE_ARROW_MALLOC_CONF": "background_thread:false"},
                start_new_session=True,  # Ctrl-C is for the coordinator alone
            )
        return cls(ours, process)

    def alive(self) -> bool:
        return self.process is None or self.process.poll() is None

    def spawn(self, function: str, kernels: Sequence[str] = ()) -> Child:
        (connection, far_connection), (control, far_control) = Pipe(), Pipe()
        with far_connection, far_control:
            passed = [far_control.fileno(), far_connection.fileno()]
            try:
                socket.send_fds(self.requests, [json.dumps([function, kernels]).encode()], passed)
            except OSError as error:
                raise LauncherLost(str(error)) from error
        return _Forked(connection, control)

    def close(self) -> None:
        if self.process is None:
            return
        with suppress(psutil.Error):
            if self.alive():
                nursery = psutil.Process(self.process.pid)
                nursery.suspend()  # so that it forks no more
                kill_descendants(nursery)
        self.process.kill()
        self.process.communicate()
        self.requests.close()
