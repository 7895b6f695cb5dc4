"""Faults of a store whose files can all be read: lost rows, and files that do not belong."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.results.keys import KEY, cell_keys
from skewbench.storage.results.naming import RESULTS, data_folders, is_copy, is_own
from skewbench.storage.results.store import Store


class Strays(NamedTuple):
    copies: list[str]  # of the store's own files, so other tools count their rows twice
    foreign: list[str]


def strays(store: Store) -> Strays:
    found = [
        name
        for folder in data_folders()
        for name in store.files.listing(folder)
        if not is_own(name)
    ]
    return Strays(
        [name for name in found if is_copy(name)], [name for name in found if not is_copy(name)]
    )


def lacking_predictions(store: Store, partition: str) -> pa.Array:
    """The keys of the cells that have a result, but not a prediction for each test row."""
    whole = store.within(None)
    tested = sum(
        pc.sum(piece["n_test"]).as_py() or 0 for piece in whole.scan(RESULTS, ["n_test"], partition)
    )
    predicted = sum(map(store.files.count_rows, whole.stored("predictions", partition)))
    if not tested or (tested == predicted and not whole.parts(whole.manifest().run, partition)):
        return pa.array([], pa.string())

    balances = []
    for piece in whole.scan(RESULTS, ["n_test"], partition):
        balances.append(pa.table({"key": cell_keys(piece), "rows": piece["n_test"].fill_null(0)}))
    for piece in whole.scan("predictions", KEY, partition):
        cells = piece.group_by(list(KEY)).aggregate([([], "count_all")])
        balances.append(pa.table({"key": cell_keys(cells), "rows": pc.negate(cells["count_all"])}))
    owed = pa.concat_tables(balances).group_by("key").aggregate([("rows", "sum")])
    return owed["key"].filter(pc.greater(owed["rows_sum"], 0)).combine_chunks()
