"""One protocol's scores in a store, filtered and aggregated, from which comparisons are drawn."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import pandas as pd

from skewbench.analysis import aggregation
from skewbench.analysis.aggregation import AGGREGATES, PIPELINE, is_counted
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import joined, method_scores
from skewbench.analysis.rescoring import rescore
from skewbench.scores import store_frames
from skewbench.scores.filters import Filter, filtered
from skewbench.scores.scorers import NamedMetric
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.store import Store
from skewbench.tasks.metrics import Counts
from skewbench.tasks.splits import SCHEMES, other_datasets

PREDICTED = ["label", "score", "predicted", "size", "synthetic"]


class View:
    def __init__(
        self,
        store: Store,
        metrics: Sequence[NamedMetric],
        *,
        protocol: str | None = None,
        aggregate: str = "pooled",
        where: Filter | None = None,
        exclude: Filter | None = None,
        real_rows_only: bool = False,
    ) -> None:
        if aggregate not in AGGREGATES:
            raise InputError(unknown("aggregate", aggregate, AGGREGATES))
        self.store, self.manifest, self.aggregate, self.real_rows_only = (
            store,
            store.manifest(),
            aggregate,
            real_rows_only,
        )
        self.metrics = {metric.name: metric for metric in metrics}
        self.protocol, self.notes = store_frames.choose_protocol(self.manifest, protocol)
        if self.manifest["meanings"]["experiment"]["settings"]["shuffle_labels"]:
            self.notes.append("The labels were shuffled, so the truth is chance.")
        self.pipelines = self._score(where, exclude)
        self.varying = [factor for factor in FACTORS if self.pipelines[factor].nunique() > 1]
        self._folds_of = lru_cache(maxsize=1)(self._read_folds)

    def _cells(self, dataset: str | None = None, *, pool_folds: bool) -> Iterator[pd.DataFrame]:
        """The results in pieces, with a column for each metric that does not come from the counts."""
        scored = {name: metric for name, metric in self.metrics.items() if not is_counted(name)}
        anew = {
            name: one.scorer
            for name, one in scored.items()
            if pool_folds or self.real_rows_only or not one.builtin
        }
        columns = [
            "status",
            *Counts._fields,
            *(scored.keys() - anew.keys()),
            *(["n_train", "n_test"] if dataset else []),
        ]
        if not anew and not self.real_rows_only:
            yield from store_frames.pieces(self.store, "results", columns, self.protocol, dataset)
            return
        for name in [dataset] if dataset else self.manifest["meanings"]["dataset"]:
            if cells := list(
                store_frames.pieces(self.store, "results", [*columns, "brier"], self.protocol, name)
            ):
                frame = store_frames.stacked(cells)
                # A cell has a Brier score exactly if its scores are probabilities.
                frame["probabilities"] = frame["brier"].notna()
                if (predictions := self.predictions(name)) is None:
                    yield frame.assign(**dict.fromkeys(anew, float("nan")))
                else:
                    yield rescore(frame, predictions, anew, pool_folds=pool_folds)

    def predictions(self, dataset: str, repeat: int | None = None) -> pd.DataFrame | None:
        found = store_frames.pieces(self.store, "predictions", PREDICTED, self.protocol, dataset)
        found = (piece[~piece["synthetic"]] if self.real_rows_only else piece for piece in found)
        frames = [piece if repeat is None else piece[piece["repeat"] == repeat] for piece in found]
        return store_frames.stacked(frames) if frames else None

    def _score(self, where: Filter | None, exclude: Filter | None) -> pd.DataFrame:
        averaged = [name for name in self.metrics if not is_counted(name) or self.aggregate == "fold-mean"]
        parts = [
            aggregation.repeat_totals(piece, averaged)
            for piece in self._cells(pool_folds=self.aggregate == "pooled-scores")
        ]
        if not parts:
            raise InputError(f"{self.store.location}: the store holds no {self.protocol} results yet.")
        totals = aggregation.add_up(store_frames.stacked(parts, self.manifest["meanings"]))
        seen = totals[PIPELINE].assign(repeats=totals["repeat"] + 1)
        plan = store_frames.stacked(
            [seen, *store_frames.planned(self.manifest, self.protocol)],
            {a: seen[a].cat.categories for a in PIPELINE},
        )
        plan = plan.groupby(PIPELINE, observed=True)["repeats"].max().reset_index()
        folds = store_frames.folds_per_repeat(self.manifest)
        if lacking := int(plan["repeats"].sum() * folds - totals["seen"].sum()):
            self.notes.append(
                f"The store is partial: {lacking:,} of {int(plan['repeats'].sum()) * folds:,} cells are "
                "missing."
            )

        plan = filtered(plan, where, exclude)
        # Methods must be compared on the same folds, so on the repeats that all were asked to run.
        common = plan.groupby("dataset", observed=True)["repeats"].min()
        if len(uneven := plan["dataset"][plan["repeats"] > common[plan["dataset"]].to_numpy()].unique()):
            self.notes.append(f"Only the repeats that every method has are used, on {listed(uneven)}.")
        plan = plan.assign(repeats=common[plan["dataset"]].to_numpy())
        totals = totals[totals["repeat"].to_numpy() < common.reindex(totals["dataset"]).to_numpy()]
        table = plan.merge(aggregation.pipeline_scores(totals, list(self.metrics)), how="left", on=PIPELINE)
        return table.assign(complete=table["done"] == table["repeats"] * folds)

    def axes(self, factor: str | None, by: str | None = None) -> tuple[str, list[str]]:
        """The factor to compare (by default the first that varies) and the columns that name its levels."""
        free = [one for one in self.varying if one != by] or [one for one in FACTORS[::-1] if one != by][:1]
        factor = factor or free[0]
        if factor not in (*FACTORS, "pipeline"):
            raise InputError(unknown("factor", factor, (*FACTORS, "pipeline")))
        if by is not None and by not in (levels := [axis for axis in PIPELINE if axis != factor]):
            raise InputError(unknown("axis for --by", by, levels))
        return factor, free if factor == "pipeline" else [factor]

    def comparisons(
        self, factor: str | None = None, by: str | None = None, metrics: Sequence[str] | None = None
    ) -> list[Comparison]:
        factor, compared = self.axes(factor, by)
        levels = self.pipelines.groupby(by, observed=True) if by else [(None, self.pipelines)]
        return [
            self._comparison(rows, self.metrics[metric], factor, compared, {by: str(level)} if by else {})
            for level, rows in levels
            for metric in metrics or self.metrics
        ]

    def used(self, metric: str, compared: Sequence[str]) -> pd.DataFrame:
        """The pipelines and data sets that go into a comparison, each with its `method`."""
        others = [one for one in self.varying if one not in compared]
        return _with_method(
            self.pipelines[method_scores(self.pipelines, metric, compared, others)[1]], compared
        )

    def _comparison(
        self, rows: pd.DataFrame, metric: NamedMetric, factor: str, compared: list[str], level: dict[str, str]
    ) -> Comparison:
        others = [one for one in self.varying if one not in compared and one not in level]
        scores, used, notes = method_scores(rows, metric.name, compared, others)
        notes = (
            [f"{axis} {name}: {note}" for axis, name in level.items() for note in notes] if level else notes
        )
        if others:
            notes.append(f"A {factor}'s score on a data set is its mean over the {'s and '.join(others)}s.")
        labels = level | {"metric": metric.name, "protocol": self.protocol, "aggregate": self.aggregate}
        folds, ratio = None, 0.0
        # Where other data sets train, repeats share one test set and tell nothing of sampling error.
        scheme = self.manifest["meanings"]["experiment"]["settings"]["scheme"]
        if len(scores) == 1 and SCHEMES[scheme].split is not other_datasets:
            keys = _with_method(rows[used], compared)[[*PIPELINE, "method", "repeats"]]
            cells = self._folds_of(scores.index[0]).merge(keys, on=PIPELINE).query("repeat < repeats")
            values = (
                aggregation.from_counts(cells, metric.name, whole_dataset=True)
                if is_counted(metric.name)
                else cells[metric.name]
            )
            groups = cells.assign(value=values).groupby(["repeat", "fold", "method"], observed=True)["value"]
            folds = groups.mean().where(groups.count() == groups.size()).unstack()[scores.columns].dropna()
            ratio = cells["n_test"].sum() / cells["n_train"].sum()
        return Comparison(scores, factor, metric.lower_is_better, labels, (*self.notes, *notes), folds, ratio)

    def _read_folds(self, dataset: str) -> pd.DataFrame:
        return store_frames.stacked(list(self._cells(dataset, pool_folds=False)))


def _with_method(rows: pd.DataFrame, compared: Sequence[str]) -> pd.DataFrame:
    numbers, names = joined(rows, compared)
    return rows.assign(method=names[numbers])
