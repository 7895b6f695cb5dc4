"""From a raw table to a data set: labels, features, and the columns with other roles."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Findings
from skewbench.storage.datasets.inference import left_out
from skewbench.storage.datasets.inference.duplicates import settle_duplicates
from skewbench.storage.datasets.inference.labels import Labels, find_labels
from skewbench.storage.datasets.inference.misspelling import as_written
from skewbench.storage.datasets.inference.role_columns import (
    THE_TIME,
    RoleColumns,
    add_names,
    add_size,
    find_role_columns,
    naming_columns,
)
from skewbench.storage.datasets.inference.times import holds_dates
from skewbench.storage.datasets.provenance import FileLayout, Lineage, Provenance
from skewbench.storage.datasets.read_keys import LAYOUT_KEYS
from skewbench.storage.datasets.readers.cells import Words
from skewbench.storage.datasets.readers.raw import Declared, RawTable
from skewbench.storage.datasets.readers.totals import without_totals
from skewbench.storage.datasets.schema.columns import Column, read_columns
from skewbench.storage.datasets.schema.numbers import without_marks
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed


class _Choice(NamedTuple):
    """What becomes of each column but the target, by its position."""

    features: dict[int, Column]
    reasons: dict[int, str]  # why the others are no features
    vouched: set[int]


def assemble(
    name: str, table: RawTable, options: ReadOptions, declared: Declared | None = None
) -> Dataset:
    """Where a collection has `declared` the columns, nothing is guessed."""
    table.check_has_rows()
    if options.missing:
        table = replace(
            table, columns=[without_marks(column, options.missing) for column in table.columns]
        )
    if not declared and not table.splits:
        table = without_totals(table)
    if declared:
        table = table.declaring(declared)
        usual = {"time": options.time or declared.time, "size": options.size or declared.size}
        options = options.model_copy(update=usual)
    labels = find_labels(table, options)
    role_columns = find_role_columns(table, options, labels.column, guess=not declared)
    features, reasons, vouched = _choose_features(table, options, labels, role_columns, declared)
    by_reason = _by_reason(table, reasons)
    _check_features(table, list(features), by_reason)
    add_size(role_columns, table, options, features)
    add_names(role_columns, table, options)

    target = table.header[labels.column]
    categories = {table.header[i]: column.words for i, column in features.items() if column.words}
    merged = _on_merged_spellings({target: labels.words, **categories})
    labels_are_vouched = labels.column in table.named(options.categorical)
    dataset = Dataset(
        name=name,
        X=_matrix([column.values for column in features.values()]),
        y=labels.y,
        features=tuple(table.header[i] for i in features),
        rows=np.arange(len(labels.y)),
        classes=labels.classes,
        categories={feature: tuple(words.levels) for feature, words in categories.items()},
        roles=role_columns.per_row,
        size_parts=role_columns.size_parts,
        splits=role_columns.splits,
        provenance=Provenance(
            source=table.origin,
            layout=_layout(table, options),
            target=target,
            positive=labels.positive,
            time_column=role_columns.time_column,
            states_folds=bool(table.splits or options.fold_column),
        ),
        lineage=Lineage(releases=role_columns.releases),
        findings=Findings(
            notes=(*table.notes, *merged, *_on_other_dates(table, reasons)),
            left_out=by_reason,
            doubts=role_columns.doubts,
            vouched=frozenset(table.header[i] for i in vouched),
            labels=None if labels_are_vouched else as_written(table, labels),
        ),
    )
    return settle_duplicates(dataset, options.duplicates)


def _choose_features(
    table: RawTable,
    options: ReadOptions,
    labels: Labels,
    role_columns: RoleColumns,
    declared: Declared | None,
) -> _Choice:
    others = [i for i in range(len(table.header)) if i != labels.column]
    kept = table.named(options.keep)
    vouched = set(others) if declared else kept | table.named(table.inputs or [])
    trusted = vouched | table.named(options.categorical)

    reasons = _reasons_by_name(table, labels, trusted, options)
    no_features = (table.not_features | table.dates) - kept - {labels.column}
    reasons |= dict.fromkeys(no_features, left_out.DECLARED)
    reasons |= dict.fromkeys(table.dates - kept, left_out.FREE_TEXT)
    reasons |= {i: reason for i, reason in role_columns.reasons.items() if i not in kept}

    columns = read_columns(table, (i for i in others if i not in reasons), options)
    by_class = [np.flatnonzero(labels.y == label) for label in range(len(labels.classes))]
    for i in columns.keys() - trusted:
        if reason := left_out.reason_from_content(table.header[i], columns[i], by_class):
            reasons[i] = reason
    if when := role_columns.when:
        for i in columns.keys() - vouched - reasons.keys():
            if when.explains(columns[i].values):
                reasons[i] = left_out.OF_THE_TIME
    return _Choice({i: columns[i] for i in others if i not in reasons}, reasons, vouched)


def _reasons_by_name(
    table: RawTable, labels: Labels, trusted: set[int], options: ReadOptions
) -> dict[int, str]:
    others, target = set(range(len(table.header))) - {labels.column}, table.header[labels.column]
    asked = table.named([*options.ignore, *filter(None, naming_columns(options).values())])
    if table.inputs:
        asked |= others - table.named(table.inputs)
    guessed = {i: left_out.reason_from_name(table.header[i], target) for i in others - trusted}
    reasons = {i: reason for i, reason in guessed.items() if reason}
    return reasons | dict.fromkeys(asked, left_out.ASKED)


def _by_reason(table: RawTable, reasons: dict[int, str]) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for i, reason in sorted(reasons.items()):
        if table.header[i] or table.words(i).levels:
            names.setdefault(reason, []).append(table.header[i] or f"unnamed column {i + 1}")
    return names


def _check_features(table: RawTable, features: list[int], by_reason: dict[str, list[str]]) -> None:
    if not features:
        why = "".join(
            f" Left out ({reason}): {listed(names)}." for reason, names in by_reason.items()
        )
        raise InputError(
            f"{table.origin}: no column is left as a feature.{why} --keep brings one back."
        )
    name, count = Counter(table.header[i] for i in features).most_common(1)[0]
    if count > 1:
        raise InputError(f'{table.origin}: {count} columns are named "{name}". Rename all but one.')


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    """Column-major and by several threads: on a large table this copy is a tenth of the loading."""
    matrix = np.empty((len(columns), len(columns[0])))
    with ThreadPoolExecutor(4) as pool:
        for_each = pool.map if len(columns[0]) > 50_000 else map
        list(for_each(np.copyto, matrix, columns))
    return matrix.T


def _layout(table: RawTable, options: ReadOptions) -> FileLayout:
    return FileLayout(
        unnamed_columns=None if table.has_header else len(table.header),
        keys={key: getattr(options, key) for key in LAYOUT_KEYS},
    )


def _on_merged_spellings(columns: dict[str, Words]) -> list[str]:
    return [
        f'in column "{name}", {" and ".join(spellings)} are taken as one'
        for name, words in columns.items()
        for spellings in words.spellings
        if len(spellings) > 1
    ]


def _on_other_dates(table: RawTable, reasons: dict[int, str]) -> list[str]:
    """A hint, for a table with no time whose left-out columns hold dates."""
    if THE_TIME in reasons.values():
        return []
    texts = [i for i, reason in reasons.items() if reason == left_out.FREE_TEXT]
    if names := listed(f'"{table.header[i]}"' for i in texts if holds_dates(table, i)):
        return [f"if one of its dates ({names}) tells when each row happened, name it with --time"]
    return []
