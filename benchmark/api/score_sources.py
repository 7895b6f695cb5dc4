"""Where scores come from: a result store, or a table of scores made elsewhere."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.api.scope import Metrics, Scope, as_list, check_cost_ratio, check_keywords, refuse
from skewbench.matrix.metrics import named_metrics
from skewbench.scores.view import View
from skewbench.storage.errors import InputError
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics.two_classes import EXPECTED_COST

if TYPE_CHECKING:
    from skewbench.matrix.matrix import Matrix

USUAL_METRICS = ("auc", "mcc", "gmean", "f1", "recall", "brier")
STORE_KEYS = ("factor", "protocol", "aggregate", "cost_ratio")
NEEDS_STORE = "This needs a result store, and a table of scores is none."


class Level(NamedTuple):
    """What a figure shows of one level of `by`."""

    comparison: Comparison
    view: View | None  # None for a table of scores


class ScoreSource(Protocol):
    """Any source gives comparisons. One that holds no cells refuses what needs them."""

    has_cells: ClassVar[bool]

    @property
    def description(self) -> str: ...

    @property
    def store(self) -> Store: ...

    @property
    def cost_ratio(self) -> float | None: ...

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        """The cells in scope, with these metrics or else the default ones."""

    def comparisons(
        self, metric: Metrics, default: Sequence[str], scope: Scope, *, variants_apart: bool = False
    ) -> list[Comparison]:
        """One for each level of `by` and each metric."""

    def parts(
        self, metric: Metrics, scope: Scope, usual_factor: str | None, *, shows_costs: bool
    ) -> dict[str, Level]:
        """By level of `by`. With no `by` there is one, under the empty name."""

    def scope_about(self, method: str | None, scope: Scope) -> Scope:
        """The scope in which to set the others against this method."""


def open_source(
    source: str | os.PathLike[str] | pd.DataFrame, matrix: "Matrix | None"
) -> ScoreSource:
    if isinstance(source, pd.DataFrame):
        return TableSource(source)
    if Path(source).is_file():
        return TableSource(Path(source))
    return StoreSource(source, matrix)


class StoreSource:
    """A store's cells or, with a run's matrix, that run's alone."""

    has_cells: ClassVar[bool] = True

    def __init__(self, location: str | os.PathLike[str], matrix: "Matrix | None" = None) -> None:
        self._matrix = matrix
        self._store = Store(location, matrix.extent if matrix else None)
        self._store.manifest()  # refuses at once what is no store

    @property
    def description(self) -> str:
        return repr(self._store.location)

    @property
    def store(self) -> Store:
        stored = self._store.manifest().meanings
        for name, meaning in self._matrix.meanings.items() if self._matrix else ():
            if stored.get(name) != meaning:
                raise InputError(
                    f"{self._store.location}: a later run has replaced these results, by changing "
                    f"{name}. Use the results that it returned."
                )
        return self._store

    @property
    def cost_ratio(self) -> float | None:
        if self._matrix:
            return self._matrix.experiment.cost_ratio
        return self.store.manifest().cost_ratio

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        _check_for_view(scope)
        store, protocol = self.store, scope.get("protocol")
        if store.extent and protocol in store.within(None).manifest().protocols:
            store = store.within(replace(store.extent, protocol=str(protocol)))
        if (cost_ratio := scope.get("cost_ratio")) is not None and not 0 < cost_ratio < math.inf:
            raise InputError(f"The cost ratio must be above 0, not {cost_ratio}.")
        if cost_ratio := cost_ratio or self.cost_ratio:
            default = [EXPECTED_COST, *default] if len(default) > 1 else [EXPECTED_COST]
        return View(
            store,
            named_metrics(as_list(metric) or default, cost_ratio),
            cost_ratio=cost_ratio,
            protocol=protocol,
            aggregate=scope.get("aggregate") or "pooled",
            where=scope.get("where"),
            exclude=scope.get("exclude"),
        )

    def comparisons(
        self, metric: Metrics, default: Sequence[str], scope: Scope, *, variants_apart: bool = False
    ) -> list[Comparison]:
        view = self.view(metric, default, scope)
        check_cost_ratio(scope, view.metrics)
        return view.comparisons(scope.get("factor"), scope.get("by"), variants_apart=variants_apart)

    def parts(
        self, metric: Metrics, scope: Scope, usual_factor: str | None, *, shows_costs: bool
    ) -> dict[str, Level]:
        view, by = self.view(metric, ("auc",), scope), scope.get("by")
        if not shows_costs:
            check_cost_ratio(scope, view.metrics)
        factor, _ = view.axes(scope.get("factor") or usual_factor, by)
        if by:
            views = {level: view.only(by, [level]) for level in view.pipelines[by].unique()}
        else:
            views = {"": view}
        return {level: Level(part.comparisons(factor)[0], part) for level, part in views.items()}

    def scope_about(self, method: str | None, scope: Scope) -> Scope:
        """Where no factor is named, the one that has this method among several."""
        if method is None or scope.get("factor"):
            return scope
        manifest = self.store.manifest()
        for factor in FACTORS:
            names = manifest.names(factor)
            if method in names and len(names) > 1 and factor != scope.get("by"):
                return scope | {"factor": factor}
        return scope | {"factor": "pipeline" if "+" in method else None}


class TableSource:
    """Finished scores of data sets × methods, from a file or a DataFrame."""

    has_cells: ClassVar[bool] = False
    description = "a table of scores"

    def __init__(self, table: Path | pd.DataFrame) -> None:
        from skewbench.scores.score_file import read_scores

        self._scores = read_scores(table)

    @property
    def store(self) -> Store:
        raise InputError(NEEDS_STORE)

    @property
    def cost_ratio(self) -> float | None:
        raise InputError(NEEDS_STORE)

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        _check_for_view(scope)
        raise InputError(NEEDS_STORE)

    def comparisons(
        self, metric: Metrics, default: Sequence[str], scope: Scope, *, variants_apart: bool = False
    ) -> list[Comparison]:
        from skewbench.scores.score_file import comparisons_of

        check_keywords(scope)
        refuse(scope, STORE_KEYS, "A table of scores holds only each method's finished scores")
        return comparisons_of(
            self._scores,
            as_list(metric),
            lower_is_better=scope.get("lower_is_better", False),
            where=scope.get("where"),
            exclude=scope.get("exclude"),
            by=scope.get("by"),
        )

    def parts(
        self, metric: Metrics, scope: Scope, usual_factor: str | None, *, shows_costs: bool
    ) -> dict[str, Level]:
        return {
            comparison.labels.get("dataset", ""): Level(comparison, None)
            for comparison in self.comparisons(metric, (), scope)
        }

    def scope_about(self, method: str | None, scope: Scope) -> Scope:
        return scope


def _check_for_view(scope: Scope) -> None:
    check_keywords(scope)
    if scope.get("lower_is_better"):
        raise InputError(
            "A store knows each metric's direction. Only a table of scores needs to be told."
        )
