"""What came of each cell, and its rows in the store."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Self

import numpy as np
import pyarrow as pa

from skewbench.storage.privacy import FREE_TEXT, anonymous
from skewbench.storage.results.keys import KEY, NAMES
from skewbench.storage.results.naming import RESULTS
from skewbench.storage.results.parts import Part
from skewbench.tasks.metrics import STORED_METRICS
from skewbench.tasks.metrics.many_classes import ClassCounts
from skewbench.tasks.metrics.two_classes import Counts, recall
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.steps.failure import Failure


def _list_of(kind: pa.DataType) -> pa.DataType:
    # Parquet's own name, so that a stored list has the same type.
    return pa.list_(pa.field("element", kind))


SECONDS = ("balance_seconds", "select_seconds", "fit_seconds")
KEY_TYPES = {name: pa.string() if name in NAMES else pa.int32() for name in KEY}
RESULT_TYPES = (
    {"status": pa.string(), "error": pa.string()}
    | dict.fromkeys(Counts._fields, pa.int64())
    | dict.fromkeys(STORED_METRICS, pa.float64())
    | dict.fromkeys(("n_train", "n_balanced", "n_test", "n_features"), pa.int64())
    | {"features": _list_of(pa.string()), "tuned": pa.string()}
    | dict.fromkeys(SECONDS, pa.float64())
    | dict.fromkeys(("warnings", "engine", "host", "run"), pa.string())
    | {"confusion": _list_of(_list_of(pa.int64())), "recalls": _list_of(pa.float64())}
)
# The columns, after the cell's key, of each table in `naming.DETAILS`.
DETAIL_TYPES = {
    "predictions": {
        "row": pa.int64(),
        "label": pa.int8(),
        "score": pa.float64(),
        "predicted": pa.int8(),
        "size": pa.float64(),
        "synthetic": pa.bool_(),
        "scores": _list_of(pa.float64()),
    },
    "importances": {"feature": pa.string(), "importance": pa.float64(), "sd": pa.float64()},
    "tracebacks": {"traceback": pa.string()},
}
Columns = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    values: dict[str, Any]  # by column of the results
    # By table. NaN, and a `row` of -1, are null.
    details: dict[str, Columns] = field(default_factory=dict)

    @classmethod
    def failed(cls, cell: Cell, failure: Failure, values: Mapping[str, Any] | None = None) -> Self:
        row = {**(values or {}), "status": failure.status, "error": failure.error}
        rows = {"traceback": np.array([failure.traceback], dtype=object)}
        return cls(cell, row, {"tracebacks": rows} if failure.traceback else {})


def as_part(outcomes: Sequence[Outcome], host: str, run: str) -> Part:
    keys = pa.table(
        dict(zip(KEY, zip(*(outcome.cell for outcome in outcomes)))), pa.schema(KEY_TYPES)
    )
    columns: dict[str, Any] = {
        name: [outcome.values.get(name) for outcome in outcomes] for name in RESULT_TYPES
    }
    columns |= _from_confusions(columns["confusion"])
    columns |= {"host": [host] * len(outcomes), "run": [run] * len(outcomes)}
    tables = {RESULTS: _table(keys, columns, RESULT_TYPES, host)}

    for table in dict.fromkeys(table for outcome in outcomes for table in outcome.details):
        tables[table] = _details(table, outcomes, keys, host)
    return Part.of(tables)


def _details(table: str, outcomes: Sequence[Outcome], keys: pa.Table, host: str) -> pa.Table:
    held = {
        i: outcome.details[table] for i, outcome in enumerate(outcomes) if table in outcome.details
    }
    names, types = list(next(iter(held.values()))), DETAIL_TYPES[table]
    assert set(names) <= set(types), f"DETAIL_TYPES lacks a column of {table}"
    lengths = [len(rows[names[0]]) for rows in held.values()]
    joined = {name: np.concatenate([rows[name] for rows in held.values()]) for name in names}
    return _table(keys.take(np.repeat(list(held), lengths)), joined, types, host)


def _from_confusions(matrices: list[np.ndarray | None]) -> dict[str, Any]:
    """The columns that follow from the confusion matrices of some cells of one data set."""
    size = max((len(matrix) for matrix in matrices if matrix is not None), default=2)
    stacked = np.array(
        [np.full((size, size), np.nan) if matrix is None else matrix for matrix in matrices], float
    )
    by_class = ClassCounts.from_confusion(stacked)
    counts = by_class if size > 2 else Counts(*(count[:, 1] for count in by_class))
    return {
        "confusion": [None if matrix is None else matrix.tolist() for matrix in matrices],
        "recalls": [
            None if matrix is None else recalls
            for matrix, recalls in zip(matrices, recall(by_class).tolist())
        ],
        **(counts._asdict() if size == 2 else {}),
        **{
            name: metric.of_counts(counts)
            for name, metric in STORED_METRICS.items()
            if metric.needs == "counts"
        },
    }


def _table(
    keys: pa.Table, columns: Mapping[str, Any], types: Mapping[str, Any], host: str
) -> pa.Table:
    cleaned = cache(lambda text: text and anonymous(text, host))

    def array(name: str, kind: pa.DataType) -> pa.Array:
        if (values := columns.get(name)) is None:
            return pa.nulls(len(keys), kind)
        if isinstance(values, np.ndarray) and values.ndim == 2:
            return pa.ListArray.from_arrays(
                np.arange(0, values.size + 1, values.shape[1]), values.ravel(), kind
            )
        values = list(map(cleaned, values)) if name in FREE_TEXT else values
        return pa.array(
            values, kind, mask=np.less(values, 0) if name == "row" else None, from_pandas=True
        )

    return pa.table([*keys.columns, *map(array, types, types.values())], [*KEY, *types])
