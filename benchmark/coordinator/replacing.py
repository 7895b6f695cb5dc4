"""`--replace` and `--recompute`: stored cells stay until all their successors have succeeded."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from skewbench.cluster.pool import Pool
from skewbench.coordinator.adoption import meanings_of, outdated_names
from skewbench.coordinator.computing import by_cause, compute, count_of
from skewbench.coordinator.opening import record_datasets, writing
from skewbench.coordinator.progress import Progress
from skewbench.coordinator.scheduling import missing, with_names
from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import SuccessorsFailed, counted, listed
from skewbench.storage.results import replacement
from skewbench.storage.results.keys import KEY
from skewbench.storage.results.manifest import Name, rows_with
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer


def ask_to_recompute(
    names: frozenset[Name],
    matrices: Sequence[Matrix],
    store: Store,
    progress: Progress,
    may_replace: bool,
) -> None:
    """The store remembers it until it is done, so that a run without the flag goes on with it."""
    if not store.exists():
        return
    with writing(store, progress) as writer:
        stored = names & writer.manifest.meanings.keys()
        manifest = replace(writer.manifest, to_recompute=writer.manifest.to_recompute | stored)
        outdated_names(store, manifest, matrices, may_replace)
        # An earlier attempt may be from before the change that skewbench cannot see.
        replacement.discard_successors(writer)
        writer.begin(manifest)


def keeping_importances(matrix: Matrix, store: Store, names: frozenset[Name]) -> Matrix:
    """The matrix, with importances if the cells that it replaces have some."""
    pieces = store.within(matrix.extent).scan("importances", KEY)
    return (
        matrix.with_importances()
        if any(rows_with(names, piece).any() for piece in pieces)
        else matrix
    )


def replace_cells(
    names: frozenset[Name],
    matrices: Sequence[Matrix],
    writer: Writer,
    pool: Callable[[], Pool],
    progress: Progress,
) -> None:
    successors, subject = replacement.successors_of(writer.store), listed(sorted(names))
    extents = [part for matrix in matrices for part in replacement.parts_with(names, matrix.extent)]
    for matrix in matrices:
        with writing(successors, progress) as apart:
            replacement.prepare(apart, meanings_of(matrices), extents)
            record_datasets(matrix, apart)
            if lacking := with_names(missing(matrix, successors), matrix.extent, names):
                progress.say(f"Replacing the cells of {subject}: {count_of(lacking):,} to compute.")
                compute(matrix, lacking, apart, pool(), progress)
    if failed := replacement.failed_successors(writer.store):
        writer.begin(replace(writer.manifest, to_recompute=writer.manifest.to_recompute - names))
        raise SuccessorsFailed(
            f"The store keeps its cells of {subject}, "
            f"for {counted(failed.total(), 'new one')} failed:\n"
            f"{by_cause(failed)}\n`skewbench status {successors.location}` shows the tracebacks. "
            "Mend the cause, or use another name or store."
        )
    replacement.switch(writer, names)


def discard_abandoned(matrices: Sequence[Matrix], writer: Writer) -> None:
    """Successors are of no more use once their experiment runs again with nothing to replace."""
    successors = replacement.successors_of(writer.store)
    if (
        successors.exists()
        and successors.manifest().meanings.keys() <= meanings_of(matrices).keys()
    ):
        replacement.discard_successors(writer)
