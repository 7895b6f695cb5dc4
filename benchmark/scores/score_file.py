"""Scores made elsewhere: one column per method, or one row per data set and method."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.notes import Caveat
from skewbench.scores.filters import Filter, filtered, matching
from skewbench.storage.datasets.cells import word
from skewbench.storage.datasets.columns import read_columns
from skewbench.storage.datasets.formats import read_table
from skewbench.storage.datasets.frames import read_frame
from skewbench.storage.datasets.numbers import holds_numbers, plain_numbers
from skewbench.storage.datasets.raw import RawTable, plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.datasets.totals import without_totals
from skewbench.storage.errors import InputError, counted, listed, unknown
from skewbench.tasks.metrics import METRICS

UNNAMED = "score"
Scores = dict[str, pd.DataFrame]  # by metric, data sets × methods


def read_scores(source: Path | pd.DataFrame) -> Scores:
    if isinstance(source, pd.DataFrame):
        indexed = all(map(pd.api.types.is_numeric_dtype, source.dtypes)) and "dataset" not in source
        table = read_frame("The scores", source.rename_axis("dataset").reset_index() if indexed else source)
    else:
        table = read_table(source, ReadOptions())
    if not table.columns or not len(table.columns[0]):
        raise InputError(f"{table.origin}: the table has no rows.")
    table = without_totals(table)
    names = next((i for i, name in enumerate(table.header) if plain(name) in ("dataset", "datasets")), 0)
    if (
        not plain(table.header[names]).startswith("dataset")
        and table.header[names]
        and not _is_text(table, names)
    ):
        raise InputError(
            f'{table.origin}: the first column must name the data sets, or one be called "dataset".'
        )
    others = [i for i, name in enumerate(table.header) if name and i != names]
    datasets, texts = _names(table, names), [i for i in others if _is_text(table, i)]
    is_long = len(texts) == 1 and len(others) > 1 and len(set(datasets)) < len(datasets)
    numeric = [i for i in others if not (is_long and i in texts)]
    table.numeric |= set(numeric)
    columns = read_columns(table, numeric, ReadOptions())
    _check_once(table, "column", [table.header[i] for i in numeric])
    if is_long:
        methods = _names(table, texts[0])
        _check_once(table, "pair", [f"{dataset}, {method}" for dataset, method in zip(datasets, methods)])
        order = {"index": list(dict.fromkeys(datasets)), "columns": list(dict.fromkeys(methods))}
        scores = {
            table.header[i]: pd.Series(columns[i].values, [datasets, methods]).unstack().reindex(**order)
            for i in numeric
        }
    else:
        _check_once(table, "data set", datasets)
        scores = {UNNAMED: pd.DataFrame({table.header[i]: columns[i].values for i in numeric}, datasets)}
    for frame in scores.values():
        frame.attrs["notes"] = [Caveat(f"{note[0].upper()}{note[1:]}.") for note in table.notes]
    return scores


def _is_text(table: RawTable, column: int) -> bool:
    return plain_numbers(table.columns[column]) is None and not holds_numbers(table.columns[column])


def _names(table: RawTable, column: int) -> list[str]:
    return [word(name) or str(name or "").strip() for name in table.columns[column].to_pylist()]


def _check_once(table: RawTable, kind: str, labels: list[str]) -> None:
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(f'{table.origin}: the {kind} "{repeated[0]}" occurs twice. Give one score for each.')


def comparison_of(
    tables: Scores,
    metrics: Sequence[str],
    lower_is_better: bool,
    where: Filter | None,
    exclude: Filter | None,
) -> Comparison:
    if len(metrics) > 1 or (not metrics and len(tables) > 1):
        raise InputError(f"Name one metric with --metric. The table of scores holds: {listed(tables)}.")
    metric = metrics[0] if metrics else next(iter(tables))
    by_name = {plain(name): frame for name, frame in tables.items()}
    if plain(metric) not in by_name and len(tables) > 1:
        raise InputError(unknown("metric in this table", metric, tables))
    scores = by_name.get(plain(metric), next(iter(tables.values())))
    notes = list(scores.attrs["notes"])
    conditions = [dict(one or {}) for one in (where, exclude)]
    for condition, wanted in zip(conditions, (True, False)):
        if "method" in condition:
            named = matching(list(scores.columns), condition.pop("method"), "method")
            scores = scores.loc[:, scores.columns.isin(named) == wanted]
    scores = scores.loc[filtered(pd.DataFrame({"dataset": scores.index}), *conditions)["dataset"]]
    gaps = scores.index[scores.isna().any(axis=1)]
    if len(gaps):
        notes.append(
            Caveat(f"{counted(len(gaps), 'data set')} left out, for a missing score: {listed(gaps, 40)}.")
        )
    lower = lower_is_better or (metric.casefold() in METRICS and METRICS[metric.casefold()].lower_is_better)
    return Comparison(scores.drop(gaps), "method", lower, {"metric": metric}, tuple(notes))
