"""What came of each cell, and its rows in the store."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from skewbench.storage.results.keys import KEY, NAMES
from skewbench.storage.results.parts import Part
from skewbench.tasks.metrics import METRICS, Counts
from skewbench.tasks.plan import Cell

KEY_TYPES = {name: pa.string() if name in NAMES else pa.int32() for name in KEY}
RESULTS = pa.schema(
    KEY_TYPES
    | {"status": pa.string(), "error": pa.string()}
    | dict.fromkeys(Counts._fields, pa.int64())
    | dict.fromkeys(METRICS, pa.float64())
    | dict.fromkeys(("n_train", "n_balanced", "n_test", "n_features"), pa.int64())
    | {"features": pa.list_(pa.field("element", pa.string())), "tuned": pa.string()}
    | dict.fromkeys(("balance_seconds", "select_seconds", "fit_seconds"), pa.float64())
    | dict.fromkeys(("warnings", "engine", "host", "run"), pa.string())
)
PER_ROW = {
    "row": pa.int64(),
    "label": pa.int8(),
    "score": pa.float64(),
    "predicted": pa.int8(),
    "size": pa.float64(),
}


@dataclass(frozen=True)
class Outcome:
    cell: Cell
    values: dict[str, Any]  # by column of RESULTS
    rows: dict[str, np.ndarray] = field(default_factory=dict)  # by column of PER_ROW; row -1 is synthetic


def as_part(outcomes: Sequence[Outcome], host: str, run: str) -> Part:
    keys = pa.table(dict(zip(KEY, zip(*(outcome.cell for outcome in outcomes)))), pa.schema(KEY_TYPES))
    columns: dict[str, Any] = {
        name: [outcome.values.get(name) for outcome in outcomes] for name in RESULTS.names
    }
    counts = Counts(*(np.array(columns[name], dtype=float) for name in Counts._fields))
    columns |= {name: metric.compute(counts) for name, metric in METRICS.items() if metric.needs == "counts"}
    columns |= {"host": [host] * len(outcomes), "run": [run] * len(outcomes)}
    arrays = [
        keys[f.name] if f.name in KEY else pa.array(columns[f.name], f.type, from_pandas=True)
        for f in RESULTS
    ]

    lengths = [len(outcome.rows.get("row", ())) for outcome in outcomes]
    predictions = keys.take(np.repeat(np.arange(len(outcomes)), lengths))
    for name, kind in PER_ROW.items():
        pieces = [outcome.rows[name] for outcome in outcomes if outcome.rows]
        values = np.concatenate(pieces) if pieces else np.empty(0, kind.to_pandas_dtype())
        predictions = predictions.append_column(
            name, pa.array(values, kind, mask=values < 0 if name == "row" else np.isnan(values))
        )
    predictions = predictions.append_column("synthetic", predictions["row"].is_null())
    return Part.of(pa.Table.from_arrays(arrays, schema=RESULTS), predictions)
