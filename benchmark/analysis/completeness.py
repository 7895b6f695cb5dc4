"""A failed cell is never averaged away: methods are compared only on what all have finished."""

import shlex
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.notes import Caveat
from skewbench.storage.errors import counted, listed


class Gap(IntEnum):
    """Why a pipeline has no score on a data set. Where several hold, the highest is named."""

    NONE = 0
    NEVER_ASKED = 1
    UNDEFINED = 2
    UNFINISHED = 3

    def cause(self, metric: str) -> str:
        return {
            Gap.NEVER_ASKED: "cells that no run asked for",
            Gap.UNDEFINED: f"an undefined {metric}",
            Gap.UNFINISHED: "failed or missing cells",
        }[self]


CAUSES = (Gap.UNFINISHED, Gap.UNDEFINED, Gap.NEVER_ASKED)


class Levels(NamedTuple):
    """The combinations of some factors."""

    of_rows: np.ndarray  # each row's, as a position in `names`
    names: np.ndarray


class MethodScores(NamedTuple):
    scores: pd.DataFrame  # data sets × methods
    used: np.ndarray  # which rows of the pipelines went into it
    notes: list[str]  # on the rest


def levels(frame: pd.DataFrame, factors: Sequence[str]) -> Levels:
    if not factors:
        return Levels(np.zeros(len(frame), int), np.array([""], dtype=object))
    columns = [frame[factor].astype("category").array for factor in factors]
    shape = [len(column.categories) for column in columns]
    present, numbers = np.unique(
        np.ravel_multi_index([column.codes for column in columns], shape), return_inverse=True
    )
    parts = [
        column.categories[codes] for column, codes in zip(columns, np.unravel_index(present, shape))
    ]
    return Levels(numbers, np.array(["+".join(names) for names in zip(*parts)], dtype=object))


class _Grid:
    """Scores by data set, method and context. A context is a combination of the other factors."""

    def __init__(
        self, pipelines: pd.DataFrame, metric: str, compared: Sequence[str], others: Sequence[str]
    ):
        self.metric, self.compared = metric, compared
        self.datasets, self.methods, self.contexts = axes = [
            levels(pipelines, factors) for factors in (["dataset"], compared, others)
        ]
        self.positions = tuple(axis.of_rows for axis in axes)
        self.values = np.full([len(axis.names) for axis in axes], np.nan)
        self.values[self.positions] = pipelines[metric]
        self.gaps = np.full(self.values.shape, Gap.NEVER_ASKED, np.int8)
        self.gaps[self.positions] = np.select(
            [~pipelines["complete"], pipelines[metric].isna()],
            [Gap.UNFINISHED, Gap.UNDEFINED],
            Gap.NONE,
        )
        # A pipeline with no score anywhere is left out, or it would take every data set with it.
        self.usable = (self.gaps == Gap.NONE).any(axis=0)
        self.kept_methods = self.usable.any(axis=1)
        self.kept_contexts = self.usable[self.kept_methods].all(axis=0) & self.kept_methods.any()
        self.wanted = np.outer(self.kept_methods, self.kept_contexts)
        self.worst_gaps = self.gaps[:, self.wanted].max(axis=1, initial=Gap.NONE)
        self.kept_datasets = (self.worst_gaps == Gap.NONE) & self.wanted.any()

    def means(self) -> pd.DataFrame:
        chosen = self.values[np.ix_(self.kept_datasets, self.kept_methods, self.kept_contexts)]
        return pd.DataFrame(
            chosen.sum(axis=2) / max(self.kept_contexts.sum(), 1),
            self.datasets.names[self.kept_datasets],
            self.methods.names[self.kept_methods],
        )

    def used(self) -> np.ndarray:
        dataset, method, context = self.positions
        return np.asarray(self.kept_datasets[dataset] & self.wanted[method, context])

    def left_out(self) -> Iterator[str]:
        for gap in (Gap.UNFINISHED, Gap.UNDEFINED):
            lost = np.argwhere(~self.usable & (self.gaps.max(axis=0) == gap))
            parts = [
                (self.methods.names[method], self.contexts.names[context])
                for method, context in lost
            ]
            if names := ["+".join(filter(None, pair)) for pair in parts]:
                cause = gap.cause(self.metric)
                yield f"Left out, for {cause} on every data set: {listed(names, 12)}."
        partial = self.usable.any(axis=0) & ~self.kept_contexts
        unasked = (self.gaps == Gap.NEVER_ASKED).all(axis=0)[self.kept_methods].any(axis=0)
        for contexts, lack in (
            (partial & ~unasked, "has a score"),
            (partial & unasked, "was asked to run"),
        ):
            if len(names := list(self.contexts.names[contexts])):
                method = " or ".join(self.compared)
                yield f"Left out, as not every {method} {lack} with them: {listed(names, 12)}."
        for gap in CAUSES:
            if gone := list(self.datasets.names[self.worst_gaps == gap]):
                count = counted(len(gone), "data set")
                yield f"{count} left out, for {gap.cause(self.metric)}: {listed(gone, 40)}."

    def way_out(self) -> Iterator[str]:
        unasked = self.gaps[:, self.kept_methods] == Gap.NEVER_ASKED
        if unasked.any() and unasked.any(axis=(1, 2)).all() and self.contexts.names.size > 1:
            yield (
                "The store's runs asked for different combinations of methods. Compare them whole "
                "with --factor pipeline, pick a part with --where, or run the rest."
            )
        elif unasked.any():
            example = f"dataset={self.datasets.names[unasked.any(axis=(1, 2)).argmax()]}"
            yield (
                "The store's runs asked for different methods or data sets. Pick a part with "
                f"--where, as in --where {shlex.quote(example)}, or run the rest."
            )


def method_scores(
    pipelines: pd.DataFrame, metric: str, compared: Sequence[str], others: Sequence[str]
) -> MethodScores:
    """Each method's score on a data set is a mean over the same contexts."""
    grid = _Grid(pipelines, metric, compared, others)
    return MethodScores(
        grid.means(), grid.used(), list(map(Caveat, [*grid.left_out(), *grid.way_out()]))
    )


def with_method(rows: pd.DataFrame, compared: Sequence[str]) -> pd.DataFrame:
    methods = levels(rows, compared)
    return rows.assign(method=methods.names[methods.of_rows])
