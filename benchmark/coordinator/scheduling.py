"""From the cells that a store lacks to tasks of a good size, the longest first."""

import itertools
import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from skewbench.matrix.matrix import Matrix
from skewbench.storage.results.health import lacking_predictions
from skewbench.storage.results.keys import FACTORS, positions, without
from skewbench.storage.results.naming import RESULTS, partition_of
from skewbench.storage.results.store import Store
from skewbench.tasks.plan import BALANCE_FIRST, Fit, Plan, Task, TrainingSet
from skewbench.tasks.recipe import Recipe

TASK_MILLISECONDS = 1000.0  # long enough that Dask's own cost is about a hundredth
TASKS_PER_WORKER = 6
MOST_CELLS_PER_TASK = 2000
USUAL_VALUES = 500 * 20  # the table that methods' costs are given for

# By data set, a flag for each repeat × fold × balancer × selector × classifier: one byte per cell.
Lacking = dict[str, np.ndarray]


def missing(matrix: Matrix, store: Store) -> Lacking:
    """The cells that are absent or failed, or whose predictions are gone."""
    extent, found = matrix.extent, {}
    shape = extent.repeats, extent.folds, *(len(extent.names(factor)) for factor in FACTORS)
    for dataset in extent.dataset:
        partition = partition_of(dataset, extent.protocol)
        lacking, broken = np.ones(shape, dtype=bool), lacking_predictions(store, partition)
        for piece in store.scan(RESULTS, ["status"], partition):
            done = without(
                piece.filter(extent.holds(piece) & (positions(piece, "status", ["ok"]) == 0)), broken
            )
            methods = (positions(done, factor, extent.names(factor)) for factor in FACTORS)
            lacking[np.asarray(done["repeat"]), np.asarray(done["fold"]), *methods] = False
        if lacking.any():
            found[dataset] = lacking
    return found


class _Costs:
    """Estimated milliseconds on the usual table. Only their ratios need be roughly right."""

    def __init__(self, plan: Plan) -> None:
        def fits(recipe: Recipe) -> int:
            candidates = math.prod(map(len, recipe.tune.values()))
            return 1 + plan.search.folds * (bool(recipe.tune) * candidates + recipe.tune_threshold)

        axes = [axis.values() for axis in (plan.balancers, plan.selectors, plan.classifiers)]
        self.balancer, self.selector, self.classifier = (
            np.array([one.cost for one in axis]) for axis in axes
        )
        self.fits = [np.array(list(map(fits, axis)), dtype=float) for axis in axes]

    def of(self, lacking: np.ndarray, balancers: slice) -> float:
        """A balancer or a selector is paid for once, however many classifiers follow it."""
        by_balancer, by_selector, by_classifier = self.fits
        selecting = np.asarray(lacking.any(axis=4))
        fitting = np.einsum(
            "rfbsc,b,s,c->", lacking, by_balancer[balancers], by_selector, by_classifier * self.classifier
        )
        return float(
            selecting.any(axis=3).sum(axis=(0, 1)) @ self.balancer[balancers]
            + selecting.sum(axis=(0, 1, 2)) @ self.selector
            + fitting
        )


class _Work(NamedTuple):
    training_set: TrainingSet
    cost: float


class Schedule:
    """Its tasks are made as they are asked for, since all those of a large matrix would fill the memory."""

    def __init__(self, matrix: Matrix, lacking: Lacking, threads: int) -> None:
        self.matrix, self.lacking, self.costs = matrix, lacking, _Costs(matrix.plan)
        self.scales = {name: self._scale(name) for name in lacking}
        self.totals = {
            name: self.scales[name] * self.costs.of(cells, slice(None)) for name, cells in lacking.items()
        }
        self.cost = sum(self.totals.values())
        self.usual_cost = min(TASK_MILLISECONDS, self.cost / threads / TASKS_PER_WORKER)
        self.most_cost = max(TASK_MILLISECONDS, self.cost / threads / 2)

    def _scale(self, name: str) -> float:
        values = sum(self.matrix.datasets[one].X.size for one in self.matrix.trainers[name] or [name])
        return float(0.2 + 0.8 * values / USUAL_VALUES)

    def tasks(self) -> Iterator[Task]:
        # A data set's tasks stay together, so that it is shipped, merged and let go of once.
        for name in sorted(self.lacking, key=lambda name: (-self.scales[name], -self.totals[name])):
            for batch in self._batches(self._work(name)):
                sets, cost = tuple(one.training_set for one in batch), sum(one.cost for one in batch)
                yield Task(name, self.matrix.trainers[name], self.matrix.extent.protocol, sets, cost)

    def _work(self, name: str) -> Iterator[_Work]:
        extent, lacking = self.matrix.extent, self.lacking[name]

        @lru_cache(maxsize=256)
        def fits_and_cost(balancer: int, flags: bytes) -> tuple[tuple[Fit, ...], float]:
            every = itertools.product(extent.selector, extent.classifier)
            cells = np.frombuffer(flags, bool).reshape(1, 1, 1, *lacking.shape[3:])
            cost = self.scales[name] * self.costs.of(cells, slice(balancer, balancer + 1))
            return tuple(map(Fit._make, itertools.compress(every, flags))), cost

        for repeat in range(extent.repeats):
            places = np.argwhere(lacking[repeat].any(axis=(2, 3))).tolist()
            if extent.protocol == BALANCE_FIRST:  # there the folds share the balanced rows
                places.sort(key=lambda place: place[1])
            for fold, balancer in places:
                fits, cost = fits_and_cost(balancer, lacking[repeat, fold, balancer].tobytes())
                yield _Work(TrainingSet(repeat, fold, extent.balancer[balancer], fits), cost)

    def _batches(self, work: Iterable[_Work]) -> Iterator[list[_Work]]:
        held: list[_Work] = []
        held_cost, held_cells = 0.0, 0
        for one in work:
            fits = one.training_set.fits
            if one.cost > self.most_cost:  # balancing twice is better than leaving workers idle
                yield from (
                    [_Work(one.training_set._replace(fits=(fit,)), one.cost / len(fits))] for fit in fits
                )
                continue
            held.append(one)
            held_cost, held_cells = held_cost + one.cost, held_cells + len(fits)
            if held_cost >= self.usual_cost or held_cells >= MOST_CELLS_PER_TASK:
                yield held
                held, held_cost, held_cells = [], 0.0, 0
        if held:
            yield held
