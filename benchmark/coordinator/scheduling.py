"""From the cells that a store lacks to tasks of a good size, the longest first."""

import itertools
import math
from collections.abc import Collection, Iterable, Iterator
from functools import cache, lru_cache, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from skewbench.matrix.matrix import Matrix
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.health import lacking_predictions
from skewbench.storage.results.keys import FACTORS, KEY, is_finished, positions, without
from skewbench.storage.results.manifest import SETTINGS, Name
from skewbench.storage.results.naming import RESULTS, partition_of
from skewbench.storage.results.store import Store
from skewbench.tasks.methods.recipe import AnyRecipe
from skewbench.tasks.pipeline.plan import (
    BALANCE_FIRST,
    Fit,
    Plan,
    Task,
    TrainingSet,
    shares_fits_with_none,
)

TASK_MILLISECONDS = 1000.0  # long enough that Dask's own cost is about a hundredth
TASKS_PER_WORKER = 6
MOST_CELLS_PER_TASK = 2000
EVOLVED_CANDIDATES = 30  # about as many as differential evolution tries
USUAL_VALUES = 500 * 20  # the table that methods' costs are given for

# By data set, a flag for each repeat × fold × balancer × selector × classifier: one byte per cell.
Lacking = dict[str, np.ndarray]


def missing(matrix: Matrix, store: Store) -> Lacking:
    """The cells that are absent or failed, or that lack predictions or wanted importances."""
    extent, found = matrix.extent, {}
    shape = extent.repeats, extent.folds, *(len(extent.names(factor)) for factor in FACTORS)
    for dataset in extent.dataset:
        partition = partition_of(dataset, extent.protocol)
        lacking, broken = np.ones(shape, dtype=bool), lacking_predictions(store, partition)
        for piece in store.scan(RESULTS, ["status"], partition):
            done = without(piece.filter(extent.holds(piece) & is_finished(piece)), broken)
            lacking[_places(done, extent)] = False
        if matrix.experiment.importance:
            unexplained = np.ones(shape, dtype=bool)
            for piece in store.scan("importances", KEY, partition):
                unexplained[_places(piece.filter(extent.holds(piece)), extent)] = False
            lacking |= unexplained
        if lacking.any():
            found[dataset] = lacking
    return found


def with_names(lacking: Lacking, extent: Extent, names: Collection[Name]) -> Lacking:
    """Those of the cells that depend on any of these names."""
    by_factor = [[(factor, name) in names for name in extent.names(factor)] for factor in FACTORS]
    by_method = reduce(np.logical_or.outer, map(np.array, by_factor))
    return _not_empty(
        {
            dataset: cells & (by_method | (SETTINGS in names or ("dataset", dataset) in names))
            for dataset, cells in lacking.items()
        }
    )


def without_names(lacking: Lacking, extent: Extent, names: Collection[Name]) -> Lacking:
    named = with_names(lacking, extent, names)
    return _not_empty(
        {dataset: cells & ~named.get(dataset, np.False_) for dataset, cells in lacking.items()}
    )


def _not_empty(lacking: Lacking) -> Lacking:
    return {dataset: cells for dataset, cells in lacking.items() if cells.any()}


def have_importances(lacking: Lacking, extent: Extent, store: Store) -> bool:
    return any(
        cells[_places(piece.filter(extent.holds(piece)), extent)].any()
        for dataset, cells in lacking.items()
        for piece in store.scan("importances", KEY, partition_of(dataset, extent.protocol))
    )


def _places(cells: pa.Table, extent: Extent) -> tuple[np.ndarray, ...]:
    methods = (positions(cells, factor, extent.names(factor)) for factor in FACTORS)
    return np.asarray(cells["repeat"]), np.asarray(cells["fold"]), *methods


class _Costs:
    """Estimated milliseconds on the usual table. Only their ratios need be roughly right."""

    def __init__(self, plan: Plan) -> None:
        def fits(recipe: AnyRecipe) -> int:
            """How many a fold takes."""
            tries = int(recipe.options.needs_held_out_scores)
            if recipe.options.tune:
                tries += math.prod(len(values) for values in recipe.options.tune.values())
            if recipe.evolves:
                tries += EVOLVED_CANDIDATES
            return 1 + plan.search.folds * tries

        axes: list[Collection[AnyRecipe]] = [
            axis.values() for axis in (plan.balancers, plan.selectors, plan.classifiers)
        ]
        self.balancer, self.selector, self.classifier = (
            np.array([recipe.cost for recipe in axis]) for axis in axes
        )
        self.fits = [np.array(list(map(fits, axis)), dtype=float) for axis in axes]

    def of(self, lacking: np.ndarray, family: list[int]) -> float:
        """Of flags for one family of balancers. A step that cells share is paid for once."""
        by_balancer, by_selector, by_classifier = self.fits
        fitting = np.asarray(lacking.any(axis=2))
        selecting = np.asarray(fitting.any(axis=3))
        return float(
            selecting.any(axis=2).sum() * self.balancer[family[0]]
            + selecting.sum(axis=(0, 1)) @ self.selector
            + by_balancer[family[0]]
            * np.einsum("rfsc,s,c->", fitting, by_selector, by_classifier * self.classifier)
        )


