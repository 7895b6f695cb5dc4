"""Large, regular CSV files. Parsing straight to numbers is several times faster than via text."""

import re
import warnings

import pandas as pd
import pyarrow as pa

from skewbench.storage.datasets.dataset import NAMING_ROLES
from skewbench.storage.datasets.readers.cells import MISSING, is_number, word
from skewbench.storage.datasets.readers.raw import plain
from skewbench.storage.datasets.source import ReadOptions

PLAIN_NUMBER = re.compile(r" *-?[\d.]+([eE][-+]?\d+)? *")


def read_bulk(
    file: str | pa.BufferReader,
    skipped: int,
    separator: str,
    header: list[str] | None,
    sample: list[list[str]],
    options: ReadOptions,
) -> list[pa.Array] | None:
    """The columns from below the `skipped` lines, or None for a file with anything irregular.

    The careful reader then explains that.
    """
    header = header or [str(position + 1) for position in range(len(sample[0]))]
    commas = any("," in cell and is_number(cell.strip()) for row in sample for cell in row)
    if (
        commas
        or options.decimal == ","
        or separator not in ",\t|"
        or {len(row) for row in sample} != {len(header)}
    ):
        return None
    naming = [getattr(options, role) or "" for role in NAMING_ROLES]
    as_text = {plain(name) for name in (*options.categorical, *naming)}
    numbers = {
        index
        for index, (name, *cells) in enumerate(zip(header, *sample))
        if plain(name) not in as_text
        and all(word(cell) is None or PLAIN_NUMBER.fullmatch(cell) for cell in cells)
    }
    text_types = {index: object for index in range(len(header)) if index not in numbers}
    marks = [*MISSING, *map(str.upper, MISSING)]
    try:
        with warnings.catch_warnings(action="ignore"):  # of mixed types, which are looked for below
            frame = pd.read_csv(
                file,
                skiprows=skipped,
                sep=separator,
                header=None,
                dtype=text_types or None,
                keep_default_na=False,
                # Text stays as written, as in a small file: NA may be Namibia.
                na_values=marks if len(numbers) == len(header) else dict.fromkeys(numbers, marks),
            )
    except ValueError:
        return None
    kinds = [dtype.kind for dtype in frame.dtypes]
    if len(kinds) != len(header) or any(kinds[index] not in "fiu" for index in numbers):
        return None
    # pandas pads a short row without a word, which shows as a gap in the last column.
    last = frame.iloc[:, -1]
    if (last.isna() | (last == "")).any():
        return None
    return [
        pa.array(column.to_numpy(float))
        if i in numbers
        else pa.array(column.to_numpy(na_value=""), pa.string())
        for i, column in frame.items()
    ]
