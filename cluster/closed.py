"""Dask's servers with no open door: they speak mutual TLS, and have no HTTP port."""

from collections import deque
from typing import Any

from distributed import Scheduler, Worker
from distributed.scheduler import DEFAULT_EXTENSIONS
from tornado.ioloop import IOLoop

# Dask's monitors would take a share of the cores from the tasks.
MILLISECONDS = {"tick": 500, "monitor": 5000}


class _Closed:
    """Set up here, for Dask's configuration is the caller's and is shared by its threads."""

    periodic_callbacks: dict[str, Any]

    def __init__(self, *arguments: Any, **options: Any) -> None:
        # A loop that has a profile gets no profiler.
        vars(IOLoop.current()).setdefault("profile", deque())
        super().__init__(*arguments, **options | {"dashboard": False, "dashboard_address": None})
        for name in MILLISECONDS.keys() & self.periodic_callbacks.keys():
            self.periodic_callbacks[name].callback_time = MILLISECONDS[name]

    def start_http_server(self, *_: Any, **__: Any) -> None:
        return


class ClosedScheduler(_Closed, Scheduler):
    def __init__(self, **options: Any) -> None:
        # Tasks go to named workers, so there is no work to steal and no memory to balance.
        extensions = {
            name: extension
            for name, extension in DEFAULT_EXTENSIONS.items()
            if name not in ("stealing", "amm")
        }
        super().__init__(**{"extensions": extensions} | options)


class ClosedWorker(_Closed, Worker):
    pass
