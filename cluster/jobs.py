"""Submitting and cancelling batch jobs as the tasks require.

Dask's adaptive scaling counts worker processes, and so loses track of a job that has several: it
replaces none that ends, and cancels busy ones. Here the job is the unit.
"""

import math
import subprocess
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from distributed import Client

from skewbench.cluster.site import Site, Workload
from skewbench.storage.errors import RunError

RESTART_SECONDS = 5.0  # a job whose workers are gone for longer than a restart takes has ended
QUEUE_CHECK_SECONDS = 10.0
MOST_FALSE_STARTS = 3  # per job allowed, in a row
LIST_JOBS = {"slurm": ["squeue", "--me", "--all", "--noheader", "--format=%F"]}


@dataclass
class _Job:
    mark: str  # each of its workers has this in its name
    handle: Any
    workers: set[str] = field(default_factory=set)
    last_staffed: float | None = None


class QueueSite(Site):
    def __init__(
        self, client: Client, kind: str, new_job: Callable[[str], Any], min_jobs: int, max_jobs: int
    ) -> None:
        self.kind, self.new_job, self.min_jobs, self.max_jobs = kind, new_job, min_jobs, max_jobs
        self.cores: int = new_job("probe").worker_cores
        why = f"its {kind.upper()} jobs are queued or starting. If this lasts, read the jobs' logs"
        super().__init__(client, why, max_jobs * self.cores)
        self.jobs: list[_Job] = []
        self.false_starts, self.queue_checked = 0, time.monotonic()

    def upkeep(self, workload: Workload) -> None:
        self._find_workers()
        for job in self._expired() + self._never_started():
            self._cancel(job)
        wanted = max(min(math.ceil(workload.left / self.cores), self.max_jobs), self.min_jobs)
        if not workload.waiting:
            for job in self._idle(workload)[: max(len(self.jobs) - self.min_jobs, 0)]:
                self._cancel(job)
        elif len(self.jobs) < wanted:
            for _ in range(wanted - len(self.jobs)):
                self._submit()

    def close(self) -> None:
        for job in self.jobs.copy():
            self._cancel(job)

    def _find_workers(self) -> None:
        present = self.client.cluster.scheduler.workers.copy()
        for job in self.jobs:
            job.workers = {
                address for address, worker in present.items() if job.mark in str(worker.name)
            }
            if job.workers:
                job.last_staffed, self.false_starts = time.monotonic(), 0

    def _expired(self) -> list[_Job]:
        long_ago = time.monotonic() - RESTART_SECONDS
        return [
            job for job in self.jobs if job.last_staffed is not None and job.last_staffed < long_ago
        ]

    def _never_started(self) -> list[_Job]:
        """The jobs that left the queue with no worker ever seen."""
        awaited = [job for job in self.jobs if job.last_staffed is None]
        due = time.monotonic() - self.queue_checked > QUEUE_CHECK_SECONDS
        if not (awaited and due and self.kind in LIST_JOBS):
            return []
        self.queue_checked, gone = time.monotonic(), []
        with suppress(OSError, subprocess.SubprocessError):  # a busy controller is asked later
            command = LIST_JOBS[self.kind]
            listing = subprocess.run(command, capture_output=True, check=True, timeout=20)
            queued = listing.stdout.decode().split()
            gone = [job for job in awaited if job.handle.job_id not in queued]
        self.false_starts += len(gone)
        if self.false_starts >= MOST_FALSE_STARTS * self.max_jobs:
            raise RunError(
                f"{self.false_starts} jobs ended before a worker of theirs joined. Read their logs."
            )
        return gone

    def _idle(self, workload: Workload) -> list[_Job]:
        """Those that have not started come first."""
        if workload.busy - {worker for job in self.jobs for worker in job.workers}:
            return []  # a busy worker of unknown origin could be any job's
        idle = [job for job in self.jobs if not job.workers & workload.busy]
        return sorted(idle, key=lambda job: bool(job.workers))

    def _submit(self) -> None:
        mark = f"job{uuid.uuid4().hex[:8]}"
        self.jobs.append(job := _Job(mark, self.new_job(mark)))
        try:
            self.client.sync(job.handle.start)
        except (RuntimeError, ValueError, OSError) as error:
            raise RunError(f"A job could not be submitted: {error}") from error

    def _cancel(self, job: _Job) -> None:
        self.retired |= job.workers
        self.client.sync(job.handle.close)
        self.jobs.remove(job)
