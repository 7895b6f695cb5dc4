"""The columns that identify a cell, and sets of cells."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

FACTORS = ("balancer", "selector", "classifier")
AXES = ("dataset", *FACTORS)
NAMES = (*AXES, "protocol")
KEY = (*NAMES, "repeat", "fold")


def cell_keys(table: pa.Table) -> pa.Array:
    parts = [table[column].cast(pa.string()) for column in KEY]
    return pc.binary_join_element_wise(*parts, "\0").combine_chunks()


def positions(table: pa.Table, column: str, names: Sequence[str]) -> np.ndarray:
    """Where each row's name stands among `names`, or -1."""
    coded = table[column].combine_chunks().dictionary_encode()
    found = pc.index_in(coded.dictionary, pa.array(names, pa.string())).fill_null(-1)
    return np.asarray(np.asarray(found)[np.asarray(coded.indices)])


def is_finished(results: pa.Table) -> np.ndarray:
    return np.asarray(positions(results, "status", ["ok"]) == 0)


def among(table: pa.Table, keys: pa.Array) -> np.ndarray:
    """Which rows belong to these cells."""
    return np.asarray(pc.is_in(cell_keys(table), keys))


def without(table: pa.Table, keys: pa.Array) -> pa.Table:
    return table.filter(~among(table, keys)) if len(keys) else table


def superseded(parts: Sequence[pa.Array]) -> list[pa.Array]:
    """Of each part's cells, those that a later part holds too."""
    seen: set[str] = set()
    found = []
    for part in reversed(parts):
        keys = set(part.to_pylist())
        found.append(pa.array(keys & seen, pa.string()))
        seen |= keys
    return found[::-1]
