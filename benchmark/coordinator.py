"""One run: experiment -> cells -> minus those stored -> tasks -> workers -> store."""

import json
import os
import platform
import socket
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from skewbench.cluster.versions import differences, version_probe
from skewbench.experiment import Experiment
from skewbench.matrix import Matrix
from skewbench.meanings import adopt
from skewbench.progress import Progress
from skewbench.scheduling import TrainingSet, into_tasks, missing
from skewbench.storage.errors import RunError, counted
from skewbench.storage.results.store import Store, partition_of
from skewbench.storage.results.writer import Writer
from skewbench.tasks.kernels import uncompiled

if TYPE_CHECKING:
    from skewbench.cluster.site import Site

OpenSite = Callable[[], AbstractContextManager["Site"]]
GRACE_SECONDS = 0.7  # for merging after Ctrl-C; what is left is merged by the next run


def coordinate(
    experiment: Experiment,
    location: str | os.PathLike[str],
    open_site: OpenSite,
    progress: Progress,
    *,
    replace: bool,
) -> Matrix:
    matrix, store = Matrix(experiment), Store(location)
    meanings = matrix.meanings
    known = store.manifest()["meanings"] if store.exists() else {}
    # What the store knows was checked when it came in, and skipping that spares a finished study a second.
    if any(
        known.get(axis, {}).get(name) != meaning
        for axis in meanings
        for name, meaning in meanings[axis].items()
    ):
        matrix.checked()
    progress.describe(matrix)
    try:
        with Writer(store) as writer:
            for name in writer.recover():
                progress.say(
                    f"{store.location}/{name} is damaged. It is set aside, and its cells are recomputed."
                )
            adopt(writer, meanings, matrix.extent(), replace=replace)
            writer.record_datasets([dataset.description() for dataset in matrix.datasets.values()])
            pending = missing(matrix, store)
            cells = sum(len(pairs) for sets in pending.values() for *_, pairs in sets)
            progress.say(
                f"{counted(matrix.n_cells, 'cell')}: {matrix.n_cells - cells:,} in {store.location}, {cells:,} to compute."
            )
            if pending:
                _compute(matrix, pending, writer, open_site, progress)
    except OSError as error:
        raise RunError(f"{store.location}: cannot write the store: {error}") from error
    return matrix


def _compute(
    matrix: Matrix,
    pending: dict[str, list[TrainingSet]],
    writer: Writer,
    open_site: OpenSite,
    progress: Progress,
) -> None:
    record = _provenance(matrix)
    for earlier in writer.store.small_table("runs").to_pylist()[-1:]:
        if changed := differences(json.loads(earlier["versions"]), json.loads(record["versions"])):
            progress.say(
                f"Unlike the store's last run, this one has {', '.join(changed)}. Each row names its run."
            )
    if uncompiled(matrix.plan.kernels()):
        progress.say("Compiling the engine. This takes some seconds, once per machine.")
    try:
        with open_site() as site:
            _submit(matrix, pending, writer, site, progress, record)
    except (KeyboardInterrupt, RunError):
        with suppress(OSError, RunError):
            writer.merge(deadline=time.monotonic() + GRACE_SECONDS)
        raise
    writer.merge()
    writer.sweep()
    writer.record_run(record | {"finished": datetime.now(UTC).isoformat(timespec="seconds")})


def _submit(
    matrix: Matrix,
    pending: dict[str, list[TrainingSet]],
    writer: Writer,
    site: "Site",
    progress: Progress,
    record: dict[str, Any],
) -> None:
    from skewbench.cluster.dispatch import Dispatcher
    from skewbench.cluster.roster import Roster
    from skewbench.cluster.shipping import Shipment

    roster = Roster(site)
    roster.check_all()
    writer.record_run(record)
    tasks = into_tasks(matrix, pending, max(site.capacity, sum(roster.threads.values())) or 4)
    sources = list(matrix.describer.files.values())
    shipment = Shipment.of(matrix.plan, sources, writer.run, writer.files.url, matrix.experiment.timeout)
    left = Counter(task.datasets[0] for task in tasks)
    with (
        progress.bar(tasks),
        closing(Dispatcher(roster, shipment, matrix.datasets, tasks).events()) as events,
    ):
        for event in events:
            if isinstance(event, str):
                progress.say(event)
                continue
            assert event.task
            for part in event.relayed:
                part.write(writer.files, writer.run)
            record["hosts"] = sorted({*record["hosts"], event.host} - {""})
            progress.advance(event.task)
            left[dataset := event.task.datasets[0]] -= 1
            if not left[dataset]:
                writer.merge(partition_of(dataset, event.task.protocol))


def _provenance(matrix: Matrix) -> dict[str, Any]:
    return {
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "finished": "",
        "experiment": json.dumps(
            {"name": matrix.experiment.name, "matrix": matrix.extent(), **matrix.meanings}
        ),
        "data_hashes": json.dumps({name: dataset.fingerprint for name, dataset in matrix.datasets.items()}),
        "versions": json.dumps(version_probe()()),
        "engine": matrix.experiment.engine,
        "seed": matrix.experiment.seed,
        "protocol": matrix.experiment.protocol,
        "platform": platform.platform(),
        "hosts": [socket.gethostname()],
    }
