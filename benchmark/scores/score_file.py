"""Scores made elsewhere: a column per method, or a row per data set and method, and any folds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.notes import Caveat
from skewbench.scores.filters import Filter, filtered, matching
from skewbench.storage.datasets.readers.cells import word
from skewbench.storage.datasets.readers.formats import read_table
from skewbench.storage.datasets.readers.frames import read_frame
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.readers.totals import without_totals
from skewbench.storage.datasets.schema.columns import read_columns
from skewbench.storage.datasets.schema.numbers import holds_numbers, plain_numbers
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, counted, listed, unknown
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.schemes.within import Bootstrap, KFold

UNNAMED = "score"
SAMPLES = ("repeat", "fold", "bootstrap")  # columns that number a data set's scores
Scores = dict[str, pd.DataFrame]  # by metric: data sets, and any folds of theirs, × methods


def read_scores(source: Path | pd.DataFrame) -> Scores:
    if isinstance(source, pd.DataFrame):
        indexed = all(map(pd.api.types.is_numeric_dtype, source.dtypes)) and "dataset" not in source
        table = read_frame(
            "The scores", source.rename_axis("dataset").reset_index() if indexed else source
        )
    else:
        table = read_table(source, ReadOptions())
    if not table.columns or not len(table.columns[0]):
        raise InputError(f"{table.origin}: the table has no rows.")
    table = without_totals(table)
    names = next(
        (i for i, name in enumerate(table.header) if plain(name) in ("dataset", "datasets")), 0
    )
    if (
        not plain(table.header[names]).startswith("dataset")
        and table.header[names]
        and not _is_text(table, names)
    ):
        raise InputError(
            f'{table.origin}: the first column must name the data sets, or one be called "dataset".'
        )
    samples = [i for i, name in enumerate(table.header) if plain(name) in SAMPLES and i != names]
    others = [i for i, name in enumerate(table.header) if name and i != names and i not in samples]
    texts = [i for i in others if _is_text(table, i)]
    datasets = _spelled_alike(table, names) if samples else _names(table, names)
    keys = list(zip(datasets, *(_names(table, i) for i in samples)))
    is_long = len(texts) == 1 and len(others) > 1 and len(set(keys)) < len(keys)
    numeric = [i for i in others if not (is_long and i in texts)]
    table.numeric |= set(numeric)
    columns = read_columns(table, numeric, ReadOptions())
    _check_once(table, "column", [table.header[i] for i in numeric])
    if is_long:
        methods = _names(table, texts[0])
        _check_once(
            table, "pair", [", ".join((*key, method)) for key, method in zip(keys, methods)]
        )
        rows = pd.factorize(pd.Series(keys))[0]
        scores = {
            table.header[i]: pd.Series(columns[i].values, [rows, methods]).unstack()[
                list(dict.fromkeys(methods))
            ]
            for i in numeric
        }
    else:
        _check_once(table, "fold" if samples else "data set", list(map(", ".join, keys)))
        scores = {UNNAMED: pd.DataFrame({table.header[i]: columns[i].values for i in numeric})}
    levels = ["dataset", *(plain(table.header[i]) for i in samples)]
    for frame in scores.values():
        frame.index = pd.MultiIndex.from_tuples(list(dict.fromkeys(keys)), names=levels)
        frame.attrs["notes"] = [Caveat(f"{note[0].upper()}{note[1:]}.") for note in table.notes]
    return scores


def _is_text(table: RawTable, column: int) -> bool:
    return plain_numbers(table.columns[column]) is None and not holds_numbers(table.columns[column])


def _names(table: RawTable, column: int) -> list[str]:
    return [word(name) or str(name or "").strip() for name in table.columns[column].to_pylist()]


def _spelled_alike(table: RawTable, column: int) -> list[str]:
    """A name that is typed for each fold may slip, as a label may."""
    words = table.words(column)
    if words.codes.min() < 0:
        raise table.error(
            int(words.codes.argmin()), column, "names the data set, but this cell is empty."
        )
    return [words.levels[code] for code in words.codes]


def _check_once(table: RawTable, kind: str, labels: list[str]) -> None:
    if repeated := [label for label, count in Counter(labels).items() if count > 1]:
        raise InputError(
            f'{table.origin}: the {kind} "{repeated[0]}" occurs twice. Give one score for each.'
        )


def comparisons_of(
    tables: Scores,
    metrics: Sequence[str],
    lower_is_better: bool,
    where: Filter | None,
    exclude: Filter | None,
    by: str | None,
) -> list[Comparison]:
    if len(metrics) > 1 or (not metrics and len(tables) > 1):
        raise InputError(
            f"Name one metric with --metric. The table of scores holds: {listed(tables)}."
        )
    metric = metrics[0] if metrics else next(iter(tables))
    if not isinstance(metric, str):
        raise InputError("A table of scores holds no predictions to compute a metric from.")
    by_name = {plain(name): frame for name, frame in tables.items()}
    # A metric may name scores that have no name, but not those of another metric.
    is_named = len(tables) > 1 or not by_name.keys().isdisjoint(map(plain, METRICS))
    if plain(metric) not in by_name and is_named:
        raise InputError(unknown("metric in this table", metric, tables))
    scores = by_name.get(plain(metric), next(iter(tables.values())))
    notes = list(scores.attrs["notes"])
    conditions = [dict(chosen or {}) for chosen in (where, exclude)]
    for condition, wanted in zip(conditions, (True, False)):
        if "method" in condition:
            named = matching(list(scores.columns), condition.pop("method"), "method")
            scores = scores.loc[:, scores.columns.isin(named) == wanted]
    datasets = scores.index.get_level_values("dataset")
    scores = scores.iloc[filtered(pd.DataFrame({"dataset": datasets}), *conditions).index]
    means = scores.groupby("dataset", sort=False).mean().rename_axis(None)
    has_gap = scores.isna().any(axis=1).groupby("dataset", sort=False).any()
    if len(gaps := means.index[has_gap.to_numpy()]):
        count = counted(len(gaps), "data set")
        notes.append(Caveat(f"{count} left out, for a missing score: {listed(gaps, 40)}."))
    lower = lower_is_better or (
        metric.casefold() in METRICS and METRICS[metric.casefold()].lower_is_better
    )
    whole = Comparison(means.drop(gaps), "method", lower, {"metric": metric}, tuple(notes))
    has_folds = scores.index.nlevels > 1
    if by is not None and not (by == "dataset" and has_folds):
        raise InputError(
            "A table of scores can be split only by data set, and only if it has a fold column."
        )
    if not has_folds:
        return [whole]
    whole = replace(whole, read_folds=scores.xs)
    if by is None:
        return [
            _on_its_folds(whole, whole.scores.index[0], {}) if len(whole.scores) == 1 else whole
        ]
    return [_on_its_folds(whole, name, {by: name}) for name in whole.scores.index]


def _on_its_folds(whole: Comparison, dataset: str, level: dict[str, str]) -> Comparison:
    folds = whole.folds_of(dataset)
    count = folds.index.get_level_values("fold").nunique() if "fold" in folds.index.names else 1
    scheme = KFold(count) if count > 1 else Bootstrap()
    return replace(
        whole,
        scores=whole.scores.loc[[dataset]],
        labels=level | whole.labels,
        notes=(*whole.notes, f"The scores are taken to be of {scheme.in_words()}."),
        folds=folds,
        test_to_train=scheme.test_to_train(1, count - 1),
    )
