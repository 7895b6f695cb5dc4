"""Computing in the calling process, where a debugger or a profiler sees the methods."""

import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

from threadpoolctl import threadpool_limits

from skewbench.cluster.pool import Done, Event, News, Receipt
from skewbench.cluster.shipping import Shipment
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.privacy import host_label
from skewbench.tasks.compiled.kernels import warm
from skewbench.tasks.methods.seeds import seeded_generators
from skewbench.tasks.pipeline.outcomes import as_part
from skewbench.tasks.pipeline.plan import Task


class InProcess:
    def check(self, packages: Iterable[str]) -> None:
        return

    def expected_threads(self) -> int:
        return 1

    def threads_each(self, n_tasks: int) -> int:
        return 1

    def events(
        self, shipment: Shipment, datasets: Mapping[str, Dataset], tasks: Iterator[Task]
    ) -> Generator[Event, None, None]:
        from skewbench.tasks.pipeline.computer import Computer

        if shipment.timeout:
            yield News("With no worker process, the timeout does not apply.")
        host = host_label(shipment.host_secret)
        with (
            tempfile.TemporaryDirectory(prefix="skewbench-") as scratch,
            shipment.unpacked(Path(scratch)) as plan,
            threadpool_limits(1),  # as in a worker, so that sums run in the same order
            seeded_generators(0),  # each step seeds them anew, and the caller gets its own back
        ):
            warm(shipment.kernels)
            for names, on_same_data in groupby(tasks, lambda task: task.datasets):
                computer = Computer(plan, [datasets[name] for name in names])
                for task in on_same_data:
                    part = as_part(list(computer.outcomes(task.cells())), host, shipment.run)
                    yield Done(task, Receipt(host, [part]))
