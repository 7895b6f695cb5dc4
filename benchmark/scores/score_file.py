"""Scores made elsewhere: a data set column, and one column per method."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.notes import Caveat
from skewbench.scores.filters import Filter, filtered, matching
from skewbench.storage.datasets import cells
from skewbench.storage.datasets.assemble import read_columns
from skewbench.storage.datasets.formats import read_table
from skewbench.storage.datasets.frames import read_frame
from skewbench.storage.datasets.raw import plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, counted, listed
from skewbench.tasks.metrics import METRICS


def read_scores(source: Path | pd.DataFrame) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        indexed = all(map(pd.api.types.is_numeric_dtype, source.dtypes)) and "dataset" not in source
        table = read_frame("The scores", source.rename_axis("dataset").reset_index() if indexed else source)
    else:
        table = read_table(source, ReadOptions())
    names = next((i for i, name in enumerate(table.header) if plain(name) in ("dataset", "datasets")), 0)
    methods = [i for i, name in enumerate(table.header) if name and i != names]
    if (
        not plain(table.header[names]).startswith("dataset")
        and table.header[names]
        and cells.plain_numbers(table.columns[names]) is not None
    ):
        raise InputError(
            f'{table.origin}: the first column must name the data sets, or one be called "dataset".'
        )
    table.numeric |= set(methods)
    values, _ = read_columns(table, methods, ReadOptions())
    datasets = [cells.word(name, fold_case=False) or "" for name in table.columns[names].to_pylist()]
    for kind, labels in (("data set", datasets), ("method", [table.header[i] for i in methods])):
        if repeated := [label for label, count in Counter(labels).items() if count > 1]:
            raise InputError(
                f'{table.origin}: the {kind} "{repeated[0]}" occurs twice. Give one score per data set '
                "and method."
            )
    return pd.DataFrame({table.header[i]: values[i] for i in methods}, datasets)


def comparison_of(
    scores: pd.DataFrame,
    metrics: Sequence[str],
    lower_is_better: bool,
    where: Filter | None,
    exclude: Filter | None,
) -> Comparison:
    if len(metrics) > 1:
        raise InputError("A table of scores holds one metric.")
    metric = metrics[0] if metrics else "score"
    conditions = [dict(one or {}) for one in (where, exclude)]
    for condition, wanted in zip(conditions, (True, False)):
        if "method" in condition:
            named = matching(list(scores.columns), condition.pop("method"), "method")
            scores = scores.loc[:, scores.columns.isin(named) == wanted]
    scores = scores.loc[filtered(pd.DataFrame({"dataset": scores.index}), *conditions)["dataset"]]
    gaps = scores.index[scores.isna().any(axis=1)]
    notes = (
        (Caveat(f"{counted(len(gaps), 'data set')} left out, for a missing score: {listed(gaps, 40)}."),)
        if len(gaps)
        else ()
    )
    lower = lower_is_better or (metric.casefold() in METRICS and METRICS[metric.casefold()].lower_is_better)
    return Comparison(scores.drop(gaps), "method", lower, {"metric": metric}, notes)
