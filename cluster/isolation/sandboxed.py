"""Inside a sandbox: compute cells, and post each step where the supervisor can see it."""

import faulthandler
import os
import pickle
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from skewbench.cluster.isolation.board import Board
from skewbench.cluster.isolation.child import Channel
from skewbench.cluster.isolation.messages import OUTPUT, Order, Setup
from skewbench.tasks.pipeline.computer import Computer
from skewbench.tasks.pipeline.plan import Plan
from skewbench.tasks.steps.cache import StepKey
from skewbench.tasks.steps.failure import Failure

FLUSH_SECONDS = 0.25


def serve(channel: Channel) -> None:
    with suppress(OSError):  # if memory runs out, Linux then kills this process before the worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    setup: Setup = channel.recv()
    _divert_output(setup.folder / OUTPUT)
    with ExitStack() as held:
        try:
            plan = held.enter_context(setup.shipment.unpacked(setup.folder / "code"))
        except Exception as error:
            channel.send(f"the worker cannot load the methods: {type(error).__name__}: {error}")
            return
        channel.send(None)
        _take_orders(channel, plan, Board(setup.folder), setup.shipment.threads)


def _divert_output(file: Path) -> None:
    descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    for stream in (1, 2):
        os.dup2(descriptor, stream)
    # The streams of a Windows console can write to nothing else, so the file gets a new one.
    lines = os.fdopen(2, "w", buffering=1, encoding="utf-8", errors="replace", closefd=False)
    for name in ("stdout", "stderr", "__stdout__", "__stderr__"):
        setattr(sys, name, lines)
    faulthandler.enable(all_threads=False)


def _take_orders(channel: Channel, plan: Plan, board: Board, threads: int) -> None:
    def announce(key: StepKey) -> Failure | None:
        if (step := key.number()) not in order.condemned:
            board.post(step)
        return order.condemned.get(step)

    while True:
        order: Order = channel.recv()
        if order.datasets:
            computer = Computer(
                plan, [pickle.loads(payload) for payload in order.datasets], announce, threads
            )
        held, flushed = [], time.monotonic()
        for count, outcome in enumerate(computer.outcomes(order.cells), 1):
            board.post(0)
            held.append(outcome)
            if count == len(order.cells) or time.monotonic() - flushed > FLUSH_SECONDS:
                channel.send(held)
                held, flushed = [], time.monotonic()
