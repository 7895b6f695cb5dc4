"""Clusters of batch jobs, through dask-jobqueue."""

import inspect
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from distributed import Adaptive, Client

from skewbench.cluster.site import Site
from skewbench.storage.errors import InputError, RunError, unknown

QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster", "lsf": "LSFCluster"}


class _ByDemand(Adaptive):
    """Scales with the tasks left. The scheduler is shown only a few at a time, so it cannot tell."""

    site: Site | None = None
    threads = 1
    failure: Exception | None = None

    async def target(self) -> int:
        return -(-self.site.demand // self.threads) if self.site else 0

    async def scale_up(self, n: Any) -> None:
        try:
            await super().scale_up(n)
            await self.cluster
        except Exception as error:
            self.failure = error


class _QueueSite(Site):
    adaptive: _ByDemand

    def upkeep(self) -> None:
        if self.adaptive.failure:
            raise RunError(f"A job could not be submitted: {self.adaptive.failure}")


@contextmanager
def queue_cluster(kind: str, min_jobs: int, max_jobs: int, options: dict[str, Any]) -> Iterator[Site]:
    with _cluster(kind, options) as cluster, Client(cluster, set_as_default=False) as client:
        job = cluster.job_cls(cluster.scheduler_address, **cluster._job_kwargs)
        reason = f"its {kind.upper()} jobs are queued or starting. If this lasts, read the jobs' logs"
        site = _QueueSite(client, reason, max_jobs * job.worker_cores)
        site.adaptive = cluster.adapt(Adaptive=_ByDemand, minimum_jobs=min_jobs, maximum_jobs=max_jobs)
        site.adaptive.site, site.adaptive.threads = site, job.worker_process_threads
        yield site


def _cluster(kind: str, options: dict[str, Any]) -> Any:
    try:
        import dask_jobqueue
    except ImportError:
        raise InputError(f"A {kind} cluster needs dask-jobqueue: pip install dask-jobqueue") from None
    factory = getattr(dask_jobqueue, QUEUES[kind])
    classes = (*factory.__mro__, *factory.job_cls.__mro__)
    known = {name for one in classes for name in inspect.signature(one.__init__).parameters}
    if misspelt := options.keys() - known:
        raise InputError(f"[cluster]: {unknown('key', min(misspelt), known | {'min_jobs', 'max_jobs'})}")
    submit = factory.job_cls.submit_command.split()[0]
    if not shutil.which(submit):
        raise InputError(
            f"[cluster]: `{submit}` is not on the PATH. Run this where {kind.upper()} jobs are submitted."
        )
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"} | options.get(
        "scheduler_options", {}
    )
    try:
        return factory(**{"silence_logs": logging.CRITICAL} | options | {"scheduler_options": scheduler})
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"[cluster]: {error}") from error
