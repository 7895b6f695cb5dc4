"""Where a command's tasks run. Nothing is started until it is needed, and then only once."""

import os
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Any, Self

from skewbench.cluster.isolation.launching import start_launcher
from skewbench.storage.errors import InputError

if TYPE_CHECKING:
    from skewbench.cluster.pool import Pool
    from skewbench.cluster.site import Site
    from skewbench.experiment.specification import Specification


class Placement:
    def __init__(
        self, workers: int | None, scheduler: Any, client: Any, cluster: str | None
    ) -> None:
        if sum(choice is not None for choice in (workers, scheduler, client, cluster)) > 1:
            raise InputError("Give only one of workers, scheduler, client and cluster.")
        if workers is not None and workers < 0:
            raise InputError(f"workers must be 0 or more, not {workers}.")
        self.workers, self.cluster = workers, cluster
        if isinstance(scheduler, os.PathLike):
            scheduler = os.fspath(scheduler)
        self.remote = client or scheduler
        self.held = ExitStack()
        self.opened: Pool | None = None

    def __enter__(self) -> Self:
        if self.remote is None and self.cluster is None and self.workers != 0:
            # First of all, so that the workers' imports overlap the coordinator's.
            self.launcher = start_launcher("skewbench.cluster.local", "skewbench.cluster.worker")
            self.held.callback(self.launcher.close)
        return self

    def __exit__(self, *error: Any) -> None:
        self.held.__exit__(*error)

    def with_queue(self, experiment: "Specification") -> "Specification":
        if self.cluster is None:
            return experiment
        return experiment.replace(cluster=experiment.cluster.model_dump() | {"kind": self.cluster})

    def pool(self, experiment: "Specification") -> "Pool":
        if self.opened is None and self.workers == 0:
            from skewbench.cluster.in_process import InProcess

            self.opened = InProcess()
        elif self.opened is None:
            from skewbench.cluster.dispatch import DaskPool

            self.opened = DaskPool(self.held.enter_context(self._site(experiment)))
        return self.opened

    def _site(self, experiment: "Specification") -> "AbstractContextManager[Site]":
        if self.remote is not None:
            from skewbench.cluster.site import existing_cluster

            return existing_cluster(self.remote)
        if (queue := experiment.cluster).kind and self.workers is None:
            from skewbench.cluster.jobqueue import queue_cluster

            job_keys = queue.model_extra or {}
            return queue_cluster(queue.kind, queue.min_jobs, queue.max_jobs, job_keys)
        from skewbench.cluster.local import local_cluster

        return local_cluster(self.launcher, self.workers)
