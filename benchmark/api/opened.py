"""The part of `Results` that opens a store or a table of scores, and reads it."""

import logging
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from skewbench.analysis.aggregation import counts_in
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.tables import Findings, titled
from skewbench.api.pipelines import HasPipelines
from skewbench.api.scope import Metrics, Scope, as_list, check_cost_ratio, check_keywords, refuse
from skewbench.matrix.metrics import named_metrics
from skewbench.report.formats import Shown
from skewbench.scores import store_frames
from skewbench.scores.remarks import on_tested_features
from skewbench.scores.status import activity, status
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.naming import RESULTS, cell_tables, table_folders
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, expected_cost
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

if TYPE_CHECKING:
    from skewbench.matrix.matrix import Matrix

USUAL_METRICS = ("auc", "mcc", "gmean", "f1", "recall", "brier")
STORE_KEYS = ("factor", "protocol", "aggregate", "cost_ratio")
log = logging.getLogger("skewbench")


class Opened(HasPipelines):
    def __init__(
        self, source: str | os.PathLike[str] | pd.DataFrame, matrix: "Matrix | None" = None
    ) -> None:
        self.matrix = matrix
        self._scores = self._store = None
        if isinstance(source, pd.DataFrame) or Path(source).is_file():
            from skewbench.scores.score_file import read_scores

            self._scores = read_scores(source if isinstance(source, pd.DataFrame) else Path(source))
        else:
            self._store = Store(source, matrix.extent if matrix else None)
            self._store.manifest()

    @property
    def store(self) -> Store:
        if self._store is None:
            raise InputError("This needs a result store, and a table of scores is none.")
        known = self._store.manifest().meanings
        for name, meaning in self.matrix.meanings.items() if self.matrix else ():
            if known.get(name) != meaning:
                raise InputError(
                    f"{self._store.location}: a later run has replaced these results, by changing {name}. "
                    "Use the results that it returned."
                )
        return self._store

    @property
    def cost_ratio(self) -> float | None:
        """How many false alarms a miss is worth: by this run, or else by the store's last that said so."""
        return (
            self.matrix.experiment.cost_ratio if self.matrix else self.store.manifest().cost_ratio
        )

    @property
    def usual_metrics(self) -> Sequence[str]:
        """Those that tables show by default."""
        return (self.matrix and self.matrix.experiment.metrics) or USUAL_METRICS

    def frame(self, table: str = "results") -> pd.DataFrame:
        """A whole table.

        Parameters
        ----------
        table : {"results", "predictions", "importances", "tracebacks", "datasets", "runs"}
        """
        if table not in table_folders():
            raise InputError(unknown("table", table, table_folders()))
        if table not in cell_tables():
            return self.store.small_table(table).to_pandas()
        rows = store_frames.whole_table(self.store, table)
        if table == RESULTS and len(rows) and self.cost_ratio:
            rows[EXPECTED_COST] = expected_cost(counts_in(rows), self.cost_ratio)
        return rows

    def query(self, sql: str) -> pd.DataFrame:
        """Ask the tables of `frame` in SQL.

        Parameters
        ----------
        sql : str
            One DuckDB SELECT. It can reach no other file.
        """
        from skewbench.storage.results.sql import query

        manifest, notes = self.store.manifest(), list[str]()
        if BALANCE_FIRST in manifest.protocols:
            text = "The store holds balance-first rows, whose scores are inflated: filter by `protocol`."
            notes.append(Caveat(text, Concern.PROTOCOL))
        notes += on_tested_features(
            manifest, manifest.names("balancer"), manifest.names("classifier")
        )
        if sentence := activity(self.store):
            notes.append(Caveat(f"The store is partial. {sentence}", Concern.PARTIAL))
        return told(titled(query(self.store, sql, self.cost_ratio), "", notes, verbatim=True))

    def status(self) -> Findings:
        """Done, failed and missing cells, with causes and tracebacks, and faults of the store's files."""
        return Shown.of(status(self.store))

    @cached_property
    def outcome(self) -> Findings:
        """The cells' status as it was when the run ended."""
        return Shown.of(status(self.store, examine=False))

    def _resolved(self) -> "Matrix":
        if self.matrix is None:
            raise InputError(
                "A store holds no code. Use `Experiment.pipeline`, or the results that `run` returns."
            )
        return self.matrix

    def view(self, metric: Metrics, default: Sequence[str], scope: Scope) -> View:
        check_keywords(scope)
        if scope.get("lower_is_better"):
            raise InputError(
                "A store knows each metric's direction. Only a table of scores needs to be told."
            )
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

    def _comparisons(
        self, metric: Metrics, default: Sequence[str], scope: Scope, *, variants_apart: bool = False
    ) -> list[Comparison]:
        if self._scores is None:
            view = self.view(metric, default, scope)
            check_cost_ratio(scope, view.metrics)
            factor, by = scope.get("factor"), scope.get("by")
            return view.comparisons(factor, by, variants_apart=variants_apart)
        from skewbench.scores.score_file import comparisons_of

        check_keywords(scope)
        refuse(scope, STORE_KEYS, "A table of scores holds only each method's finished scores")
        lower, by = scope.get("lower_is_better", False), scope.get("by")
        return comparisons_of(
            self._scores, as_list(metric), lower, scope.get("where"), scope.get("exclude"), by
        )

    def _about(self, method: str | None, scope: Scope) -> Scope:
        """Where no factor is given, the one that has this method among several."""
        if method is None or self._store is None or scope.get("factor"):
            return scope
        known = {factor: self.store.manifest().names(factor) for factor in FACTORS}
        holders = [
            one
            for one in FACTORS
            if method in known[one] and len(known[one]) > 1 and one != scope.get("by")
        ]
        return scope | {"factor": holders[0] if holders else "pipeline" if "+" in method else None}


def told(table: pd.DataFrame) -> pd.DataFrame:
    """A DataFrame does not show its notes, so those on what it leaves out are logged."""
    for note in dict.fromkeys(table.attrs["notes"]):
        if isinstance(note, Caveat):
            log.warning(note)
    return table
