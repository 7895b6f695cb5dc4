"""Supervising a child process, so that a crash or a hang costs only the cells that caused it."""

import mmap
import shutil
import signal
import struct
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import psutil

from skewbench.cluster.isolation.nursery import Child, Nursery
from skewbench.cluster.shipping import Shipment
from skewbench.tasks.outcomes import Outcome
from skewbench.tasks.plan import Task

BOARD = struct.Struct("qd")  # the running step, and when it began
POLL_SECONDS = 0.1
TRIES_AFTER_A_KILL = 3  # a kill may come from outside, so it takes several to blame a step


class Cancelled(Exception):
    pass


class _Stopped(Exception):
    def __init__(self, step: int, status: str, cause: str, tries: int = 1) -> None:
        self.step, self.verdict, self.tries = step, (status, cause), tries


class Sandbox:
    def __init__(self, nursery: Nursery, shipment: Shipment, memory_limit: int) -> None:
        self.nursery, self.shipment, self.memory_limit = nursery, shipment, memory_limit
        self.child: Child | None = None
        self.holds: tuple[str, ...] = ()
        self.scratch = tempfile.mkdtemp(prefix="skewbench-") if shipment.sources else ""

    def compute(
        self, task: Task, payloads: Sequence[bytes], wanted: Callable[[], bool]
    ) -> Iterator[list[Outcome]]:
        """The task's outcomes as they come, and an empty list now and then while none does."""
        remaining = task.cells()
        verdicts: dict[int, tuple[str, str]] = {}
        stops: Counter[int] = Counter()
        while remaining:
            try:
                if self.child is None:
                    self._start(wanted)
                self._send((remaining, verdicts, () if self.holds == task.datasets else payloads))
                self.holds = task.datasets
                while remaining:
                    outcomes = self._receive(wanted)
                    remaining = remaining[len(outcomes) :]
                    yield outcomes
            except _Stopped as stop:
                self._end_child()
                stops[stop.step] += 1
                if stop.step and stops[stop.step] >= stop.tries:
                    verdicts[stop.step] = stop.verdict
                elif stops[stop.step] >= TRIES_AFTER_A_KILL:
                    yield [Outcome(cell, dict(zip(("status", "error"), stop.verdict))) for cell in remaining]
                    return

    def _start(self, wanted: Callable[[], bool]) -> None:
        with tempfile.TemporaryFile() as file:
            file.truncate(BOARD.size)
            self.board = mmap.mmap(file.fileno(), BOARD.size)
            self.child = self.nursery.spawn(
                f"{__package__}.sandboxed:serve", self.shipment.kernels, [file.fileno()]
            )
        while not self.child.started(POLL_SECONDS):
            if not wanted():
                raise Cancelled
        self._send((self.shipment, self.scratch))
        while (problem := self._receive(wanted)) == []:
            pass
        if problem:
            raise _Stopped(0, "failed", problem)

    def _send(self, message: object) -> None:
        assert self.child
        with suppress(OSError):  # if the child has died, the next receive says how
            self.child.connection.send(message)

    def _receive(self, wanted: Callable[[], bool]) -> Any:
        assert self.child and self.child.process
        if not wanted():
            raise Cancelled
        try:
            if self.child.connection.poll(POLL_SECONDS):
                return self.child.connection.recv()
            memory = self.child.process.memory_info().rss
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._obituary(self.child.exit_code()) from None
        step, began = BOARD.unpack_from(self.board)
        if step and self.shipment.timeout and time.monotonic() - began > self.shipment.timeout:
            raise _Stopped(step, "timeout", f"stopped after {self.shipment.timeout:g} s")
        if memory > self.memory_limit:
            raise _Stopped(
                step, "failed", f"stopped for using more than {self.memory_limit / 2**30:.1f} GiB of memory"
            )
        return []

    def _obituary(self, code: int) -> _Stopped:
        step = BOARD.unpack_from(self.board)[0]
        if -code in (signal.SIGKILL, signal.SIGTERM):
            return _Stopped(
                step, "failed", "its process was killed, most likely for lack of memory", TRIES_AFTER_A_KILL
            )
        how = f"crashed ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
        return _Stopped(step, "failed", f"its process {how}")

    def _end_child(self) -> None:
        if self.child:
            self.child.close()
        self.child, self.holds = None, ()

    def close(self) -> None:
        self._end_child()
        if self.scratch:
            shutil.rmtree(self.scratch, ignore_errors=True)
