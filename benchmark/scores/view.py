"""One protocol's scores in a store, filtered and aggregated, from which comparisons are drawn."""

import copy
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import pandas as pd

from skewbench.analysis import aggregation
from skewbench.analysis.aggregation import AGGREGATES, PIPELINE
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import method_scores, with_method
from skewbench.analysis.notes import Caveat, Concern, prefixed
from skewbench.analysis.twins import note_on_twins, twins_among
from skewbench.matrix import classes
from skewbench.scores import remarks, store_frames
from skewbench.scores.cells import Cells
from skewbench.scores.filters import Filter, filtered
from skewbench.storage.errors import InputError, listed, unknown
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.manifest import Name
from skewbench.storage.results.origins import refuse_foreign_rows
from skewbench.storage.results.store import Store
from skewbench.tasks.balancers import effect_of
from skewbench.tasks.methods.method import Effect
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.pipeline.plan import BALANCE_FIRST
from skewbench.tasks.schemes import SCHEMES


class _Request(NamedTuple):
    """All that decides a comparison, beside the view and its rows."""

    metric: str
    factor: str
    by: str | None
    level: str  # of `by`
    variants_apart: bool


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
        cost_ratio: float | None = None,
    ) -> None:
        if aggregate not in AGGREGATES:
            raise InputError(unknown("aggregate", aggregate, AGGREGATES))
        self.store, self.manifest = store, store.manifest()
        refuse_foreign_rows(store)
        self.aggregate = aggregate
        self.where, self.exclude, self.cost_ratio = where, exclude, cost_ratio
        self.metrics = {metric.name: metric for metric in metrics}
        self.protocol, self.notes = store_frames.choose_protocol(self.manifest, protocol)
        settings = self.manifest.settings
        self.scheme = SCHEMES[settings.scheme].from_settings(settings.as_meaning())
        self.notes += remarks.on_shuffling(self.manifest)
        self.cells = Cells(store, self.manifest, self.protocol, self.metrics, real_rows_only)

        totals = self._totals()
        asked = self._on_common_repeats(filtered(self._asked(totals), where, exclude))
        self._take(self._scored(asked, totals))
        self._check_classes()
        self.notes += remarks.on_tested_features(
            self.manifest, self.names("balancer"), self.names("classifier")
        )
        self._folds_of = lru_cache(maxsize=1)(self.cells.folds_of)

    def _check_classes(self) -> None:
        datasets = self.pipelines["dataset"].unique()
        many = list(filter(self.manifest.is_multiclass, datasets))
        # Beside two-class sets they are left out by name, as for any undefined metric.
        if len(many) == len(datasets):
            classes.refuse(classes.of_metrics(self.metrics.values()), many)
        self.notes += remarks.on_many_classes(many)

    def families(self, pipelines: pd.DataFrame) -> dict[str, list[str]]:
        """Variants share their test rows, so together they count as one data set."""
        found: dict[str, list[str]] = {}
        for name in pipelines["dataset"].drop_duplicates().sort_values():
            found.setdefault(self.manifest.original(name), []).append(name)
        return {
            variants[0] if len(variants) == 1 else original: variants
            for original, variants in found.items()
        }

    def _take(self, pipelines: pd.DataFrame) -> None:
        self.pipelines = pipelines
        self.varying = [factor for factor in FACTORS if pipelines[factor].nunique() > 1]
        # A report asks for the same comparison for its tables, its figures and its advice.
        self._drawn: dict[_Request, Comparison] = {}

    def only(self, axis: str, names: Sequence[str]) -> "View":
        """The part with these names, without reading the store again."""
        part = copy.copy(self)
        part.where = {**(self.where or {}), axis: names}
        part._take(filtered(self.pipelines, {axis: names}, None))
        return part

    def of(self, metrics: Sequence[NamedMetric]) -> "View":
        """The same cells, with at least these metrics."""
        if all(self.metrics.get(metric.name) == metric for metric in metrics):
            return self
        return View(
            self.store,
            metrics,
            protocol=self.protocol,
            aggregate=self.aggregate,
            cost_ratio=self.cost_ratio,
            where=self.where,
            exclude=self.exclude,
        )

    def names(self, factor: str) -> list[str]:
        return list(self.pipelines[factor].unique())

    def effects(self) -> dict[str, Effect]:
        """What each balancer does. One with a transfer does more than balance, and is left out."""
        effects = {}
        for name in self.names("balancer"):
            meaning = self.manifest.meanings[Name("balancer", name)]
            if "transfer" not in meaning:
                effects[name] = effect_of(str(meaning.get("use")))
        return effects

    def _totals(self) -> pd.DataFrame:
        """The sums over each pipeline's folds, by repeat."""
        averaged = [
            metric
            for metric in self.metrics.values()
            if not metric.is_counted or self.aggregate == "fold-mean"
        ]
        parts = [
            aggregation.repeat_totals(piece, averaged)
            for piece in self.cells.pieces(pool_folds=self.aggregate == "pooled-scores")
        ]
        if not parts:
            raise InputError(
                f"{self.store.location}: the store holds no {self.protocol} results yet."
            )
        order = {axis: self.manifest.names(axis) for axis in PIPELINE}
        return aggregation.add_up(store_frames.stacked(parts, order))

    def _asked(self, totals: pd.DataFrame) -> pd.DataFrame:
        """Each pipeline and data set that some run asked for, with its number of repeats."""
        seen = totals[PIPELINE].assign(repeats=totals["repeat"] + 1)
        order = {axis: seen[axis].cat.categories for axis in PIPELINE}
        asked = store_frames.asked_for(self.manifest, self.protocol, [seen], order)
        cells = int(asked["repeats"].sum()) * self.scheme.n_folds
        if lacking := cells - int(totals["seen"].sum()):
            text = f"The store is partial: {lacking:,} of {cells:,} cells are missing."
            self.notes.append(Caveat(text, Concern.PARTIAL))
        return asked

    def _on_common_repeats(self, asked: pd.DataFrame) -> pd.DataFrame:
        """Methods are compared on the same folds, so on the repeats that all were asked to run."""
        common = asked.groupby("dataset", observed=True)["repeats"].transform("min")
        if len(uneven := asked["dataset"][asked["repeats"] > common].unique()):
            self.notes.append(
                f"Only the repeats that every method has are used, on {listed(uneven)}."
            )
        return asked.assign(repeats=common)

    def _scored(self, asked: pd.DataFrame, totals: pd.DataFrame) -> pd.DataFrame:
        repeats = asked.groupby("dataset", observed=True)["repeats"].first()
        totals = totals[totals["repeat"].to_numpy() < repeats.reindex(totals["dataset"]).to_numpy()]
        table = asked.merge(
            aggregation.pipeline_scores(totals, self.metrics), how="left", on=PIPELINE
        )
        return table.assign(complete=table["done"] == table["repeats"] * self.scheme.n_folds)

    def axes(self, factor: str | None, by: str | None = None) -> tuple[str, list[str]]:
        """The factor to compare, by default the first that varies, and its levels' columns."""
        free = [name for name in self.varying if name != by]
        if not free:
            free = [name for name in FACTORS if name != by][-1:]
        factor = factor or free[0]
        if factor not in (*FACTORS, "pipeline"):
            raise InputError(unknown("factor", factor, (*FACTORS, "pipeline")))
        if by is not None and by not in (choices := [axis for axis in PIPELINE if axis != factor]):
            raise InputError(unknown("axis for --by", by, choices))
        return factor, free if factor == "pipeline" else [factor]

    def comparisons(
        self,
        factor: str | None = None,
        by: str | None = None,
        metrics: Sequence[str] | None = None,
        among: pd.DataFrame | None = None,
        *,
        variants_apart: bool = False,
    ) -> list[Comparison]:
        """`among` are some rows of the pipelines, to take in place of all."""
        pipelines = self.pipelines if among is None else among
        factor, compared = self.axes(factor, by)
        groups = pipelines.groupby(by, observed=True) if by else [(None, pipelines)]
        drawn = self._drawn if among is None else {}
        found = []
        for level, rows in groups:
            for metric in metrics or self.metrics:
                request = _Request(metric, factor, by, str(level), variants_apart)
                if request not in drawn:
                    drawn[request] = self._comparison(rows, compared, request)
                found.append(drawn[request])
        return found

    def others(self, compared: Sequence[str]) -> list[str]:
        """The factors that are averaged over."""
        return [factor for factor in self.varying if factor not in compared]

    def used(self, comparison: Comparison) -> pd.DataFrame:
        """The rows of the pipelines that went into a comparison with no `by`, with `method`."""
        compared = self.axes(comparison.factor)[1]
        found = method_scores(
            self.pipelines, comparison.labels["metric"], compared, self.others(compared)
        )
        return with_method(self.pipelines[found.used], compared)

    def _comparison(self, rows: pd.DataFrame, compared: list[str], request: _Request) -> Comparison:
        metric, factor = self.metrics[request.metric], request.factor
        level = {request.by: request.level} if request.by else {}
        others = self.others([*compared, *level])
        scores, used, notes = method_scores(rows, metric.name, compared, others)
        for axis, name in level.items():
            notes = [prefixed(f"{axis} {name}: ", note) for note in notes]
        if others:
            notes.append(
                f"A {factor}'s score on a data set is its mean over the {'s and '.join(others)}s."
            )
        notes += remarks.on_metric(metric)
        effects = self.effects()
        if twins := twins_among(rows[used], compared, scores, metric, effects):
            notes.append(note_on_twins(effects))
        families = {name: [name] for name in scores.index}
        if not request.variants_apart and len(together := self.families(rows[used])) < len(scores):
            families = together
            means = {name: scores.loc[variants].mean() for name, variants in families.items()}
            scores = pd.DataFrame(means).T
            notes.append(
                "The variants of a data set count as one, by their mean. --by dataset shows each."
            )
        labels = level | {
            "metric": metric.name,
            "protocol": self.protocol,
            "aggregate": self.aggregate,
        }

        def cells_on(dataset: str) -> pd.DataFrame:
            pipelines = rows[used & rows["dataset"].isin(families[dataset]).to_numpy()]
            keys = with_method(pipelines, compared)[[*PIPELINE, "method", "repeats"]]
            cells = pd.concat(
                [self._folds_of(name).merge(keys, on=PIPELINE) for name in families[dataset]]
            )
            return cells[cells["repeat"] < cells["repeats"]]

        def read_folds(dataset: str) -> pd.DataFrame:
            folds = aggregation.fold_scores(cells_on(dataset), metric)[scores.columns].dropna()
            # The same test rows again are no further evidence.
            return folds if self.scheme.repeats_differ else folds.groupby("fold").mean()

        has_folds, folds, ratio = self.scheme.draws_test_rows, None, 0.0
        if len(scores) == 1 and has_folds:
            cells, folds = cells_on(scores.index[0]), read_folds(scores.index[0])
            # Where the test sets hold synthetic rows, those in training count too.
            trained = cells["n_balanced" if self.protocol == BALANCE_FIRST else "n_train"].sum()
            ratio = self.scheme.test_to_train(cells["n_test"].sum(), trained)
        return Comparison(
            scores,
            factor,
            metric.lower_is_better,
            labels,
            (*self.notes, *notes),
            folds,
            ratio,
            twins,
            read_folds=read_folds if has_folds else None,
            usual_test=self.scheme.usual_test,
        )
