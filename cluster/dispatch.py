"""Handing tasks to workers, and again to others when a worker is lost.

Tasks go to named workers, a few at a time. Left to itself, Dask would pile a data set's tasks on
the worker that holds it, and could give one to a worker whose versions have not been checked.
"""

import itertools
import pickle
import queue
import time
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from distributed import Future

from skewbench.cluster.pool import Done, Event, News, Receipt
from skewbench.cluster.roster import Roster
from skewbench.cluster.shipping import Shipment
from skewbench.cluster.site import Site, Workload
from skewbench.cluster.worker import dismiss, work
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import RunError
from skewbench.storage.privacy import host_label
from skewbench.tasks.pipeline.outcomes import Outcome, as_part
from skewbench.tasks.pipeline.plan import Task
from skewbench.tasks.steps.failure import Failure

ROLL_CALL_SECONDS = 0.5
PATIENCE_SECONDS = 2.0  # before saying that the run is waiting
MOST_ATTEMPTS = 8
TASKS_IN_SIGHT = 4  # per thread; the rest are made only when their turn nears


class DaskPool:
    def __init__(self, site: Site) -> None:
        self.site = site

    def check(self, packages: Iterable[str]) -> None:
        self.roster = Roster(self.site, packages).checked()

    def expected_threads(self) -> int:
        return self.roster.expected_threads()

    def threads_each(self, n_tasks: int) -> int:
        # Elsewhere the idle cores are on other machines, or are not ours.
        return max(1, self.site.capacity // n_tasks) if self.site.is_local else 1

    def events(
        self, shipment: Shipment, datasets: Mapping[str, Dataset], tasks: Iterator[Task]
    ) -> Generator[Event, None, None]:
        return _Dispatcher(self.roster, shipment, datasets, tasks).events()


class _Assignment(NamedTuple):
    task: Task
    worker: str


class _Dispatcher:
    def __init__(
        self,
        roster: Roster,
        shipment: Shipment,
        datasets: Mapping[str, Dataset],
        tasks: Iterator[Task],
    ) -> None:
        self.roster, self.site, self.client = roster, roster.site, roster.client
        self.shipment, self.datasets, self.later = shipment, datasets, tasks
        self.pending: deque[Task] = deque()
        self.running: dict[Future, _Assignment] = {}
        self.finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
        self.shipped: dict[str, Future] = {}
        self.uses: Counter[str] = Counter()  # of each data set, by the pending and running tasks
        self.attempts: Counter[Task] = Counter()
        self.serial, self.n_done = itertools.count(), 0
        self.last_roll_call, self.last_staffed, self.told = 0.0, time.monotonic(), ""

    def events(self) -> Generator[Event, None, None]:
        """A receipt for each task, and any news for the user."""
        try:
            self._look_ahead()
            while self.pending or self.running:
                try:
                    yield from self._roll_call()
                    self._submit()
                    self._look_ahead()
                except RunError:
                    raise
                except Exception as error:  # a lost connection surfaces under many types
                    raise RunError(
                        f"Lost the Dask scheduler ({type(error).__name__}: {error})."
                    ) from error
                with suppress(queue.Empty):
                    patience = 0.05 if self._short_staffed() else 0.25
                    yield from self._collect(self.finished.get(timeout=patience))
        finally:
            self._clean_up()

    def _look_ahead(self) -> None:
        lacking = TASKS_IN_SIGHT * self.roster.expected_threads() - len(self.pending)
        for task in itertools.islice(self.later, max(lacking, 0)):
            self.pending.append(task)
            self.uses.update(task.datasets)

    def _workload(self) -> Workload:
        busy = frozenset(assignment.worker for assignment in self.running.values())
        return Workload(len(self.pending), len(self.running), self.n_done, busy)

    def _short_staffed(self) -> bool:
        if not self.site.is_local:
            return False
        return len(self.roster.threads) < min(self.site.capacity, self._workload().left)

    def _roll_call(self) -> Iterator[Event]:
        now = time.monotonic()
        if now - self.last_roll_call < ROLL_CALL_SECONDS and not self._short_staffed():
            return
        self.last_roll_call = now
        self.site.upkeep(self._workload())
        yield from (News(f"{problem} It gets no tasks.") for problem in self.roster.refresh())
        for future, (task, worker) in list(self.running.items()):
            if worker not in self.roster.threads:
                del self.running[future]
                future.cancel()
                yield from self._retry(task, "its worker was lost")
        if self.roster.threads:
            self.last_staffed, self.told = now, ""
        elif not self.site.is_local and now - self.last_staffed > PATIENCE_SECONDS:
            why = self.roster.why_empty()
            if why != self.told:
                self.told = why
                yield News(f"Waiting for a worker: {why}.")

    def _submit(self) -> None:
        load = Counter(worker for _, worker in self.running.values())
        threads = self.roster.threads
        for depth in (1, 2):
            for worker in threads:
                # A task in reserve hides the round trip, but near the end it leaves others idle.
                reserve = 2 * sum(threads.values()) if depth == 2 else 0
                while load[worker] < depth * threads[worker] and len(self.pending) > reserve:
                    self._submit_to(worker, self.pending.popleft())
                    load[worker] += 1

    def _submit_to(self, worker: str, task: Task) -> None:
        payloads = [self._ship(name, self.datasets[name]) for name in task.datasets]
        serial = next(self.serial)
        future = self.client.submit(
            work,
            self._ship("", self.shipment),
            task,
            *payloads,
            key=f"skewbench-{self.shipment.run}-{serial}",
            workers=[worker],
            priority=-serial,
        )
        self.running[future] = _Assignment(task, worker)
        future.add_done_callback(self.finished.put)

    def _ship(self, name: str, value: object) -> Future:
        """Send a value once. As a task, unlike scattered data, it outlives its worker."""
        if name not in self.shipped or self.shipped[name].status in ("error", "cancelled"):
            with warnings.catch_warnings(action="ignore"):  # Dask frowns on large arguments
                self.shipped[name] = self.client.submit(
                    bytes,
                    pickle.dumps(value, protocol=5),
                    key=f"skewbench-data-{self.shipment.run}-{next(self.serial)}",
                )
        return self.shipped[name]

    def _collect(self, future: Future) -> Iterator[Done]:
        if future not in self.running or not future.done():
            return
        task, _ = self.running.pop(future)
        try:
            receipt = future.result(timeout=5)
        except Exception as error:
            self.last_roll_call = 0
            yield from self._retry(task, f"{type(error).__name__}: {error}")
            return
        finally:
            future.release()
        yield self._done(task, receipt)

    def _retry(self, task: Task, cause: str) -> Iterator[Done]:
        self.attempts[task] += 1
        if self.attempts[task] < MOST_ATTEMPTS:
            self.pending.appendleft(task)
            return
        failure = Failure(
            "failed", f"the task failed {MOST_ATTEMPTS} times; the last time, {cause}"
        )
        host = host_label(self.shipment.host_secret)
        outcomes = [Outcome.failed(cell, failure) for cell in task.cells()]
        part = as_part(outcomes, host, self.shipment.run)
        yield self._done(task, Receipt(host, [part]))

    def _done(self, task: Task, receipt: Receipt) -> Done:
        for name in task.datasets:
            self.uses[name] -= 1
            if not self.uses[name]:
                self.shipped.pop(name).release()
        self.n_done += 1
        return Done(task, receipt)

    def _clean_up(self) -> None:
        """Leave nothing on a cluster that goes on running."""
        if not self.site.is_local and self.client.status == "running":
            with suppress(Exception):
                self.client.cancel([*self.running, *self.shipped.values()])
                self.client.run(dismiss, self.shipment.run, on_error="ignore", callback_timeout=1.5)
