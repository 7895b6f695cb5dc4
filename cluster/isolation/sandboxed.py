"""Inside a sandbox: compute cells, and post each step where the supervisor can see it."""

import mmap
import pickle
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from skewbench.cluster.isolation.sandbox import BOARD
from skewbench.tasks.compute import Computer, Verdict

FLUSH_SECONDS = 0.25


def serve(connection: Connection, board_descriptor: int) -> None:
    with suppress(OSError):  # if memory runs out, Linux then kills this process before the worker
        Path("/proc/self/oom_score_adj").write_text("1000")
    board = mmap.mmap(board_descriptor, BOARD.size)
    verdicts: dict[int, Verdict] = {}

    def announce(path: object) -> Verdict | None:
        # Shared memory, because a message for each step would cost as much as a small fit.
        if (step := hash(path)) not in verdicts:
            BOARD.pack_into(board, 0, step, time.monotonic())
        return verdicts.get(step)

    shipment, scratch = connection.recv()
    try:
        plan = shipment.unpack(Path(scratch))
    except Exception as error:
        connection.send(f"the worker cannot load the methods: {type(error).__name__}: {error}")
        return
    connection.send(None)
    while True:
        cells, verdicts, payloads = connection.recv()
        if payloads:
            computer = Computer(plan, [pickle.loads(payload) for payload in payloads], announce)
        held, flushed = [], time.monotonic()
        for count, outcome in enumerate(computer.outcomes(cells), 1):
            BOARD.pack_into(board, 0, 0, 0)
            held.append(outcome)
            if count == len(cells) or time.monotonic() - flushed > FLUSH_SECONDS:
                connection.send(held)
                held, flushed = [], time.monotonic()