def _families(plan: Plan) -> list[list[int]]:
    """The balancers by position. Those that share fits are one family, which stays in one task."""
    families, sharing = [], []
    for position, balancer in enumerate(plan.balancers.values()):
        if shares_fits_with_none(balancer):
            sharing.append(position)
        else:
            families.append([position])
    return sorted([*families, sharing] if sharing else families)


class _Work(NamedTuple):
    training_sets: tuple[TrainingSet, ...]
    cost: float

    def fit_by_fit(self) -> list["_Work"]:
        fits = dict.fromkeys(
            fit for training_set in self.training_sets for fit in training_set.fits
        )
        return [
            _Work(
                tuple(
                    training_set._replace(fits=(fit,))
                    for training_set in self.training_sets
                    if fit in training_set.fits
                ),
                self.cost / len(fits),
            )
            for fit in fits
        ]


class Schedule:
    """Its tasks are made as they are asked for, since a large matrix's would fill the memory."""

    def __init__(self, matrix: Matrix, lacking: Lacking, threads: int) -> None:
        self.matrix, self.lacking = matrix, lacking
        costs = cache(lambda n_classes: _Costs(matrix.plan.for_classes(n_classes)))
        self.costs = {name: costs(matrix.datasets[name].n_classes) for name in lacking}
        self.scales = {name: self._scale(name) for name in lacking}
        self.families = _families(matrix.plan)
        self.totals = {
            name: self.scales[name]
            * sum(self.costs[name].of(cells[:, :, family], family) for family in self.families)
            for name, cells in lacking.items()
        }
        self.cost = sum(self.totals.values())
        self.usual_cost = min(TASK_MILLISECONDS, self.cost / threads / TASKS_PER_WORKER)
        self.most_cost = max(TASK_MILLISECONDS, self.cost / threads / 2)

    def _scale(self, name: str) -> float:
        values = sum(
            self.matrix.datasets[trainer].X.size for trainer in self.matrix.trainers[name] or [name]
        )
        return float(0.2 + 0.8 * values / USUAL_VALUES)

    def tasks(self) -> Iterator[Task]:
        # A data set's tasks stay together, so that it is shipped, merged and let go of once.
        for name in sorted(self.lacking, key=lambda name: (-self.scales[name], -self.totals[name])):
            for batch in self._batches(self._work(name)):
                sets = tuple(training_set for work in batch for training_set in work.training_sets)
                cost = sum(work.cost for work in batch)
                yield Task(
                    name, self.matrix.trainers[name], self.matrix.extent.protocol, sets, cost
                )

    def _work(self, name: str) -> Iterator[_Work]:
        extent, lacking = self.matrix.extent, self.lacking[name]

        @lru_cache(maxsize=256)
        def fits_and_cost(family: int, flags: bytes) -> tuple[dict[str, tuple[Fit, ...]], float]:
            members = self.families[family]
            cells = np.frombuffer(flags, bool).reshape(1, 1, len(members), *lacking.shape[3:])
            every = list(map(Fit._make, itertools.product(extent.selector, extent.classifier)))
            fits = {
                extent.balancer[member]: tuple(itertools.compress(every, flags.ravel()))
                for member, flags in zip(members, cells[0, 0])
                if flags.any()
            }
            return fits, self.scales[name] * self.costs[name].of(cells, members)

        places = list(itertools.product(range(extent.folds), range(len(self.families))))
        if extent.protocol == BALANCE_FIRST:  # there the folds share the balanced rows
            places.sort(key=lambda place: place[1])
        for repeat, (fold, family) in itertools.product(range(extent.repeats), places):
            fits, cost = fits_and_cost(
                family, lacking[repeat, fold, self.families[family]].tobytes()
            )
            if fits:
                sets = tuple(
                    TrainingSet(repeat, fold, balancer, fits[balancer]) for balancer in fits
                )
                yield _Work(sets, cost)

    def _batches(self, work: Iterable[_Work]) -> Iterator[list[_Work]]:
        held: list[_Work] = []
        held_cost, held_cells = 0.0, 0
        for piece in work:
            if piece.cost > self.most_cost:  # balancing twice is better than leaving workers idle
                yield from ([part] for part in piece.fit_by_fit())
                continue
            held.append(piece)
            held_cost += piece.cost
            held_cells += sum(len(training_set.fits) for training_set in piece.training_sets)
            if held_cost >= self.usual_cost or held_cells >= MOST_CELLS_PER_TASK:
                yield held
                held, held_cost, held_cells = [], 0.0, 0
        if held:
            yield held
