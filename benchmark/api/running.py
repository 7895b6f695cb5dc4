"""`skewbench.run`. Its heavy imports come late, so that the workers can start on theirs first."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, Any

from skewbench.api.placement import Placement
from skewbench.storage.errors import InputError, RunError, SuccessorsFailed

if TYPE_CHECKING:
    from skewbench.api.experiment import Experiment
    from skewbench.api.results import Results
    from skewbench.coordinator.progress import Progress
    from skewbench.experiment.specification import Specification
    from skewbench.matrix.matrix import Matrix

Location = str | os.PathLike[str]
RECOMPUTING_GOES_ON = (
    "The next run goes on with the recomputing. With `recompute` again, it would start over."
)


@dataclass(frozen=True)
class RunOptions:
    """The keywords that say how to run. All others are the experiment's."""

    workers: int | None = None
    scheduler: Any = None
    client: Any = None
    cluster: str | None = None
    replace: bool = False
    recompute: str | Sequence[str] = ()
    quiet: bool = False
    verbose: bool = False

    @classmethod
    def split(cls, keys: dict[str, Any]) -> tuple["RunOptions", dict[str, Any]]:
        options = {field.name: keys[field.name] for field in fields(cls) if field.name in keys}
        others = {key: value for key, value in keys.items() if key not in options}
        return cls(**options), others


def as_experiment(experiment: "Experiment | Location | None", keys: dict[str, Any]) -> "Experiment":
    from skewbench.api.experiment import Experiment

    if experiment is None:
        return Experiment(**keys)
    if isinstance(experiment, Experiment):
        return experiment.replace(**keys) if keys else experiment
    if not isinstance(experiment, str | os.PathLike):
        raise InputError(
            "The first argument is an Experiment, a file or a study. Pass data as `datasets=`."
        )
    return Experiment.load(experiment, **keys)


def default_store(experiment: "Specification") -> str:
    return os.path.join("stores", experiment.name)


@dataclass(frozen=True)
class Runner:
    """Runs the experiments of one command, on the same workers."""

    options: RunOptions
    placement: Placement

    def run(self, experiments: Sequence["Specification"], store: Location) -> list["Results"]:
        return self.compute(list(map(self.matrix, experiments)), store)

    def matrix(self, experiment: "Specification") -> "Matrix":
        from skewbench.matrix.matrix import Matrix

        return Matrix(self.placement.with_queue(experiment))

    def compute(self, matrices: Sequence["Matrix"], store: Location) -> list["Results"]:
        """Together they may replace what any one of them would recompute."""
        return self.compute_in({os.fspath(store): matrices})[0]

    def compute_in(self, by_store: Mapping[str, Sequence["Matrix"]]) -> list[list["Results"]]:
        from skewbench.coordinator.adoption import named_methods
        from skewbench.coordinator.progress import Progress
        from skewbench.coordinator.replacing import ask_to_recompute
        from skewbench.storage.results.store import Store

        options = self.options
        progress = Progress(quiet=options.quiet, live=options.workers != 0, verbose=options.verbose)
        recomputed = options.recompute
        if isinstance(recomputed, str):
            recomputed = [recomputed]
        if recomputed:
            for store, matrices in by_store.items():
                names = named_methods(recomputed, [matrix.checked() for matrix in matrices])
                ask_to_recompute(names, matrices, Store(store), progress, options.replace)
        try:
            return [
                self._in_turn(matrices, store, progress) for store, matrices in by_store.items()
            ]
        except (KeyboardInterrupt, RunError) as stop:
            if recomputed and not isinstance(stop, SuccessorsFailed):
                stop.add_note(RECOMPUTING_GOES_ON)
            raise

    def _in_turn(
        self, matrices: Sequence["Matrix"], store: str, progress: "Progress"
    ) -> list["Results"]:
        from skewbench.api.results import Results
        from skewbench.coordinator.coordinate import coordinate
        from skewbench.storage.results.store import Store

        open_pool = partial(self.placement.pool, matrices[0].experiment)
        results = []
        for turn, matrix in enumerate(matrices):
            coordinate(matrices[turn:], Store(store), open_pool, progress, self.options.replace)
            results.append(Results(store, matrix))
            progress.conclude(results[-1].outcome)
        return results


@contextmanager
def runner(options: RunOptions) -> Iterator[Runner]:
    placement = Placement(options.workers, options.scheduler, options.client, options.cluster)
    with placement:
        yield Runner(options, placement)


def run(
    experiment: "Experiment | Location | None" = None,
    store: Location | None = None,
    *,
    workers: int | None = None,
    scheduler: Any = None,
    client: Any = None,
    cluster: str | None = None,
    replace: bool = False,
    recompute: str | Sequence[str] = (),
    quiet: bool = False,
    verbose: bool = False,
    **keys: Any,
) -> "Results":
    """Compute the cells that the store lacks, and return the results of this experiment alone.

    Parameters
    ----------
    experiment : Experiment, path or str, optional
        An experiment, a TOML file or a built-in study. Without one, `keys` make the experiment.
    store : path or URL, optional
        Where the results go. By default `stores/` and the experiment's name.
    workers : int, optional
        Local worker processes, by default one per core. 0 computes in this process, for
        debugging.
    scheduler : str or path, optional
        The address or scheduler file of a running Dask cluster.
    client : distributed.Client, optional
        The client of a running Dask cluster.
    cluster : {"slurm", "pbs", "sge", "lsf"}, optional
        Submit batch jobs, as the experiment's `cluster` table describes them.
    replace : bool
        Recompute the stored cells whose data, method or settings have changed.
    recompute : str or list of str
        Methods whose stored cells are recomputed, changed or not.
    quiet : bool
        Print nothing.
    verbose : bool
        List every feature of each data set.
    **keys
        Any parameter of `Experiment`, such as `datasets`, `balancers` or `folds`. They override
        its own.
    """
    options = RunOptions(workers, scheduler, client, cluster, replace, recompute, quiet, verbose)
    with runner(options) as active:
        resolved = as_experiment(experiment, keys)
        return active.run([resolved], store or default_store(resolved))[0]
