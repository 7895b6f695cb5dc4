"""From a raw table to a data set: labels, features, module sizes and groups."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd

from skewbench.storage.datasets import cells, roles
from skewbench.storage.datasets.dataset import Dataset, Role
from skewbench.storage.datasets.labels import find_labels
from skewbench.storage.datasets.raw import RawTable, plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, counted, listed


def assemble(name: str, table: RawTable, options: ReadOptions, *, curated: bool = False) -> Dataset:
    """`curated` tables are known to hold features only, so none of their columns is second-guessed."""
    if not table.columns or not len(table.columns[0]):
        raise InputError(f"{table.origin}: the table has no data rows.")
    labels = find_labels(table, options)
    others = [i for i in range(len(table.header)) if i != labels.column]
    trusted = set(others) if curated else _named(table, options.keep + options.categorical)
    reasons = _reasons_by_name(table, others, trusted, options)
    values, levels = read_columns(table, [i for i in others if i not in reasons], options)
    negatives = np.flatnonzero(labels.y == 0)
    for i in values.keys() - trusted:
        reason = roles.reason_from_words(table.header[i], values[i], levels[i]) if i in levels else None
        if reason := reason or roles.reason_from_values(table.header[i], values[i], labels.y, negatives):
            reasons[i] = reason

    features = [i for i in others if i not in reasons]
    left_out = _by_reason(table, reasons)
    _check_features(table, features, left_out)
    size_column, size = _sizes(table, features, values, levels, options)
    per_row = {Role.SIZE: size, Role.GROUP: _groups(table, options.group)}
    dataset = Dataset(
        name=name,
        X=_matrix([values[i] for i in features]),
        y=labels.y,
        features=tuple(table.header[i] for i in features),
        rows=np.arange(len(labels.y)),
        categories={table.header[i]: tuple(levels[i]) for i in features if i in levels},
        roles={role: values for role, values in per_row.items() if values is not None},
        size_column=size_column,
        source=table.origin,
        target=table.header[labels.column],
        positive=labels.positive,
        left_out=left_out,
        notes=tuple(table.notes),
    )
    return _settle_duplicates(_without_totals(dataset, table), options)


def _without_totals(dataset: Dataset, table: RawTable) -> Dataset:
    """A last row that sums the others is no module, even where nothing labels it."""
    X = dataset.X[:, :3]
    if len(X) < 10 or not X[-1].all() or not np.allclose(X[-1], np.nansum(X[:-1], axis=0), rtol=1e-3, atol=0):
        return dataset
    note = f"{table.place(len(X) - 1)} is a row of totals and is left out"
    return replace(dataset.take(np.arange(len(X) - 1)), notes=(*dataset.notes, note))


def read_columns(
    table: RawTable, columns: list[int], options: ReadOptions
) -> tuple[dict[int, np.ndarray], dict[int, list[str]]]:
    """Each column's values, and the categories of those that hold words."""
    nominal = table.nominal | _named(table, options.categorical)
    quick = {i: cells.plain_numbers(table.columns[i]) for i in columns if i not in nominal}
    values = {i: numbers for i, numbers in quick.items() if numbers is not None}
    odd = [i for i in quick if i not in values and (i in table.numeric or _holds_numbers(table, i))]
    mark: str = options.decimal or "."
    if not options.decimal and (odd or table.points_may_group_digits):
        mark = cells.decimal_mark(table, [*values, *odd])
    if mark == ",":
        odd += [i for i in values if cells.has_points(table.columns[i])]
    values |= {i: cells.numbers(table, i, mark) for i in sorted(odd)}
    for i in sorted(values):
        cells.check_finite(table, i, values[i])
    levels = {}
    for i in set(columns) - values.keys():
        codes, levels[i] = cells.words(table.columns[i], fold_case=i not in table.nominal)
        values[i] = np.where(codes < 0, np.nan, codes)
    return values, levels


def _holds_numbers(table: RawTable, index: int) -> bool:
    column = table.columns[index]
    return cells.mostly_numbers(column) and not cells.matches(column, rf"^\s*({roles.DATE.pattern})").any()


def _named(table: RawTable, names: list[str]) -> set[int]:
    return {column for name in names for column in table.find(name)}


def _reasons_by_name(
    table: RawTable, columns: list[int], trusted: set[int], options: ReadOptions
) -> dict[int, str]:
    asked = _named(table, options.ignore + ([options.group] if options.group else []))
    if table.inputs:
        asked |= set(columns) - _named(table, table.inputs)
    guessed = {i: roles.reason_from_name(table.header[i]) for i in columns if i not in trusted}
    return {i: reason for i, reason in guessed.items() if reason} | dict.fromkeys(asked, roles.ASKED)


def _by_reason(table: RawTable, reasons: dict[int, str]) -> dict[str, list[str]]:
    left_out: dict[str, list[str]] = {}
    for i, reason in sorted(reasons.items()):
        if table.header[i] or cells.words(table.columns[i].slice(0, 100))[1]:
            left_out.setdefault(reason, []).append(table.header[i] or f"unnamed column {i + 1}")
    return left_out


def _check_features(table: RawTable, features: list[int], left_out: dict[str, list[str]]) -> None:
    if not features:
        why = "".join(f" Left out ({reason}): {listed(names)}." for reason, names in left_out.items())
        raise InputError(f"{table.origin}: no column is left as a feature.{why} --keep brings one back.")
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
    table: RawTable,
    features: list[int],
    values: dict[int, np.ndarray],
    levels: dict[int, list[str]],
    options: ReadOptions,
) -> tuple[str | None, np.ndarray | None]:
    if options.size is None:
        usual = (i for i in features if plain(table.header[i]) in roles.SIZE_NAMES and i not in levels)
        index = next((i for i in usual if (values[i] >= 0).all()), None)
        return (None, None) if index is None else (table.header[index], values[index])
    index = table.find_one(options.size)
    own_values, own_levels = (values, levels) if index in values else read_columns(table, [index], options)
    valid = (own_values[index] >= 0) & (index not in own_levels)
    if not valid.all():
        raise table.error(int(valid.argmin()), index, "is the module size, so it needs a number from 0 up.")
    return table.header[index], own_values[index]


def _groups(table: RawTable, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    index = table.find_one(name)
    codes, _ = cells.words(table.columns[index])
    if codes.min() < 0:
        raise table.error(int(codes.argmin()), index, "names no group here.\nFill it in, or remove the row.")
    return codes


def _settle_duplicates(dataset: Dataset, options: ReadOptions) -> Dataset:
    if options.duplicates == "keep":
        return dataset
    patterns = dataset.row_patterns()
    if options.duplicates == "group":
        if dataset.groups is not None:
            raise InputError(f'{dataset.source}: give either a group column or duplicates = "group".')
        return replace(dataset, roles=dataset.roles | {Role.GROUP: patterns})
    repeated = pd.Series(2 * patterns + dataset.y).duplicated().to_numpy()
    note = f"{counted(int(repeated.sum()), 'duplicate row')} dropped"
    return replace(dataset.take(np.flatnonzero(~repeated)), notes=(*dataset.notes, note))
