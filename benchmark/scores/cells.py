"""One protocol's cells with their metrics, as stored or else computed from the predictions."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from skewbench.analysis.aggregation import with_class_counts
from skewbench.analysis.rescoring import rescore
from skewbench.scores import store_frames
from skewbench.scores.predictions import tested
from skewbench.storage.results.manifest import Manifest
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import Counts


class Cells:
    def __init__(
        self,
        store: Store,
        manifest: Manifest,
        protocol: str,
        metrics: Mapping[str, NamedMetric],
        real_rows_only: bool,
    ) -> None:
        self.store, self.manifest, self.protocol = store, manifest, protocol
        self.metrics, self.real_rows_only = metrics, real_rows_only
        self._unstored = {
            name
            for name, metric in self.metrics.items()
            if not metric.builtin or store_frames.predates(store, name)
        }

    def pieces(self, dataset: str | None = None, *, pool_folds: bool) -> Iterator[pd.DataFrame]:
        """The results in pieces, with a column for each metric that the counts do not give."""
        scored = {name: metric for name, metric in self.metrics.items() if not metric.is_counted}
        anew = {
            name: metric
            for name, metric in scored.items()
            if pool_folds or self.real_rows_only or name in self._unstored
        }
        columns = ["status", *(scored.keys() - anew.keys())]
        if dataset:
            columns += ["n_train", "n_balanced", "n_test"]
        datasets = [dataset] if dataset else self.manifest.names("dataset")
        if not anew and not self.real_rows_only:
            columns += Counts._fields
            if any(map(self.manifest.is_multiclass, datasets)):
                columns.append("confusion")
            yield from map(
                with_class_counts, store_frames.pieces(self.store, columns, self.protocol, dataset)
            )
            return
        for name in datasets:
            if (cells := self.of(name, columns)) is not None:
                rows = tested(self.store, self.protocol, cells, real_only=self.real_rows_only)
                yield with_class_counts(rescore(cells, rows, anew, pool_folds=pool_folds))

    def of(self, dataset: str, columns: Sequence[str] = ()) -> pd.DataFrame | None:
        """A data set's results, with what is needed to read their predictions."""
        pieces = list(
            store_frames.pieces(self.store, [*columns, "n_test", "brier"], self.protocol, dataset)
        )
        if not pieces:
            return None
        cells = store_frames.stacked(pieces) if len(pieces) > 1 else pieces[0]
        # A cell has a Brier score exactly if its scores are probabilities.
        return cells.assign(probabilities=cells["brier"].notna())

    def folds_of(self, dataset: str) -> pd.DataFrame:
        return store_frames.stacked(list(self.pieces(dataset, pool_folds=False)))
