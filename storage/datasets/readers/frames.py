"""Typed tables: DataFrames and Parquet files."""

from functools import partial

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from skewbench.storage.datasets.readers.limits import check_shape
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.datasets.source import ReadOptions

# The same type in a Parquet file, in a layout that pandas can work with.
WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}


def read_parquet(origin: str, content: bytes, options: ReadOptions) -> RawTable:
    # In Arrow's own memory, which its threads can let go of while Python exits.
    (copy := pa.BufferOutputStream()).write(content)
    file = pq.ParquetFile(copy.getvalue())
    check_shape(origin, file.metadata.num_rows, file.metadata.num_columns)
    table = read_frame(origin, file.read().to_pandas())
    table.originals = partial(_in_arrow_types, file)
    return table


def _in_arrow_types(file: pq.ParquetFile, positions: list[int]) -> pd.DataFrame:
    """NumPy's types would not do: they turn whole numbers with a gap into floats."""
    stored = file.read()
    index_names = (stored.schema.pandas_metadata or {}).get("index_columns", [])
    data_columns = [i for i, name in enumerate(stored.column_names) if name not in index_names]
    return pd.DataFrame({i: _for_pandas(stored[data_columns[i]]) for i in positions})


def _for_pandas(column: pa.ChunkedArray) -> pd.arrays.ArrowExtensionArray:
    for view, plain_layout in WITHOUT_VIEWS.items():
        if column.type == view:
            column = column.cast(plain_layout)
    return pd.arrays.ArrowExtensionArray(column)


def read_frame(origin: str, frame: pd.DataFrame) -> RawTable:
    check_shape(origin, *frame.shape)
    header = [str(name).strip() for name in frame.columns]
    table = RawTable(origin, header, [], lambda row: f"index {frame.index[row]}")
    table.originals = lambda positions: frame.iloc[:, positions]
    for index, (_, column) in enumerate(frame.items()):
        is_number = pd.api.types.is_any_real_numeric_dtype(column)
        # Beyond 2⁵³ a float would merge whole numbers, such as the long ids of groups.
        if is_number and not (column.dtype.kind in "iu" and (column.abs() > 2**53).any()):
            table.columns.append(pa.array(column.to_numpy(float, na_value=float("nan"))))
            continue
        if isinstance(column.dtype, pd.CategoricalDtype):
            table.nominal.add(index)
        text = column.astype(object).map(str).to_numpy(object)
        table.columns.append(pa.array(text, pa.string(), mask=column.isna().to_numpy()))
    return table
