"""The workers that may take tasks. Each is checked when it joins."""

from collections.abc import Iterable, Iterator
from typing import Self

from skewbench.cluster.site import Site
from skewbench.cluster.versions import differences, version_probe
from skewbench.storage.errors import InputError

ANSWER_SECONDS = 30
GUESSED_THREADS = 8  # to size the tasks for a cluster that has no worker yet


class Roster:
    def __init__(self, site: Site, packages: Iterable[str]) -> None:
        self.site, self.client = site, site.client
        self.probe = version_probe(packages)
        self.ours = self.probe()
        self.threads: dict[str, int] = {}
        self.refused: dict[str, str] = {}

    def expected_threads(self) -> int:
        return max(self.site.capacity, sum(self.threads.values())) or GUESSED_THREADS

    def checked(self) -> Self:
        """Refuse to start on a cluster with an unfit worker."""
        if (
            not self.site.is_local
            and self.client.run_on_scheduler(self.probe)["skewbench"] == "none"
        ):
            raise InputError(
                "The scheduler lacks skewbench. Install it in the scheduler's environment too."
            )
        if problems := list(self.refresh()):
            raise InputError("\n".join([*problems, "Install the same versions on every worker."]))
        return self

    def refresh(self) -> Iterator[str]:
        """Note who joined and who left, and tell of each newcomer that is unfit."""
        present = self.client.sync(self.client.scheduler.ncores, callback_timeout=ANSWER_SECONDS)
        present = {
            worker: threads
            for worker, threads in present.items()
            if worker not in self.site.retired
        }
        self.threads = {worker: present[worker] for worker in self.threads if worker in present}
        self.refused = {worker: why for worker, why in self.refused.items() if worker in present}
        new = [
            worker
            for worker in present
            if worker not in self.threads and worker not in self.refused
        ]
        if self.site.is_local:
            answers = dict.fromkeys(new, self.ours)
        elif new:
            answers = self.client.run(
                self.probe, workers=new, on_error="ignore", callback_timeout=ANSWER_SECONDS
            )
        else:
            answers = {}
        for worker, theirs in answers.items():
            if problems := differences(self.ours, theirs):
                self.refused[worker] = f"Worker {worker} has {', '.join(problems)}."
                yield self.refused[worker]
            else:
                self.threads[worker] = present[worker]

    def why_empty(self) -> str:
        if self.refused:
            return f"none has the right versions. {next(iter(self.refused.values()))[:-1]}"
        return self.site.why_no_worker
