"""From the cells that a store lacks to tasks of a good size, the longest first."""

import itertools
import math
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.matrix.matrix import Matrix
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.store import Store, partition_of
from skewbench.tasks.plan import BALANCE_FIRST, Recipe, Task

Pairs = tuple[tuple[str, str], ...]
TrainingSet = tuple[int, int, str, Pairs]
TASK_MILLISECONDS = 1000.0  # long enough that Dask's own cost is about a hundredth
TASKS_PER_WORKER = 6
MOST_CELLS_PER_TASK = 2000


def missing(matrix: Matrix, store: Store) -> dict[str, list[TrainingSet]]:
    """For each data set, the training sets with cells that are absent or failed."""
    extent = matrix.extent()
    pairs = tuple(itertools.product(extent["selector"], extent["classifier"]))
    shape = (
        extent["repeats"],
        extent["folds"],
        len(extent["balancer"]),
        len(extent["selector"]),
        len(extent["classifier"]),
    )
    found = {}
    for dataset in matrix.design:
        done = np.zeros(shape, dtype=bool)
        for piece in store.scan("results", ["status"], partition_of(dataset, extent["protocol"])):
            positions = [
                pc.index_in(piece[factor], pa.array(extent[factor])).fill_null(-1) for factor in FACTORS
            ]
            index = np.array([np.asarray(column) for column in (piece["repeat"], piece["fold"], *positions)])
            wanted = (
                np.asarray(pc.equal(piece["status"], "ok")) & (index >= 0).all(axis=0) & (index[0] < shape[0])
            )
            done[tuple(index[:, wanted])] = True
        lacking = ~done.reshape(*shape[:3], -1)
        sets = [
            (
                repeat,
                fold,
                extent["balancer"][b],
                pairs if row.all() else tuple(itertools.compress(pairs, row)),
            )
            for repeat, fold, b in np.argwhere(lacking.any(axis=3)).tolist()
            for row in [lacking[repeat, fold, b]]
        ]
        if extent["protocol"] == BALANCE_FIRST:  # there the folds share the balanced rows
            sets.sort(key=lambda one: (one[0], one[2]))
        if sets:
            found[dataset] = sets
    return found


def into_tasks(matrix: Matrix, pending: dict[str, list[TrainingSet]], workers: int) -> list[Task]:
    costs = {name: _costs(matrix, name, sets) for name, sets in pending.items()}
    totals = {name: sum(own) for name, own in costs.items()}
    fair_share = sum(totals.values()) / workers
    target = min(TASK_MILLISECONDS, fair_share / TASKS_PER_WORKER)
    tasks = []
    # A data set's tasks stay together, so that it is shipped, merged and let go of once.
    for name in sorted(pending, key=lambda name: (-max(costs[name]), -totals[name])):
        datasets = (name, *matrix.design[name])
        for sets, cost in _batches(
            pending[name], costs[name], target, max(fair_share / 2, TASK_MILLISECONDS)
        ):
            tasks.append(Task(datasets, matrix.experiment.protocol, sets, cost))
    return tasks


def _batches(
    sets: list[TrainingSet], costs: list[float], target: float, most: float
) -> Iterator[tuple[tuple[TrainingSet, ...], float]]:
    held: list[TrainingSet] = []
    held_cost, held_cells = 0.0, 0
    for (repeat, fold, balancer, pairs), cost in zip(sets, costs):
        if cost > most:  # balancing twice is better than leaving workers idle
            yield from ((((repeat, fold, balancer, (pair,)),), cost / len(pairs)) for pair in pairs)
            continue
        held.append((repeat, fold, balancer, pairs))
        held_cost, held_cells = held_cost + cost, held_cells + len(pairs)
        if held_cost >= target or held_cells >= MOST_CELLS_PER_TASK:
            yield tuple(held), held_cost
            held, held_cost, held_cells = [], 0.0, 0
    if held:
        yield tuple(held), held_cost


def _costs(matrix: Matrix, name: str, sets: list[TrainingSet]) -> list[float]:
    """Estimated milliseconds. Only their ratios need be roughly right."""
    plan = matrix.plan
    scale = sum(matrix.datasets[one].X.size for one in matrix.design[name] or [name]) / (500 * 20)

    def fits(recipe: Recipe) -> int:
        candidates = math.prod(map(len, recipe.tune.values()))
        return 1 + plan.search.folds * (bool(recipe.tune) * candidates + recipe.tune_threshold)

    @cache
    def cost(balancer: str, pairs: Pairs) -> float:
        first = plan.balancers[balancer]
        shared = first.cost + sum(
            plan.selectors[selector].cost for selector in {selector for selector, _ in pairs}
        )
        own = sum(
            plan.classifiers[classifier].cost
            * fits(first)
            * fits(plan.selectors[selector])
            * fits(plan.classifiers[classifier])
            for selector, classifier in pairs
        )
        return (shared + own) * (0.2 + 0.8 * scale)

    return [cost(balancer, pairs) for _, _, balancer, pairs in sets]
