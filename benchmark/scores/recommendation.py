"""The best pipeline on each data set and overall, with an honest score."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.bootstrap import Resampled, estimate, level_with_best, resample
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.completeness import with_method
from skewbench.analysis.effects import level_by_t
from skewbench.analysis.labels import in_a_list, metric_label
from skewbench.analysis.notes import Caveat
from skewbench.analysis.simplicity import complexity
from skewbench.analysis.tables import Findings, titled
from skewbench.scores.side_by_side import side_by_side
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, counted, listed
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.manifest import Name
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.two_classes import mean_where_known
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

OVERALL = "overall"
MOST_NAMED = 3


class _Field(NamedTuple):
    """The pipelines that have a score on one data set."""

    scores: pd.Series
    resampled: Resampled
    mean_scores: pd.Series
    share_of_positives: float


@dataclass(frozen=True)
class Choice:
    dataset: str
    pipeline: str
    observed: float
    corrected: float
    low: float
    high: float
    among: int
    level: pd.Series  # the scores of the best, and then of those that cannot be told from it
    simplest: str


class Recommender:
    def __init__(self, view: View, metric: str, alpha: float) -> None:
        if view.protocol == BALANCE_FIRST:
            raise InputError(
                "Balance-first scores are inflated, so they recommend nothing. Run in-fold."
            )
        self.view, self.metric, self.alpha = view, view.metrics[metric], alpha
        self.comparison = view.comparisons("pipeline", metrics=[metric])[0]
        self.used = view.used(self.comparison)
        self.compared = list(self.used["dataset"].unique())  # with each variant apart
        named = with_method(view.pipelines, view.axes("pipeline")[1])
        self.scored = named[named["complete"] & named[metric].notna()]
        self.methods = self.scored.drop_duplicates("method").set_index("method")[list(FACTORS)]

    @cached_property
    def fields(self) -> dict[str, _Field]:
        groups = self.scored.groupby("dataset", observed=True)
        return {str(dataset): self._field(str(dataset), rows) for dataset, rows in groups}

    def _field(self, dataset: str, rows: pd.DataFrame) -> _Field:
        tests, mean_scores, share = side_by_side(self.view, rows)
        manifest = self.view.manifest
        seed = seed_for(manifest.settings.seed, manifest.original(dataset), "bootstrap")
        resampled = resample(tests, self.metric, self.view.aggregate, seed)
        scores = rows.set_index("method")[self.metric.name]
        return _Field(scores, resampled, pd.Series(mean_scores, scores.index), share)

    def _simplest(self, names: pd.Index) -> str:
        """Of equally simple ones, the first."""
        meanings = self.view.manifest.meanings

        def of(name: str) -> tuple[int, float]:
            parts = self.methods.loc[name]
            return complexity({factor: meanings[Name(factor, parts[factor])] for factor in FACTORS})

        return str(min(names, key=of))

    def best_of(self, scores: pd.Series) -> str:
        merit = (self.metric.sign * scores).round(12)
        return self._simplest(scores.index[merit == merit.max()])

    def _choice(
        self, dataset: str, scores: pd.Series, resampled: Resampled, level: np.ndarray
    ) -> Choice:
        sign, best = self.metric.sign, self.best_of(scores)
        corrected, *ends = (
            sign * value for value in estimate(sign * scores.to_numpy(), resampled, self.alpha)
        )
        others = scores[level].drop(best).sort_values(ascending=sign < 0, kind="stable")
        tied = scores[[best, *others.index]]
        simplest = self._simplest(tied.index)
        return Choice(
            dataset,
            best,
            scores[best],
            corrected,
            min(ends),
            max(ends),
            len(scores),
            tied,
            simplest,
        )

    def on(self, dataset: str) -> Choice:
        scores, resampled, *_ = self.fields[dataset]
        level = level_with_best(self.metric.sign * scores.to_numpy(), resampled, self.alpha)
        # The bootstrap sees only the test rows' noise. The folds show that of training too.
        rows = self.scored[self.scored["dataset"] == dataset]
        on_folds = self.view.comparisons("pipeline", metrics=[self.metric.name], among=rows)[0]
        if len(on_folds.units) > 1:
            by_folds = pd.Series(self._level_by_t(on_folds), on_folds.methods)
            level |= by_folds[scores.index].to_numpy()
        return self._choice(dataset, scores, resampled, level)

    def _level_by_t(self, comparison: Comparison) -> np.ndarray:
        merit = self.metric.sign * comparison.units.to_numpy(float)
        best = comparison.merit.mean(axis=0).argmax()
        return level_by_t(merit, int(best), comparison.test_to_train, self.alpha)

    def overall(self) -> Choice | None:
        """By the mean over the data sets that all pipelines have a score on."""
        scores = self.comparison.scores
        if len(self.compared) < 2:
            return self.on(self.compared[0]) if self.compared else None
        families = self.view.families(self.used).values()
        by_family = [
            _mean([self._in_order(name, scores.columns) for name in variants])
            for variants in families
        ]
        resampled = _mean(by_family)
        name = OVERALL if OVERALL not in self.fields else f"({OVERALL})"
        return self._choice(name, scores.mean(), resampled, self._level_by_t(self.comparison))

    def _in_order(self, dataset: str, pipelines: pd.Index) -> Resampled:
        rows = self.fields[dataset].scores.index.get_indexer(pipelines)
        return Resampled(*(side[rows] for side in self.fields[dataset].resampled))

    def in_words(self, choice: Choice) -> list[str]:
        label = metric_label(self.metric.name)
        datasets = self.comparison.scores.index
        if choice.dataset in self.fields:
            where = f"On {choice.dataset}"
        elif len(datasets) == 1:
            where = f"Over the {len(self.compared)} variants of {datasets[0]}"
        else:
            where = f"Over the {len(datasets)} data sets"
        interval = f"{1 - self.alpha:.0%} interval {choice.low:.3f} to {choice.high:.3f}"
        if choice.among == 1:
            return [
                f"{where}, the {label} of {choice.pipeline} is {choice.observed:.3f} ({interval})."
            ]
        # "The best pipeline is none" would say something else.
        kind = "pipeline" if len(self.view.varying) > 1 else self.view.axes(None)[0]
        best = (
            f"{where}, the best {kind} by {label} is {choice.pipeline}, at {choice.observed:.3f}. "
            f"Allowing for the luck of picking the best of {choice.among}, "
            f"expect {choice.corrected:.3f} ({interval})."
        )
        return [" ".join([best, *self._on_rivals(choice)])]

    def _on_rivals(self, choice: Choice) -> Iterator[str]:
        twins = self.comparison.twins
        if not (others := [name for name in choice.level.index[1:] if name not in twins]):
            yield "Every other model is clearly worse."
        else:
            named = (
                in_a_list(others, "or")
                if len(others) <= MOST_NAMED
                else counted(len(others), "other")
            )
            if choice.simplest == choice.pipeline:
                yield f"It cannot be told from {named}, and is as simple or simpler."
            else:
                simplest = f"{choice.simplest}, at {choice.level[choice.simplest]:.3f}"
                yield f"It cannot be told from {named}. The simplest is {simplest}."
        if moved := [name for name, original in twins.items() if original == choice.pipeline]:
            yield f"To flag rows, {moved[0]} is the same model with the threshold moved."

    def findings(self) -> Findings:
        choices = list(map(self.on, self.fields))
        if not choices:
            problem = f"No pipeline has a score in {self.metric.name}."
            raise InputError(" ".join([problem, *self.comparison.notes]))
        overall = self.overall() if len(self.compared) > 1 else None
        spoken = [overall] if overall else choices[:MOST_NAMED]
        choices = [overall, *choices] if overall else choices
        tables = {"recommendation": self._recommendations(choices), "ties": self._ties(choices)}
        sentences = [sentence for choice in spoken for sentence in self.in_words(choice)]
        notes = [*self.comparison.notes, *self.caveats()]
        if apart := [name for name in self.fields if name not in self.compared]:
            notes.append(
                Caveat(f"Only the pipelines that have a score compete on {listed(apart, 40)}.")
            )
        return Findings(sentences, tables, notes)

    def caveats(self) -> list[str]:
        described = self.view.store.small_table("datasets").to_pylist()
        unknown = [row["dataset"] for row in described if row.get("grouped") is None]
        if not (unknown := [name for name in unknown if name in self.fields]):
            return []
        text = "so rows were drawn one by one. Running the experiment again records them."
        return [Caveat(f"The store does not tell the groups of {listed(unknown)}, {text}")]

    def _recommendations(self, choices: list[Choice]) -> pd.DataFrame:
        columns = ("dataset", "pipeline", "observed", "corrected", "low", "high")
        table = pd.DataFrame(
            {name: [getattr(choice, name) for choice in choices] for name in columns}
        )
        table.insert(2, "metric", self.metric.name)
        note = (
            "The observed score of the best pipeline includes its luck, and the corrected one "
            f"does not. Its {1 - self.alpha:.0%} interval comes from a bootstrap of the "
            "predictions."
        )
        table = table.assign(protocol=self.view.protocol, aggregate=self.view.aggregate)
        return titled(table, "The best pipeline", [note])

    def _ties(self, choices: list[Choice]) -> pd.DataFrame:
        rows = [
            (choice.dataset, name, self.metric.name, score, name == choice.simplest)
            for choice in choices
            for name, score in choice.level.items()
        ]
        table = pd.DataFrame(
            rows, columns=["dataset", "pipeline", "metric", "observed", "simplest"]
        )
        return titled(table, "The best, and those that cannot be told from it")


def _mean(parts: list[Resampled]) -> Resampled:
    if len(parts) == 1:
        return parts[0]
    return Resampled(*(mean_where_known(list(map(_filled, side))) for side in zip(*parts)))


def _filled(values: np.ndarray) -> np.ndarray:
    """A data set with no score in some resampling must not drop out of that one's mean."""
    return np.where(np.isnan(values), mean_where_known(values.T)[:, None], values)
