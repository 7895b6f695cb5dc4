"""`skewbench.run`: choose where tasks run, then coordinate them."""

import os
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Any

from skewbench.cluster.isolation.nursery import Nursery
from skewbench.storage.errors import InputError

if TYPE_CHECKING:
    from skewbench.api.results import Results
    from skewbench.cluster.site import Site
    from skewbench.experiment.settings import Experiment


def as_experiment(
    experiment: "Experiment | str | os.PathLike[str] | None", keys: dict[str, Any]
) -> "Experiment":
    from skewbench.experiment.settings import Experiment

    if experiment is None:
        return Experiment(**keys)
    if isinstance(experiment, Experiment):
        return experiment.replace(**keys) if keys else experiment
    if not isinstance(experiment, str | os.PathLike):
        raise InputError("The first argument is an Experiment, a file or a study. Pass data as `datasets=`.")
    return Experiment.load(experiment, **keys)


def split_keys(keys: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The keywords that say how to run, and those that are the experiment's."""
    own: dict[str, Any] = {
        key: keys[key]
        for key in ("workers", "scheduler", "client", "cluster", "replace", "quiet")
        if key in keys
    }
    return own, {key: value for key, value in keys.items() if key not in own}


def default_store(experiment: "Experiment") -> str:
    return os.path.join("stores", experiment.name)


def run(
    experiment: "Experiment | str | os.PathLike[str] | None" = None,
    store: "str | os.PathLike[str] | None" = None,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    client: Any = None,
    cluster: str | None = None,
    replace: bool = False,
    quiet: bool = False,
    **keys: Any,
) -> "Results":
    """Compute the cells that `store` lacks, and return its results.

    `experiment` is an `Experiment`, a TOML file or a built-in study, and further keywords override
    its keys. Tasks run on `workers` local processes, on the cluster of a `scheduler` (an address or a
    scheduler file) or a Dask `client`, or on a `cluster` of batch jobs.
    """
    remote = client or (os.fspath(scheduler) if isinstance(scheduler, os.PathLike) else scheduler)
    if sum(place is not None for place in (workers, scheduler, client, cluster)) > 1:
        raise InputError("Give only one of workers, scheduler, client and cluster.")
    if workers is not None and workers < 1:
        raise InputError(f"workers must be at least 1, not {workers}.")

    with ExitStack() as stack:
        if remote is None and cluster is None:
            # First of all, so that the workers' imports overlap the coordinator's.
            nursery = Nursery.start("skewbench.cluster.local", "skewbench.cluster.worker")
            stack.callback(nursery.close)

        from skewbench.api.results import Results
        from skewbench.coordinator.coordinate import coordinate
        from skewbench.coordinator.progress import Progress
        from skewbench.matrix.matrix import Matrix
        from skewbench.storage.results.store import Store

        resolved = as_experiment(experiment, keys)
        queue = resolved.cluster
        if cluster:
            queue = resolved.replace(cluster=queue.model_dump() | {"kind": cluster}).cluster

        def open_site() -> "AbstractContextManager[Site]":
            if remote is not None:
                from skewbench.cluster.site import existing_cluster

                return existing_cluster(remote)
            if queue.kind and workers is None:
                from skewbench.cluster.jobqueue import queue_cluster

                return queue_cluster(queue.kind, queue.min_jobs, queue.max_jobs, queue.model_extra or {})
            from skewbench.cluster.local import local_cluster

            return local_cluster(nursery, workers)

        store = store or default_store(resolved)
        matrix = Matrix(resolved)
        progress = Progress(quiet=quiet)
        coordinate(matrix, Store(store), open_site, progress, replace=replace)
    results = Results(store, matrix)
    progress.conclude(results.outcome)
    return results
