"""The function that a Dask worker runs for each task."""

import pickle
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from distributed import get_worker
from distributed.system import MEMORY_LIMIT

from skewbench.cluster.isolation.child import Launcher
from skewbench.cluster.isolation.launching import start_launcher
from skewbench.cluster.isolation.sandbox import Sandbox
from skewbench.cluster.pool import Receipt
from skewbench.cluster.shipping import Shipment
from skewbench.storage.privacy import host_label
from skewbench.storage.results.files import Files
from skewbench.storage.results.naming import claim_name
from skewbench.tasks.pipeline.outcomes import Outcome, as_part
from skewbench.tasks.pipeline.plan import Task

SAVE_SECONDS = 2.0
IDLE_SECONDS = 30.0


class Crew:
    """One run's processes on one worker. They leave by themselves if the coordinator vanishes."""

    at_work: dict[str, "Crew"] = {}
    lock = threading.RLock()

    def __init__(self, shipment: Shipment) -> None:
        self.shipment = shipment
        self.launcher = Launcher.inherited or start_launcher()
        self.idle: list[Sandbox] = []
        self.busy = 0
        self.timer: threading.Timer | None = None

    @classmethod
    @contextmanager
    def sandbox(cls, shipment: Shipment, memory_limit: int, scratch: str) -> Iterator[Sandbox]:
        with cls.lock:
            if shipment.run not in cls.at_work or not cls.at_work[shipment.run].launcher.alive():
                dismiss(shipment.run)
                cls.at_work[shipment.run] = Crew(shipment)
            crew = cls.at_work[shipment.run]
            crew.busy += 1
            if crew.timer:
                crew.timer.cancel()
            if crew.idle:
                sandbox = crew.idle.pop()
            else:
                sandbox = Sandbox(crew.launcher, shipment, memory_limit, scratch)
        try:
            yield sandbox
            crew.idle.append(sandbox)
        except BaseException:
            sandbox.close()
            raise
        finally:
            with cls.lock:
                crew.busy -= 1
                if not crew.busy:
                    crew.timer = threading.Timer(IDLE_SECONDS, dismiss, [shipment.run])
                    crew.timer.daemon = True
                    crew.timer.start()


def dismiss(run: str) -> None:
    with Crew.lock:
        if crew := Crew.at_work.pop(run, None):
            if crew.timer:
                crew.timer.cancel()
            for sandbox in crew.idle:
                sandbox.close()
            crew.launcher.close()


def work(packed_shipment: bytes, task: Task, *payloads: bytes) -> Receipt:
    shipment: Shipment = pickle.loads(packed_shipment)
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    receipt = Receipt(host_label(shipment.host_secret))
    held: list[Outcome] = []
    saved = time.monotonic()
    memory_limit = int(worker.memory_manager.memory_limit or 0.9 * MEMORY_LIMIT)
    with Crew.sandbox(shipment, memory_limit, worker.local_directory) as sandbox:
        for outcomes in sandbox.compute(
            task, payloads, lambda: state.state in ("executing", "resumed")
        ):
            held += outcomes
            # A long task saves as it goes, so that stopping it loses little.
            if held and time.monotonic() - saved > SAVE_SECONDS:
                _save(shipment, held, receipt)
                held, saved = [], time.monotonic()
        receipt.printed = bool(sandbox.take_output())
    if held:
        _save(shipment, held, receipt)
    return receipt


def _save(shipment: Shipment, outcomes: list[Outcome], receipt: Receipt) -> None:
    part = as_part(outcomes, receipt.host, shipment.run)
    try:
        files = Files(shipment.store, patience=0)
        # The coordinator's claim proves that this is its store, and no folder of the same name.
        if not receipt.cannot_write and files.exists(claim_name(shipment.run)):
            part.write(files, shipment.run)
            return
    except Exception:  # the coordinator has a driver, a key, the right to write, and patience
        pass
    receipt.cannot_write = True
    receipt.parts.append(part)
