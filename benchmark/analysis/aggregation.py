"""From a pipeline's folds to its one score on a data set."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from skewbench.storage.results.keys import AXES
from skewbench.tasks.metrics.many_classes import ClassCounts
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import Counts

PIPELINE = list(AXES)
ERRORS = ("tp", "fp", "fn")
AGGREGATES = {
    "pooled": "Count-based metrics come from the counts summed over a repeat's folds, and the "
    "others are means over the folds where they are defined.",
    "fold-mean": "Every metric is a mean over the folds where it is defined.",
    "pooled-scores": "Every metric comes from the predictions pooled over a repeat's folds.",
}


def counts_in(frame: pd.DataFrame) -> Counts:
    return Counts(*(frame[name].to_numpy(float) for name in Counts._fields))


def with_class_counts(cells: pd.DataFrame) -> pd.DataFrame:
    """The confusion matrices of many classes as columns that can be summed, such as "tp of 0"."""
    if "confusion" not in cells:
        return cells
    many = np.asarray(cells["tp"].isna() & cells["confusion"].notna())
    matrices = [np.array(list(matrix)) for matrix in cells["confusion"][many]]
    n_classes = max(map(len, matrices), default=0)
    stacked = np.zeros((len(cells), n_classes, n_classes))
    for position, matrix in zip(np.flatnonzero(many), matrices):
        stacked[position, : len(matrix), : len(matrix)] = matrix
    counts = ClassCounts.from_confusion(stacked)
    columns = {
        f"{kind} of {label}": column
        for kind in ERRORS
        for label, column in enumerate(getattr(counts, kind).T)
    }
    return pd.concat([cells.drop(columns="confusion"), pd.DataFrame(columns, cells.index)], axis=1)


def _class_columns(frame: pd.DataFrame, kind: str) -> list[str]:
    return [name for name in frame.columns if name.startswith(f"{kind} of ")]


def counted_in(
    frame: pd.DataFrame, metric: NamedMetric, *, whole_dataset: bool = False
) -> np.ndarray:
    """A count-based metric of each row, however many classes its data set has."""
    values: np.ndarray = metric.of_counts(counts_in(frame), whole_dataset=whole_dataset)
    if not _class_columns(frame, "tp"):
        return values
    errors = (frame[_class_columns(frame, kind)].fillna(0).to_numpy(float) for kind in ERRORS)
    counts = ClassCounts.from_errors(*errors)
    of_many_classes = metric.of_counts(counts, whole_dataset=whole_dataset)
    return np.where(counts.tested.any(axis=1), of_many_classes, values)


def repeat_totals(cells: pd.DataFrame, averaged: Sequence[NamedMetric]) -> pd.DataFrame:
    """Sums per pipeline and repeat. Those of a store's pieces add up to those of the whole."""
    counts = [*Counts._fields, *(name for kind in ERRORS for name in _class_columns(cells, kind))]
    columns = {name: cells[name] for name in (*PIPELINE, "repeat", *counts)}
    columns |= {"done": cells["status"] == "ok", "seen": 1}
    for metric in averaged:
        values = counted_in(cells, metric) if metric.is_counted else cells[metric.name]
        columns |= {f"sum {metric.name}": values, f"folds {metric.name}": pd.notna(values)}
    return add_up(pd.DataFrame(columns))


def add_up(totals: pd.DataFrame) -> pd.DataFrame:
    return totals.groupby([*PIPELINE, "repeat"], observed=True, sort=False).sum().reset_index()


def pipeline_scores(totals: pd.DataFrame, metrics: Mapping[str, NamedMetric]) -> pd.DataFrame:
    """Each metric's mean over the repeats, and the number of cells done."""
    repeats = totals[[*PIPELINE, "done"]].copy()
    for name, metric in metrics.items():
        if f"sum {name}" in totals:
            folds = totals[f"folds {name}"]
            repeats[name] = totals[f"sum {name}"] / folds.where(folds > 0)
        else:
            repeats[name] = counted_in(totals, metric, whole_dataset=True)
    groups = repeats.groupby(PIPELINE, observed=True, sort=False)
    return groups[list(metrics)].mean().assign(done=groups["done"].sum()).reset_index()


def fold_scores(cells: pd.DataFrame, metric: NamedMetric) -> pd.DataFrame:
    """Folds × methods, on one data set. A method has no score where a pipeline of it has none."""
    if metric.is_counted:
        scored = cells.assign(value=counted_in(cells, metric, whole_dataset=True))
    else:
        scored = cells.assign(value=cells[metric.name])
    groups = scored.groupby(["repeat", "fold", "method"], observed=True)["value"]
    return groups.mean().where(groups.count() == groups.size()).unstack()
