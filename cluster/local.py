"""A Dask cluster on this machine: one single-threaded process per core, on loopback only."""

import asyncio
import logging
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import dask
from dask.system import cpu_count
from distributed import Client, Security, SpecCluster

from skewbench.cluster.closed import ClosedScheduler, ClosedWorker
from skewbench.cluster.isolation.child import Channel, Child, Launcher, LauncherLost
from skewbench.cluster.isolation.launching import start_launcher
from skewbench.cluster.quiet import quiet_cluster
from skewbench.cluster.site import Site, Workload
from skewbench.storage.errors import RunError

LOOPBACK = {"host": "127.0.0.1", "protocol": "tls"}
MOST_RESTARTS = 10  # per worker, with no task done between them


class _Invitation(NamedTuple):
    """It goes through a private pipe, so that the keys are in no file and on no command line."""

    scheduler: str
    security: Security
    scratch: str


class LocalSite(Site):
    is_local = True

    def __init__(self, client: Client, launcher: Launcher, workers: int, scratch: str) -> None:
        super().__init__(client, "its processes are starting", workers)
        self.launcher = launcher
        self.invitation = _Invitation(client.scheduler.address, client.security, scratch)
        self.children: list[Child] = []
        self.restarts: Counter[int] = Counter()

    def upkeep(self, workload: Workload) -> None:
        """Start the workers, and start again any that were killed."""
        for child in [child for child in self.children if child.ended()]:
            child.close()
            self.children.remove(child)
            self.restarts[workload.done] += 1
            if self.restarts[workload.done] > MOST_RESTARTS * self.capacity:
                raise RunError("The worker processes keep ending before they finish a task.")
        if not self.launcher.alive():
            self.launcher.close()
            self.launcher = start_launcher(__name__)
        with suppress(LauncherLost, OSError):
            while len(self.children) < min(self.capacity, workload.left):
                self.children.append(self.launcher.spawn(f"{__name__}:serve"))
                self.children[-1].channel.send(self.invitation)


@contextmanager
def local_cluster(launcher: Launcher, workers: int | None) -> Iterator[Site]:
    security = Security.temporary()
    scheduler = {"cls": ClosedScheduler, "options": {**LOOPBACK, "port": 0, "security": security}}
    with (
        tempfile.TemporaryDirectory(prefix="skewbench-", ignore_cleanup_errors=True) as scratch,
        quiet_cluster(SpecCluster, scheduler=scheduler, security=security) as cluster,
        Client(cluster, security=security, set_as_default=False) as client,
    ):
        site = LocalSite(client, launcher, workers or cpu_count(), scratch)
        try:
            yield site
        finally:
            site.launcher.close()
            for child in site.children:
                child.close()


def serve(channel: Channel) -> None:
    invitation: _Invitation = channel.recv()
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    dask.config.set({"distributed.worker.profile.enabled": False})  # this process is ours alone

    async def until_closed() -> None:
        async with ClosedWorker(
            invitation.scheduler,
            security=invitation.security,
            local_directory=invitation.scratch,
            nthreads=1,
            memory_limit=0,
            **LOOPBACK,
        ) as worker:
            await worker.finished()

    asyncio.run(until_closed())
