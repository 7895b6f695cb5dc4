"""A label that only test rows have may be a misspelling, and would pass for another class."""

import shlex

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, WrittenLabels
from skewbench.storage.datasets.inference.labels import FEWEST_FOR_NO_SLIP, Labels
from skewbench.storage.datasets.readers.raw import RawTable
from skewbench.storage.errors import InputError, counted


def as_written(table: RawTable, labels: Labels) -> WrittenLabels:
    """What the check needs of the raw table, which is gone by the time that the folds are known."""
    codes, n_labels = labels.words.codes, len(labels.words.levels)
    first_rows = np.full(n_labels, len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    return WrittenLabels(
        codes.astype(np.min_scalar_type(n_labels)),
        tuple(map(str, table.columns[labels.column].take(first_rows).to_pylist())),
        labels.y[first_rows],
        _address_in_a_test_file(table, codes, first_rows),
    )


def _address_in_a_test_file(
    table: RawTable, codes: np.ndarray, first_rows: np.ndarray
) -> dict[int, str]:
    """Of the first label that no training file has. Each address costs a pass over its file."""
    if not table.splits:
        return {}
    trained = codes[np.concatenate([split.train for split in table.splits])]
    rows = np.sort(np.delete(first_rows, trained))[:1]
    return {int(codes[row]): table.full_address(row) for row in rows.tolist()}


def check_test_labels(dataset: Dataset) -> None:
    """Stop at a label that never trains, if the test rows lack another class or it is very rare."""
    if (written := dataset.findings.labels) is None:
        return
    labels = written.codes[dataset.rows]
    trained, tested = (labels[np.concatenate(side)] for side in zip(*dataset.splits))
    if not len(novel := tested[~np.isin(tested, trained)]):
        return
    untested = trained[~np.isin(written.classes[trained], written.classes[tested])]
    if len(untested):
        target, address = dataset.provenance.target, written.addresses.get(int(novel[0]))
        raise InputError(
            f'{address or dataset.source}: column "{target}" holds "{written.texts[novel[0]]}", '
            f'which no training row has, and no test row has "{written.texts[untested[0]]}".\n'
            "Spell each class alike on both sides or, if these really differ, give "
            f"--categorical {shlex.quote(target)}."
        )
    sizes = np.bincount(written.classes[labels])
    for position in np.setdiff1d(written.classes[novel], written.classes[trained]).tolist():
        if sizes[position] < FEWEST_FOR_NO_SLIP:
            raise InputError(
                f'{dataset.source}: the label "{dataset.classes[position]}" is on '
                f"{counted(sizes[position], 'test row')} and no training row. "
                "Correct it, or remove those rows."
            )
