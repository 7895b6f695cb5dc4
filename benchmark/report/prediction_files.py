"""Predictions as CSV or Parquet, with the user's other columns as they came."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from skewbench.report.formats import guarded_csv
from skewbench.storage.errors import counted, listed
from skewbench.storage.results.files import parquet_bytes


class Encoded(NamedTuple):
    content: bytes
    notes: list[str]  # where the file differs from the table


def encoded(table: pd.DataFrame, kind: str) -> Encoded:
    return _csv(table) if kind == "csv" else _parquet(table)


def _csv(table: pd.DataFrame) -> Encoded:
    columns = [_for_csv(column) for _, column in table.items()]
    text, guarded = guarded_csv(pd.concat(columns, axis=1))
    if not guarded:
        return Encoded(text.encode(), [])
    note = (
        f"A spreadsheet would take {counted(guarded.total(), 'cell')} for a formula, so each got "
        f"an apostrophe in front, in {_columns_named(list(guarded))}. "
        "For the exact values, write a .parquet file."
    )
    return Encoded(text.encode(), [note])


def _for_csv(column: pd.Series) -> pd.Series:
    """NumPy's numbers are written exactly. All else becomes text here, where the guard sees it."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return column
    if column.dtype.kind == "f" and hasattr(column.dtype, "numpy_dtype"):
        numbers = column.to_numpy(column.dtype.numpy_dtype, na_value=np.nan)
        return pd.Series(numbers, name=column.name)
    return pd.Series(_texts(column), name=column.name, dtype=object)


def _texts(column: pd.Series) -> list[str | None]:
    # NumPy would print an array rounded, and a long one with its middle left out.
    values = (value.tolist() if isinstance(value, np.ndarray) else value for value in column)
    return [None if is_gap else str(value) for value, is_gap in zip(values, column.isna())]


def _parquet(table: pd.DataFrame) -> Encoded:
    arrays, untyped = {}, []
    for name, (_, column) in zip(_distinct(list(table.columns)), table.items()):
        try:
            arrays[name] = pa.array(column)
            parquet_bytes(pa.table({name: arrays[name][:0]}))  # Arrow has types that Parquet lacks
        except (pa.ArrowException, OverflowError, TypeError):
            arrays[name] = pa.array(_texts(column), pa.string())
            untyped.append(name)
    content = parquet_bytes(_with_whole_numbers_marked(pa.table(arrays)))
    if not untyped:
        return Encoded(content, [])
    note = f"No Parquet type fits the values in {_columns_named(untyped)}, so they are text."
    return Encoded(content, [note])


def _distinct(names: list[str]) -> list[str]:
    """Few readers open a Parquet file in which two columns share a name."""
    taken, seen = set(names), Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        while seen[name] > 1 and f"{name} ({seen[name]})" in taken:
            seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _with_whole_numbers_marked(table: pa.Table) -> pa.Table:
    """Or pandas would read whole numbers with a gap as floats, and round the long ones."""
    marked = {
        name: pd.Series(dtype=pd.ArrowDtype(column.type))
        for name, column in zip(table.column_names, table.columns)
        if pa.types.is_integer(column.type) and column.null_count
    }
    if not marked:
        return table
    schema = pa.Schema.from_pandas(pd.DataFrame(marked), preserve_index=False)
    return table.replace_schema_metadata(schema.metadata)


def _columns_named(names: list[str]) -> str:
    quoted = listed((f'"{name}"' for name in names), 40)
    return f"column {quoted}" if len(names) == 1 else f"columns {quoted}"
