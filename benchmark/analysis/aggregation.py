"""From a pipeline's folds to its one score on a data set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.storage.results.keys import AXES
from skewbench.tasks.metrics import METRICS, Counts

PIPELINE = list(AXES)
AGGREGATES = {
    "pooled": "Count-based metrics come from the counts summed over a repeat's folds, and the others "
    "are means over the folds where they are defined.",
    "fold-mean": "Every metric is a mean over the folds where it is defined.",
    "pooled-scores": "Every metric comes from the predictions pooled over a repeat's folds.",
}


def is_counted(metric: str) -> bool:
    return metric in METRICS and METRICS[metric].needs == "counts"


def from_counts(frame: pd.DataFrame, metric: str, *, whole_dataset: bool = False) -> np.ndarray:
    counts = Counts(*(frame[name].to_numpy(float) for name in Counts._fields))
    values: np.ndarray = METRICS[metric].compute(counts)
    if metric == "mcc" and whole_dataset:
        # Its limit for a method that only ever predicts one class. Dropping the data set would flatter it.
        return np.where(
            np.isnan(values) & (counts.tp + counts.fn > 0) & (counts.tn + counts.fp > 0), 0.0, values
        )
    return values


def repeat_totals(cells: pd.DataFrame, averaged: Sequence[str]) -> pd.DataFrame:
    """Sums per pipeline and repeat. Those of a store's pieces add up to those of the whole."""
    columns = {name: cells[name] for name in (*PIPELINE, "repeat", *Counts._fields)}
    columns |= {"done": cells["status"] == "ok", "seen": 1}
    for metric in averaged:
        values = pd.Series(from_counts(cells, metric), cells.index) if is_counted(metric) else cells[metric]
        columns |= {f"sum {metric}": values, f"folds {metric}": values.notna()}
    return add_up(pd.DataFrame(columns))


def add_up(totals: pd.DataFrame) -> pd.DataFrame:
    return totals.groupby([*PIPELINE, "repeat"], observed=True, sort=False).sum().reset_index()


def pipeline_scores(totals: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Each metric's mean over the repeats, and the number of cells done."""
    repeats = totals[[*PIPELINE, "done"]].copy()
    for metric in metrics:
        if f"sum {metric}" in totals:
            repeats[metric] = totals[f"sum {metric}"] / totals[f"folds {metric}"].where(
                lambda count: count > 0
            )
        else:
            repeats[metric] = from_counts(totals, metric, whole_dataset=True)
    groups = repeats.groupby(PIPELINE, observed=True, sort=False)
    return groups[list(metrics)].mean().assign(done=groups["done"].sum()).reset_index()


def fold_scores(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Folds × methods, on one data set. A method has no score where any of its pipelines has none."""
    values = from_counts(cells, metric, whole_dataset=True) if is_counted(metric) else cells[metric]
    groups = cells.assign(value=values).groupby(["repeat", "fold", "method"], observed=True)["value"]
    return groups.mean().where(groups.count() == groups.size()).unstack()
