"""Metrics from stored predictions, with no refit."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.tasks.metrics import Counts

# Labels, scores, predicted classes, sizes, and whether the scores are probabilities.
Scorer = Callable[[np.ndarray, np.ndarray, np.ndarray, np.ndarray | None, bool], float]


def row_groups(frame: pd.DataFrame, keys: Sequence[str]) -> tuple[pd.DataFrame, Iterator[np.ndarray]]:
    """The distinct keys, and the positions of the rows that have each."""
    number = frame.groupby(list(keys), observed=True, sort=False).ngroup().to_numpy()
    order = np.argsort(number, kind="stable")
    starts = np.flatnonzero(np.diff(number[order], prepend=-1))
    rows = (order[start:end] for start, end in zip(starts, [*starts[1:], len(order)]))
    return frame.iloc[order[starts]][list(keys)].reset_index(drop=True), rows


def rescore(
    cells: pd.DataFrame, predictions: pd.DataFrame, scorers: Mapping[str, Scorer], *, pool_folds: bool
) -> pd.DataFrame:
    """The cells with their counts and these metrics taken from the predictions given."""
    cell_keys = [*PIPELINE, "repeat", "fold"]
    label, predicted = predictions["label"].to_numpy(np.int64), predictions["predicted"].to_numpy(np.int64)
    kinds = {"tp": 3, "fp": 1, "tn": 0, "fn": 2}
    marks = predictions[cell_keys].assign(
        **{name: 2 * label + predicted == kinds[name] for name in Counts._fields}
    )
    counts = marks.groupby(cell_keys, observed=True, sort=False).sum().reset_index()
    cells = cells.drop(columns=[*Counts._fields, *scorers], errors="ignore").merge(
        counts, how="left", on=cell_keys
    )

    keys = cell_keys[:-1] if pool_folds else cell_keys
    scored, groups = row_groups(predictions, keys)
    kind = cells.groupby(keys, observed=True)["probabilities"].any()
    are_probabilities = scored.merge(kind.reset_index(), how="left", on=keys)["probabilities"].eq(True)
    score, size = predictions["score"].to_numpy(), predictions["size"].to_numpy()
    values = []
    for rows, is_probability in zip(groups, are_probabilities):
        sizes = None if np.isnan(size[rows]).any() else size[rows]
        values.append(
            [
                one(label[rows], score[rows], predicted[rows], sizes, is_probability)
                for one in scorers.values()
            ]
        )
    scored[list(scorers)] = np.array(values, dtype=float).reshape(len(scored), len(scorers))
    return cells.merge(scored, how="left", on=keys)
