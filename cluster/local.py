"""A Dask cluster on this machine: one single-threaded process per core, on loopback only."""

import asyncio
import logging
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

import dask
from dask.system import cpu_count
from distributed import Client, LocalCluster, Worker

from skewbench.cluster.isolation.nursery import Child, Nursery, NurseryLost
from skewbench.cluster.site import Site
from skewbench.storage.errors import RunError

LOOPBACK = "127.0.0.1"
MOST_RESTARTS = 10  # in a row, with no task done between them
# Dask's profiler and monitors would take a share of the cores from the tasks.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.scheduler.work-stealing": False,
    "distributed.comm.require-encryption": False,
}


class LocalSite(Site):
    def __init__(self, client: Client, nursery: Nursery, workers: int, scratch: str) -> None:
        super().__init__(client, None, workers)
        self.nursery, self.scratch = nursery, scratch
        self.children: list[Child] = []
        self.restarts: dict[int, int] = {}

    def upkeep(self) -> None:
        """Start the workers, and start again any that were killed."""
        for child in [child for child in self.children if child.ended()]:
            child.close()
            self.children.remove(child)
            self.restarts[self.demand] = self.restarts.get(self.demand, 0) + 1
            if self.restarts[self.demand] > MOST_RESTARTS * self.capacity:
                raise RunError("The worker processes keep ending before they finish a task.")
        if not self.nursery.alive():
            self.nursery.close()
            self.nursery = Nursery.start(__name__)
        with suppress(NurseryLost, OSError):
            while len(self.children) < min(self.capacity, self.demand):
                self.children.append(self.nursery.spawn(f"{__name__}:serve"))
                self.children[-1].connection.send((self.client.scheduler.address, self.scratch))


@contextmanager
def local_cluster(nursery: Nursery, workers: int | None) -> Iterator[Site]:
    with (
        dask.config.set(QUIET),
        tempfile.TemporaryDirectory(prefix="skewbench-", ignore_cleanup_errors=True) as scratch,
        LocalCluster(
            n_workers=0,
            host=LOOPBACK,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        site = LocalSite(client, nursery, workers or cpu_count(), scratch)
        try:
            yield site
        finally:
            site.nursery.close()
            for child in site.children:
                child.close()


def serve(connection: Connection) -> None:
    scheduler, scratch = connection.recv()
    logging.getLogger("distributed").setLevel(logging.CRITICAL)

    async def until_closed() -> None:
        place = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "local_directory": scratch}
        async with Worker(scheduler, nthreads=1, memory_limit=0, dashboard=False, **place) as worker:
            await worker.finished()

    with dask.config.set(QUIET):
        asyncio.run(until_closed())
