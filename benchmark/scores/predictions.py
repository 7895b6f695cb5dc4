"""A store's predictions, cell by cell, so that memory does not grow with their number."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.rescoring import Tested
from skewbench.storage.results.naming import partition_of
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics.named_metric import Predictions

CELL = [*PIPELINE, "repeat", "fold"]


def tested(
    store: Store,
    protocol: str,
    cells: pd.DataFrame,
    *,
    real_only: bool = False,
    with_sources: bool = False,
) -> Iterator[Tested]:
    """For cells of one data set, with their `n_test`: the predictions of each that has all."""
    partition = partition_of(dataset := cells["dataset"].iloc[0], protocol)
    score = "scores" if store.manifest().is_multiclass(dataset) else "score"
    names = ["synthetic", "label", score, "predicted", "size"]
    if with_sources:
        names.append("row")
    pieces = store.scan("predictions", names, partition)
    expected = cells["n_test"].to_numpy(float)
    held: list[list[np.ndarray]] = []
    last, count = -1, 0
    for position, columns in _stretches(pieces, names, pd.MultiIndex.from_frame(cells[CELL])):
        # A cell's rows lie together, but may run on from one piece into the next.
        if position != last:
            held, count, last = [], 0, position
        held.append(columns)
        count += len(columns[0])
        if count == expected[position]:
            synthetic, *whole = columns if len(held) == 1 else map(np.concatenate, zip(*held))
            whole = [column[~synthetic] for column in whole] if real_only else whole
            sources = whole.pop() if with_sources else None
            yield Tested([position], Predictions(*whole), sources)


def _as_array(column: pa.ChunkedArray) -> np.ndarray:
    if pa.types.is_list(column.type):
        return np.asarray(column.combine_chunks().flatten().to_numpy().reshape(len(column), -1))
    return np.asarray(column.to_numpy())


def _stretches(
    pieces: Iterable[pa.Table], names: list[str], cells: pd.MultiIndex
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each stretch of rows that belong to one of the cells, with that cell's position."""
    for piece in pieces:
        changes = np.zeros(len(piece) - 1, dtype=bool)
        for name in CELL:
            codes = np.asarray(piece[name].combine_chunks().dictionary_encode().indices)
            changes |= codes[1:] != codes[:-1]
        starts = np.r_[0, np.flatnonzero(changes) + 1]
        heads = pd.MultiIndex.from_frame(
            piece.select(CELL).take(starts).to_pandas(use_threads=False)
        )
        columns = [_as_array(piece[name]) for name in names]
        for position, start, end in zip(
            cells.get_indexer(heads).tolist(), starts, [*starts[1:], len(piece)]
        ):
            if position >= 0:
                yield position, [column[start:end] for column in columns]
