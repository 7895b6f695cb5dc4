"""A store's confusion matrices, by data set and method."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.confusion import Confusion, class_names, class_sizes, in_long_form, recalls
from skewbench.analysis.notes import Caveat
from skewbench.analysis.tables import Findings, titled
from skewbench.scores.view import View
from skewbench.storage.errors import InputError

ABOUT = (
    "Counts are summed over a repeat's folds, and averaged over the repeats and any other factors."
)


def confusions(view: View, comparison: Comparison) -> Iterator[Confusion]:
    described = {row["dataset"]: row for row in view.store.small_table("datasets").to_pylist()}
    used = view.used(comparison)[[*PIPELINE, "method", "repeats"]]
    for dataset in used["dataset"].unique():
        if dataset not in described:
            raise InputError(
                f"{view.store.location} does not describe {dataset}. Run the experiment again."
            )
        many = view.manifest.is_multiclass(dataset)
        cells = view.cells.of(dataset, ["confusion"] if many else ["tn", "fp", "fn", "tp"])
        assert cells is not None
        cells = cells.merge(used, on=PIPELINE).query("repeat < repeats")
        names, sizes = class_names(described[dataset]), class_sizes(described[dataset])
        for method, of_method in cells.groupby("method", sort=False):
            counts = _mean(of_method) * view.scheme.n_folds
            yield Confusion(dataset, str(method), names, sizes, counts)


def _mean(cells: pd.DataFrame) -> np.ndarray:
    if "confusion" in cells:
        return np.asarray(np.mean([list(matrix) for matrix in cells["confusion"]], axis=0))
    return np.asarray(cells[["tn", "fp", "fn", "tp"]].mean().to_numpy().reshape(2, 2))


def class_findings(view: View, factor: str | None) -> Findings:
    comparison = view.comparisons(factor)[0]
    found = list(confusions(view, comparison))
    tables = {
        "recalls": ("Each class's recall", recalls(found, comparison.factor)),
        "confusion": ("Confusion matrices", in_long_form(found, comparison.factor)),
    }
    return Findings(
        tables={
            name: titled(table.assign(protocol=view.protocol), title, [ABOUT])
            for name, (title, table) in tables.items()
        },
        notes=[note for note in comparison.notes if isinstance(note, Caveat)],
    )
