"""One run: experiment -> cells -> minus those stored -> tasks -> workers -> store."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from functools import cache
from typing import TYPE_CHECKING

from skewbench.coordinator.adoption import adopt, is_known
from skewbench.coordinator.progress import Progress
from skewbench.coordinator.provenance import Provenance
from skewbench.coordinator.scheduling import into_tasks, missing
from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import RunError, counted
from skewbench.storage.results.store import Store, partition_of
from skewbench.storage.results.writer import Writer
from skewbench.tasks.kernels import uncompiled
from skewbench.tasks.plan import Task

if TYPE_CHECKING:
    from skewbench.cluster.roster import Roster
    from skewbench.cluster.site import Site

OpenSite = Callable[[], AbstractContextManager["Site"]]
GRACE_SECONDS = 0.7  # for merging after Ctrl-C; what is left is merged by the next run


def coordinate(
    matrix: Matrix, store: Store, open_site: OpenSite, progress: Progress, *, replace: bool
) -> None:
    with ExitStack() as held:

        @cache
        def checked_workers() -> "Roster":
            from skewbench.cluster.roster import Roster

            matrix.checked()
            return Roster(held.enter_context(open_site())).checked()

        # Anything new is checked before the store is touched. A finished study needs no check and no cluster.
        if not is_known(matrix.meanings, store):
            checked_workers()
        progress.describe(matrix)
        try:
            writer = held.enter_context(Writer(store))
            for name in writer.recover():
                progress.say(
                    f"{store.location}/{name} is damaged. It is set aside, and its cells are recomputed."
                )
            adopt(writer, matrix.meanings, matrix.extent(), replace=replace)
            writer.record_datasets([dataset.description() for dataset in matrix.datasets.values()])
            pending = missing(matrix, store)
            cells = sum(len(pairs) for sets in pending.values() for *_, pairs in sets)
            stored = f"{matrix.n_cells - cells:,} in {store.location}"
            progress.say(f"{counted(matrix.n_cells, 'cell')}: {stored}, {cells:,} to compute.")
            if pending:
                roster = checked_workers()
                _compute(
                    matrix, into_tasks(matrix, pending, roster.expected_threads()), writer, roster, progress
                )
        except OSError as error:
            raise RunError(f"{store.location}: cannot write the store: {error}") from error


def _compute(matrix: Matrix, tasks: list[Task], writer: Writer, roster: "Roster", progress: Progress) -> None:
    from skewbench.cluster.dispatch import Dispatcher
    from skewbench.cluster.shipping import Shipment

    provenance = Provenance(matrix, writer)
    if changed := provenance.changed_versions:
        progress.say(
            f"Unlike the store's last run, this one has {', '.join(changed)}. Each row names its run."
        )
    if uncompiled(matrix.plan.kernels()):
        progress.say("Compiling the engine. This takes some seconds, once per machine.")
    sources = list(matrix.describer.files.values())
    shipment = Shipment.of(matrix.plan, sources, writer.run, writer.files.url, matrix.experiment.timeout)
    left = Counter(task.datasets[0] for task in tasks)
    relaying: set[str] = set()
    try:
        with (
            progress.bar(tasks),
            closing(Dispatcher(roster, shipment, matrix.datasets, tasks).events()) as events,
        ):
            for event in events:
                if isinstance(event, str):
                    progress.say(event)
                    continue
                task, receipt = event
                if receipt.relayed and receipt.host not in relaying:
                    relaying.add(receipt.host)
                    progress.say(
                        f"Results from {receipt.host} go through this process: it cannot write the store."
                    )
                for part in receipt.relayed:
                    part.write(writer.files, writer.run)
                provenance.hosts.add(receipt.host)
                progress.advance(task)
                left[task.datasets[0]] -= 1
                if not left[task.datasets[0]]:
                    writer.merge(partition_of(task.datasets[0], task.protocol))
    except (KeyboardInterrupt, RunError):
        with suppress(OSError, RunError):
            writer.merge(deadline=time.monotonic() + GRACE_SECONDS)
        raise
    writer.merge()
    writer.sweep()
    provenance.finish()
