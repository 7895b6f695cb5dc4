"""One run: experiment -> cells -> minus those stored -> tasks -> workers -> store."""

from collections.abc import Callable, Sequence
from functools import cache

from skewbench.cluster.pool import Pool
from skewbench.coordinator.adoption import adopt, is_known, outdated_names
from skewbench.coordinator.computing import compute, count_of
from skewbench.coordinator.opening import record_datasets, writing
from skewbench.coordinator.progress import Progress
from skewbench.coordinator.provenance import record_experiment
from skewbench.coordinator.replacing import discard_abandoned, keeping_importances, replace_cells
from skewbench.coordinator.scheduling import have_importances, missing, without_names
from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import counted
from skewbench.storage.results.manifest import Name
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer


def coordinate(
    matrices: Sequence[Matrix],
    store: Store,
    open_pool: Callable[[], Pool],
    progress: Progress,
    may_replace: bool,
) -> None:
    """Run the first matrix. The same command runs the others next, on the same store."""

    @cache
    def checked_pool() -> Pool:
        packages = [name for matrix in matrices for name in matrix.checked().fingerprints.packages]
        (pool := open_pool()).check(packages)
        return pool

    # Anything new is checked before the store is touched. A finished study needs no cluster.
    if not all(is_known(matrix.meanings, store) for matrix in matrices):
        checked_pool()
    progress.describe(matrices[0])
    with writing(store, progress) as writer:
        outdated = outdated_names(store, writer.manifest, matrices, may_replace)
        replaced = outdated.names if outdated.have_results else frozenset()
        if replaced:
            matrices = [keeping_importances(matrix, store, replaced) for matrix in matrices]
            replace_cells(replaced, matrices, writer, checked_pool, progress)
        discard_abandoned(matrices, writer)
        for note in adopt(writer, matrices, outdated.names - replaced):
            progress.say(note)
        _fill(matrices[0], replaced, writer, checked_pool, progress)


def _fill(
    matrix: Matrix,
    replaced: frozenset[Name],
    writer: Writer,
    pool: Callable[[], Pool],
    progress: Progress,
) -> None:
    """Compute the cells that the store lacks. Those of `replaced` names have just had their try."""
    store, extent = writer.store, matrix.extent
    lacking = missing(matrix, store)
    if not matrix.experiment.importance and have_importances(lacking, extent, store):
        lacking = missing(matrix := matrix.with_importances(), store)
    lacking = without_names(lacking, extent, replaced) if replaced else lacking
    record_datasets(matrix, writer)
    record_experiment(matrix, writer)
    cells, total = count_of(lacking), extent.n_cells
    progress.say(
        f"{counted(total, 'cell')}: {total - cells:,} in {store.location}, {cells:,} to compute."
    )
    if lacking:
        compute(matrix, lacking, writer, pool(), progress)
