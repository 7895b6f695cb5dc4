"""Computing some cells of a matrix into a store."""

import time
from collections import Counter
from contextlib import closing, suppress
from itertools import chain, islice

from skewbench.cluster.pool import News, Pool
from skewbench.cluster.shipping import Shipment
from skewbench.coordinator.progress import MOST_CAUSES, Progress
from skewbench.coordinator.provenance import RunRow
from skewbench.coordinator.scheduling import Lacking, Schedule
from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import RunError, counted
from skewbench.storage.privacy import host_secret
from skewbench.storage.results.naming import partition_of
from skewbench.storage.results.writer import Writer
from skewbench.tasks.compiled.kernels import uncompiled

GRACE_SECONDS = 0.7  # for merging after Ctrl-C; what is left is merged by the next run
MOST_UNMERGED_CELLS = 500_000  # a merge holds the key of each


def compute(
    matrix: Matrix, lacking: Lacking, writer: Writer, pool: Pool, progress: Progress
) -> None:
    run_row = RunRow(matrix, writer)
    if changed := run_row.changed_versions:
        progress.say(
            f"Unlike the store's last run, this one has {', '.join(changed)}. "
            "Each row names its run."
        )
    if uncompiled(matrix.kernels()):
        progress.say("Compiling the engine. This takes some seconds, once per machine.")
    schedule = Schedule(matrix, lacking, pool.expected_threads())
    left = Counter({name: int(cells.sum()) for name, cells in lacking.items()})
    unmerged: Counter[str] = Counter()
    tasks = schedule.tasks()
    first_tasks = list(islice(tasks, pool.expected_threads()))
    shipment = _shipment(matrix, writer, pool.threads_each(len(first_tasks)))
    datasets = {name: dataset.for_workers() for name, dataset in matrix.datasets.items()}
    events = pool.events(shipment, datasets, chain(first_tasks, tasks))
    try:
        with progress.bar(schedule.cost, left.total()), closing(events):
            for event in events:
                if isinstance(event, News):
                    progress.say(event.message)
                    continue
                for part in event.receipt.parts:
                    writer.add(part)
                run_row.hosts.add(event.receipt.host)
                progress.advance(event)
                dataset, cells = event.task.dataset, event.task.n_cells
                left[dataset] -= cells
                unmerged[dataset] += cells
                if not left[dataset] or unmerged[dataset] > MOST_UNMERGED_CELLS:
                    writer.merge(partition_of(dataset, event.task.protocol))
                    unmerged[dataset] = 0
    except (KeyboardInterrupt, RunError):
        with suppress(OSError, RunError):
            writer.merge(deadline=time.monotonic() + GRACE_SECONDS)
        raise
    writer.merge()
    writer.sweep()
    run_row.finish()
    if writer.refused:
        raise RunError(
            f"{counted(writer.refused.total(), 'stored cell')} failed when computed again, and "
            f"stay as they were:\n{by_cause(writer.refused)}"
        )


def by_cause(errors: Counter[str]) -> str:
    return "\n".join(
        f"- {counted(cells, 'cell')}: {error}" for error, cells in errors.most_common(MOST_CAUSES)
    )


def count_of(lacking: Lacking) -> int:
    return sum(int(cells.sum()) for cells in lacking.values())


def _shipment(matrix: Matrix, writer: Writer, threads: int) -> Shipment:
    return Shipment(
        run=writer.run,
        store=writer.files.url,
        host_secret=host_secret(),
        timeout=matrix.experiment.timeout,
        kernels=matrix.kernels(),
        plan=matrix.packed_plan,
        sources=matrix.fingerprints.sources,
        threads=threads,
    )
