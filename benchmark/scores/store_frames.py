"""A store's tables as DataFrames."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.notes import Caveat, Concern
from skewbench.storage.errors import InputError, unknown
from skewbench.storage.results.files import coalesced
from skewbench.storage.results.manifest import Manifest
from skewbench.storage.results.naming import RESULTS, partition_of
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, IN_FOLD

# The metrics of scores that every store has. Any other may be newer than some of a store's rows.
FIRST_METRICS = {
    "scores": ("auc", "average_precision"),
    "probabilities": ("brier", "calibration_error"),
    "sizes": ("recall_at_20", "popt", "ifa"),
}


def choose_protocol(manifest: Manifest, wanted: str | None) -> tuple[str, list[str]]:
    """One protocol, for no analysis pools the two, and a note if the store holds the other too."""
    held = manifest.protocols
    if wanted is not None and wanted not in held:
        raise InputError(unknown("protocol in this store", wanted, held))
    notes: list[str] = []
    if wanted is None and len(held) > 1:
        text = "These are the in-fold results. --protocol balance-first shows the store's others."
        notes.append(Caveat(text, Concern.PROTOCOL))
    return wanted or (BALANCE_FIRST if held == [BALANCE_FIRST] else IN_FOLD), notes


def pieces(
    store: Store,
    columns: Sequence[str],
    protocol: str,
    dataset: str | None = None,
    table: str = RESULTS,
) -> Iterator[pd.DataFrame]:
    """These columns of a table of cells, with the names as categories."""
    for piece in coalesced(store.scan(table, columns, dataset and partition_of(dataset, protocol))):
        if len(rows := piece.filter(pc.equal(piece["protocol"], protocol))):
            if "status" in rows.column_names:
                position = rows.column_names.index("status")
                rows = rows.set_column(position, "status", rows["status"].dictionary_encode())
            yield rows.drop_columns("protocol").to_pandas(use_threads=False)


def predates(store: Store, metric: str) -> bool:
    """Whether some rows may be from before the store had a column for this built-in metric."""
    first = FIRST_METRICS.get(METRICS[metric].needs)
    if first is None or metric in first:
        return False
    by_score = metric.removesuffix("_density")
    older = by_score if by_score in first else first[0]  # it is defined wherever this one is
    return any(
        metric not in piece.column_names or piece[metric].null_count > piece[older].null_count
        for piece in store.scan(RESULTS, [metric, older])
    )


def stacked(frames: Sequence[pd.DataFrame], order: dict[str, Any] | None = None) -> pd.DataFrame:
    """One frame whose names stay categorical, in the order given and then as they come."""
    categories = {}
    for axis in PIPELINE:
        seen = (name for frame in frames for name in frame[axis].unique())
        names = dict.fromkeys([*(order or {}).get(axis, ()), *seen])
        categories[axis] = pd.CategoricalDtype(list(names)).categories

    def recoded(frame: pd.DataFrame) -> pd.DataFrame:
        columns = {
            axis: frame[axis].astype("category").cat.set_categories(names)
            for axis, names in categories.items()
        }
        return frame.assign(**columns)

    return pd.concat(list(map(recoded, frames)), ignore_index=True)


def whole_table(store: Store, table: str) -> pd.DataFrame:
    found = list(store.scan(table))
    if not found:
        return pd.DataFrame()
    plain = [
        pa.table(
            {
                name: column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column
                for name, column in zip(piece.column_names, piece.columns)
            }
        )
        for piece in found
    ]
    frame = pa.concat_tables(plain, promote_options="default").to_pandas()
    return frame.sort_values(
        ["protocol", *PIPELINE, "repeat", "fold"], kind="stable", ignore_index=True
    )


def asked_for(
    manifest: Manifest,
    protocol: str,
    more: Sequence[pd.DataFrame] = (),
    order: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """Each pipeline and data set that some run asked for, or `more` holds, with its `repeats`."""
    matrices = [
        pd.MultiIndex.from_product(
            [pd.Categorical(extent.names(axis)) for axis in PIPELINE], names=PIPELINE
        )
        .to_frame(index=False)
        .assign(repeats=extent.repeats)
        for extent in manifest.matrices
        if extent.protocol == protocol
    ]
    return (
        stacked([*more, *matrices], order)
        .groupby(PIPELINE, observed=True)["repeats"]
        .max()
        .reset_index()
    )
