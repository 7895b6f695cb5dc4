"""Supervising a child process, so that a crash or a hang costs only the cells that caused it."""

import os
import shutil
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from skewbench.cluster.isolation.board import Board
from skewbench.cluster.isolation.child import Child, Launcher
from skewbench.cluster.isolation.messages import OUTPUT, Order, Setup
from skewbench.cluster.shipping import Shipment
from skewbench.tasks.pipeline.outcomes import Outcome
from skewbench.tasks.pipeline.plan import Task
from skewbench.tasks.steps.failure import Failure

POLL_SECONDS = 0.1
TRIES_AFTER_A_KILL = 3  # a kill may come from outside, so it takes several to blame a step
KILLS = (9, 15)  # SIGKILL, which Windows has no name for, and SIGTERM
WINDOWS_CRASHES_FROM = 0xC0000000
LAST_WORDS_BYTES = 16_000


class Cancelled(Exception):
    pass


class _Stopped(Exception):
    def __init__(self, step: int, failure: Failure, tries: int = 1) -> None:
        self.step, self.failure, self.tries = step, failure, tries


class Sandbox:
    def __init__(
        self, launcher: Launcher, shipment: Shipment, memory_limit: int, scratch: str
    ) -> None:
        self.launcher, self.shipment, self.memory_limit = launcher, shipment, memory_limit
        self.child: Child | None = None
        self.holds: tuple[str, ...] = ()
        self.folder = Path(tempfile.mkdtemp(prefix="sandbox-", dir=scratch))
        (self.folder / OUTPUT).touch()
        self.board = Board(self.folder)
        self.posting, self.posted_at = self.board.read(), time.monotonic()

    def compute(
        self, task: Task, payloads: Sequence[bytes], wanted: Callable[[], bool]
    ) -> Iterator[list[Outcome]]:
        """The task's outcomes as they come, and an empty list now and then while none does."""
        remaining = task.cells()
        condemned: dict[int, Failure] = {}
        stops: Counter[int] = Counter()
        while remaining:
            try:
                if self.child is None:
                    self._start(wanted)
                lacking = () if self.holds == task.datasets else payloads
                self._send(Order(remaining, condemned, lacking))
                self.holds = task.datasets
                while remaining:
                    outcomes = self._receive(wanted)
                    remaining = remaining[len(outcomes) :]
                    yield outcomes
            except _Stopped as stop:
                self._end_child()
                stops[stop.step] += 1
                if stop.step and stops[stop.step] >= stop.tries:
                    condemned[stop.step] = stop.failure
                elif stops[stop.step] >= TRIES_AFTER_A_KILL:
                    yield [Outcome.failed(cell, stop.failure) for cell in remaining]
                    return

    def take_output(self) -> str:
        """The end of what was printed since the last call."""
        with (self.folder / OUTPUT).open("r+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - LAST_WORDS_BYTES, 0))
            if text := file.read():
                file.truncate(0)
        return text.decode(errors="replace").strip()

    def _start(self, wanted: Callable[[], bool]) -> None:
        self.board.post(0)
        # A new child may post just what the last one did, and is timed anew.
        self.posting = self.board.read()
        self.child = self.launcher.spawn(f"{__package__}.sandboxed:serve", self.shipment.kernels)
        while not self.child.started(POLL_SECONDS):
            if not wanted():
                raise Cancelled
        self._send(Setup(self.shipment, self.folder))
        while (problem := self._receive(wanted)) == []:
            pass
        if problem:
            raise _Stopped(0, Failure("failed", problem))

    def _send(self, message: object) -> None:
        assert self.child
        with suppress(OSError):  # if the child has died, the next receive says how
            self.child.channel.send(message)

    def _receive(self, wanted: Callable[[], bool]) -> Any:
        assert self.child
        if not wanted():
            raise Cancelled
        try:
            if self.child.channel.poll(POLL_SECONDS):
                return self.child.channel.recv()
            if self.child.process is None or self.child.ended():
                raise EOFError
            memory = self.child.process.memory_info().rss
        except (EOFError, OSError, psutil.NoSuchProcess):
            raise self._obituary(self.child.exit_code()) from None
        self._check_limits(memory)
        return []

    def _check_limits(self, memory: int) -> None:
        # Timed here, since two processes need not share a clock.
        if (posting := self.board.read()) != self.posting:
            self.posting, self.posted_at = posting, time.monotonic()
        timeout = self.shipment.timeout
        if posting.step and timeout and time.monotonic() - self.posted_at > timeout:
            raise _Stopped(posting.step, Failure("timeout", f"stopped after {timeout:g} s"))
        if memory > self.memory_limit:
            cause = f"stopped for using more than {self.memory_limit / 2**30:.1f} GiB of memory"
            raise _Stopped(posting.step, Failure("failed", cause))

    def _obituary(self, code: int) -> _Stopped:
        step = self.board.read().step
        if -code in KILLS:
            killed = Failure("failed", "its process was killed, most likely for lack of memory")
            return _Stopped(step, killed, TRIES_AFTER_A_KILL)
        if code < 0 or code >= WINDOWS_CRASHES_FROM:
            how = f"crashed ({signal.strsignal(-code) if code < 0 else hex(code)})"
        else:
            how = f"exited with status {code}"
        # faulthandler ends with a list of all extension modules.
        last_words = self.take_output().partition("\n\nExtension modules:")[0]
        return _Stopped(step, Failure("failed", f"its process {how}", last_words))

    def _end_child(self) -> None:
        if self.child:
            self.child.close()
        self.child, self.holds = None, ()

    def close(self) -> None:
        self._end_child()
        self.board.close()
        shutil.rmtree(self.folder, ignore_errors=True)
