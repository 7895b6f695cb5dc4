"""A store's rows as they are: a whole table, or the answer to a query."""

import pandas as pd

from skewbench.analysis.aggregation import counts_in
from skewbench.analysis.notes import Caveat, Concern
from skewbench.analysis.tables import Style, titled
from skewbench.api.score_sources import ScoreSource
from skewbench.scores import store_frames
from skewbench.scores.remarks import on_tested_features
from skewbench.scores.status import activity
from skewbench.storage.errors import InputError, unknown
from skewbench.storage.results.naming import RESULTS, cell_tables, table_folders
from skewbench.storage.results.origins import refuse_foreign_rows
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, expected_cost
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

INFLATED = "The store holds balance-first rows, whose scores are inflated: filter by `protocol`."


def frame(source: ScoreSource, table: str) -> pd.DataFrame:
    if table not in table_folders():
        raise InputError(unknown("table", table, table_folders()))
    if table not in cell_tables():
        return source.store.small_table(table).to_pandas()
    refuse_foreign_rows(source.store)
    rows = store_frames.whole_table(source.store, table)
    if table == RESULTS and len(rows) and (cost_ratio := source.cost_ratio):
        rows[EXPECTED_COST] = expected_cost(counts_in(rows), cost_ratio)
    return rows


def query(source: ScoreSource, sql: str) -> pd.DataFrame:
    from skewbench.storage.results.sql import query as run_query

    store = source.store
    refuse_foreign_rows(store)
    manifest = store.manifest()
    notes: list[str] = []
    if BALANCE_FIRST in manifest.protocols:
        notes.append(Caveat(INFLATED, Concern.PROTOCOL))
    notes += on_tested_features(manifest, manifest.names("balancer"), manifest.names("classifier"))
    if sentence := activity(store):
        notes.append(Caveat(f"The store is partial. {sentence}", Concern.PARTIAL))
    return titled(run_query(store, sql, source.cost_ratio), "", notes, Style(verbatim=True))
