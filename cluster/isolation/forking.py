"""The nursery's own side: fork a child for each request, and report how it ended."""

import gc
import json
import os
import pkgutil
import signal
import socket
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import Any, NoReturn

from skewbench.cluster.isolation.child import Launcher
from skewbench.tasks.compiled.kernels import warm

assert sys.platform == "linux"


def serve(requests: socket.socket) -> None:
    controls: dict[int, Connection] = {}
    warmed: set[str] = set()
    lifeline, held = os.pipe()
    wake, waker = socket.socketpair()
    waker.setblocking(False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waker.fileno(), warn_on_full_buffer=False)
    while sys.stdin not in (ready := wait([sys.stdin, requests, wake, *controls.values()])):  # type: ignore[list-item]
        if wake in ready:
            wake.recv(4096)
        for pid in [pid for pid, control in controls.items() if control in ready]:
            _kill(pid)  # whoever asked for it is gone
            controls.pop(pid).close()
        _reap(controls)
        if requests in ready:
            message, (control, connection), _, _ = socket.recv_fds(requests, 4096, 8)
            function, kernels = json.loads(message)
            warm(set(kernels) - warmed)
            warmed.update(kernels)
            gc.freeze()  # a child's collector would otherwise copy every page that it scans
            if (pid := os.fork()) == 0:
                foreign = [held, control, requests, *controls.values()]
                _become_child(function, connection, lifeline, foreign)
            os.close(connection)
            controls[pid] = Connection(control)
            with suppress(OSError):
                controls[pid].send(pid)
    for pid in controls:
        _kill(pid)


def _kill(pid: int) -> None:
    for kill in (os.killpg, os.kill):
        with suppress(OSError):
            kill(pid, signal.SIGKILL)


def _reap(controls: dict[int, Connection]) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            with suppress(OSError):
                os.killpg(ended[0], signal.SIGKILL)  # whatever the child started itself
            if control := controls.pop(ended[0], None):
                with control, suppress(OSError):
                    control.send(os.waitstatus_to_exitcode(ended[1]))


def _become_child(function: str, connection: int, lifeline: int, foreign: list[Any]) -> NoReturn:
    try:
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        for held in foreign:
            os.close(held) if isinstance(held, int) else held.close()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        gc.enable()
        threading.Thread(target=_end_with_nursery, args=[lifeline], daemon=True).start()
        pkgutil.resolve_name(function)(Connection(connection))
    except (EOFError, ConnectionError):
        pass
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _end_with_nursery(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    from skewbench.cluster.isolation.nursery import Nursery  # here, past the check of the platform

    gc.disable()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    Launcher.inherited = Nursery(socket.socket(fileno=int(sys.argv[2])))
    for module in ("skewbench.cluster.isolation.sandboxed", *sys.argv[3:]):
        import_module(module)
    serve(socket.socket(fileno=int(sys.argv[1])))
