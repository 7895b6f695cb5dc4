"""From columns of text to a table."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.datasets.readers.cells import tidy
from skewbench.storage.datasets.readers.raw import RawTable


def grid_table(
    origin: str,
    header: Sequence[str] | None,
    columns: list[pa.Array],
    address_of: Callable[[int], str],
) -> RawTable:
    """The table without its empty rows. With no header, the filled columns are numbered."""
    blank = np.arange(len(columns[0]))
    for column in columns:
        if len(blank):
            blank = blank[_is_blank(column.take(blank))]
    if header is None:
        columns = [column for column in columns if not _is_blank(column).all()]
    names = [
        " ".join(tidy(name).split()) for name in header or map(str, range(1, len(columns) + 1))
    ]
    table = RawTable(origin, names, columns, address_of, has_header=header is not None)
    return table.take(np.delete(np.arange(len(columns[0])), blank)) if len(blank) else table


def _is_blank(cells: pa.Array) -> np.ndarray:
    is_text = cells.type == pa.string()
    return np.asarray(pc.equal(pc.utf8_trim_whitespace(cells), "") if is_text else cells.is_null())
