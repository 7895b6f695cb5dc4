"""From a raw table to a data set: labels, features, and the columns with other roles."""

import itertools
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from skewbench.storage.datasets.dataset import Alteration, Dataset, Layout, Role
from skewbench.storage.datasets.inference import roles
from skewbench.storage.datasets.inference.design_columns import find_placing, on_other_dates
from skewbench.storage.datasets.inference.duplicates import settle_duplicates
from skewbench.storage.datasets.inference.labels import Labels, find_labels
from skewbench.storage.datasets.readers.raw import Declared, RawTable, plain
from skewbench.storage.datasets.readers.totals import without_totals
from skewbench.storage.datasets.schema.columns import Column, read_columns
from skewbench.storage.datasets.schema.numbers import without_marks
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed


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
    placing = find_placing(table, options, labels.column, guess=not declared)
    others = [i for i in range(len(table.header)) if i != labels.column]
    kept = table.named(options.keep)
    vouched = set(others) if declared else kept | table.named(table.inputs or [])

    reasons = _reasons_by_name(table, labels, vouched | table.named(options.categorical), options)
    reasons |= dict.fromkeys(
        (table.not_features | table.dates) - kept - {labels.column}, roles.DECLARED
    )
    reasons |= dict.fromkeys(table.dates - kept, roles.FREE_TEXT)
    reasons |= {i: reason for i, reason in placing.reasons.items() if i not in kept}
    columns = read_columns(table, (i for i in others if i not in reasons), options)
    by_class = [np.flatnonzero(labels.y == label) for label in range(len(labels.classes))]
    for i in columns.keys() - vouched - table.named(options.categorical):
        if reason := roles.reason_from_content(table.header[i], columns[i], by_class):
            reasons[i] = reason
    if when := placing.when:
        unexplained = columns.keys() - vouched - reasons.keys()
        reasons |= {i: roles.OF_THE_TIME for i in unexplained if when.explains(columns[i].values)}

    features = {i: columns[i] for i in others if i not in reasons}
    left_out = _by_reason(table, reasons)
    _check_features(table, list(features), left_out)
    size_parts, size = _sizes(table, features, options)
    per_row = {Role.SIZE: size, Role.GROUP: _groups(table, options.group), **placing.per_row}
    categories = {table.header[i]: column.words for i, column in features.items() if column.words}
    merged = [
        f'in column "{feature}", {" and ".join(own)} are taken as one'
        for feature, words in {
            table.header[labels.column]: table.words(labels.column),
            **categories,
        }.items()
        for own in words.spellings
        if len(own) > 1
    ]
    texts = [i for i, reason in reasons.items() if reason == roles.FREE_TEXT]
    hints = [] if roles.TIME in reasons.values() else on_other_dates(table, texts)
    dataset = Dataset(
        name=name,
        X=_matrix([column.values for column in features.values()]),
        y=labels.y,
        features=tuple(table.header[i] for i in features),
        rows=np.arange(len(labels.y)),
        classes=labels.classes,
        splits=placing.splits,
        states_folds=bool(table.splits or options.fold_column),
        series=_series(options),
        categories={feature: tuple(words.levels) for feature, words in categories.items()},
        roles={role: values for role, values in per_row.items() if values is not None},
        size_parts=size_parts,
        time_column=placing.time_column,
        by_clock=bool(placing.when and placing.when.by_clock),
        releases=placing.parts,
        doubts=placing.doubts,
        source=table.origin,
        target=table.header[labels.column],
        positive=labels.positive,
        left_out=left_out,
        vouched=frozenset(table.header[i] for i in vouched),
        notes=(*table.notes, *merged, *hints),
        layout=Layout(
            None if table.has_header else len(table.header),
            tuple(options.missing),
            options.decimal,
            options.encoding,
            options.sheet,
        ),
    )
    return settle_duplicates(dataset, options.duplicates)


def _series(options: ReadOptions) -> tuple[Alteration, ...]:
    unset: list[float | None] = [None]
    every = itertools.product(options.imbalance or unset, options.label_noise or unset)
    return tuple(one for one in dict.fromkeys(map(Alteration._make, every)) if one.settings())


def _reasons_by_name(
    table: RawTable, labels: Labels, trusted: set[int], options: ReadOptions
) -> dict[int, str]:
    others, target = set(range(len(table.header))) - {labels.column}, table.header[labels.column]
    asked = table.named([*options.ignore, *filter(None, [options.group])])
    if table.inputs:
        asked |= others - table.named(table.inputs)
    guessed = {i: roles.reason_from_name(table.header[i], target) for i in others - trusted}
    return {i: reason for i, reason in guessed.items() if reason} | dict.fromkeys(
        asked, roles.ASKED
    )


def _by_reason(table: RawTable, reasons: dict[int, str]) -> dict[str, list[str]]:
    left_out: dict[str, list[str]] = {}
    for i, reason in sorted(reasons.items()):
        if table.header[i] or table.words(i).levels:
            left_out.setdefault(reason, []).append(table.header[i] or f"unnamed column {i + 1}")
    return left_out


def _check_features(table: RawTable, features: list[int], left_out: dict[str, list[str]]) -> None:
    if not features:
        why = "".join(
            f" Left out ({reason}): {listed(names)}." for reason, names in left_out.items()
        )
        raise InputError(
            f"{table.origin}: no column is left as a feature.{why} --keep brings one back."
        )
    name, count = Counter(table.header[i] for i in features).most_common(1)[0]
    if count > 1:
        raise InputError(f'{table.origin}: {count} columns are named "{name}". Rename all but one.')


def _matrix(columns: list[np.ndarray]) -> np.ndarray:
    """Column-major and by several threads, because on a large table this copy is a tenth of the loading."""
    matrix = np.empty((len(columns), len(columns[0])))
    with ThreadPoolExecutor(4) as pool:
        list(
            pool.map(np.copyto, matrix, columns)
            if len(columns[0]) > 50_000
            else map(np.copyto, matrix, columns)
        )
    return matrix.T


def _sizes(
    table: RawTable, features: dict[int, Column], options: ReadOptions
) -> tuple[tuple[str, ...], np.ndarray | None]:
    """The columns that make up the size, and their sum."""
    if options.size is None:
        usual = (
            i
            for i, one in features.items()
            if plain(table.header[i]) in roles.SIZE_NAMES and not one.words
        )
        index = next((i for i in usual if (features[i].values >= 0).all()), None)
        return ((), None) if index is None else ((table.header[index],), features[index].values)
    names = [options.size] if options.size in table.header else options.size.split("+")
    parts = {}
    for index in (table.find_one(name.strip()) for name in names):
        column = features.get(index) or read_columns(table, [index], options)[index]
        if not (valid := (column.values >= 0) & (column.words is None)).all():
            raise table.error(
                int(valid.argmin()), index, "is the module size, so it needs a number from 0 up."
            )
        parts[table.header[index]] = column.values
    return tuple(parts), np.sum(list(parts.values()), axis=0)


def _groups(table: RawTable, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    index = table.find_one(name)
    codes = table.words(index).codes
    if codes.min() < 0:
        raise table.error(
            int(codes.argmin()), index, "names no group here.\nFill it in, or remove the row."
        )
    return codes
