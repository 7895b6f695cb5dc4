"""The winner's score without its luck, after Tsamardinos, Greasidou and Borboudakis (2018).

Each resampling of the tested rows picks a winner on the rows that it drew, and scores it on those
it missed.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from skewbench.tasks.metrics.draws import TestSet
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import mean_where_known
from skewbench.tasks.metrics.weighted import is_quick, weighted

Array = np.ndarray
RESAMPLINGS, FEWER_RESAMPLINGS = 500, 200  # the latter where the metric must be called for each
VALUES_AT_ONCE = 2**23


class Resampled(NamedTuple):
    """Pipelines × resamplings, larger being better."""

    drawn: Array
    missed: Array


class Estimate(NamedTuple):
    corrected: float
    low: float
    high: float


def resample(tests: Sequence[TestSet], metric: NamedMetric, aggregate: str, seed: int) -> Resampled:
    """Takes one data set's test sets, in the order of their repeats, which share their draws."""
    pools = aggregate == "pooled-scores" or (metric.is_counted and aggregate == "pooled")
    repeats = [list(folds) for _, folds in groupby(tests, lambda test: test.repeat)]
    if pools:
        repeats = [[first.joined(*others)] for first, *others in repeats]
    units = np.unique(np.concatenate([test.units for test in tests]))
    scorers = [
        [
            (units.searchsorted(test.units), weighted(test, metric, whole_dataset=pools))
            for test in folds
        ]
        for folds in repeats
    ]
    random = np.random.default_rng(seed)
    total = RESAMPLINGS if is_quick(metric) else FEWER_RESAMPLINGS
    largest = max(len(units), *(test.score.size for folds in repeats for test in folds))
    at_once, parts = max(VALUES_AT_ONCE // largest, 8), []
    for start in range(0, total, at_once):
        count = min(at_once, total - start)
        picks = random.integers(len(units), size=(len(units), count)) * count + np.arange(count)
        times_picked = np.bincount(picks.ravel(), minlength=picks.size)
        drawn = times_picked.reshape(-1, count).astype(np.float32)
        draws = np.hstack([drawn, drawn == 0])
        values = mean_where_known(
            [mean_where_known([score(draws[rows]) for rows, score in folds]) for folds in scorers]
        )
        parts.append(np.hsplit(metric.sign * values, 2))
    return Resampled(*map(np.hstack, zip(*parts)))


def estimate(observed: Array, resampled: Resampled, alpha: float) -> Estimate:
    """Of the pipeline with the largest `observed` merit."""
    winners = np.nan_to_num(resampled.drawn.round(6), nan=-np.inf).argmax(axis=0)
    honest = resampled.missed[winners, np.arange(len(winners))]
    if not (known := ~np.isnan(honest)).any():
        return Estimate(np.nan, np.nan, np.nan)
    # The luck is a difference on the same missed rows, so that neither their noise nor their
    # small number moves the score of a pipeline that always wins.
    best = np.nanargmax(mean_where_known(resampled.drawn.T))
    luck = mean_where_known(resampled.missed[best] - honest)
    corrected = float(observed.max() - np.fmax(luck, 0))
    low, high = np.quantile(honest[known], [alpha / 2, 1 - alpha / 2])
    return Estimate(corrected, min(float(low), corrected), max(float(high), corrected))


def level_with_best(observed: Array, resampled: Resampled, alpha: float) -> Array:
    """Which pipelines trail the best by no more than chance, in one-sided tests of all at once."""
    best = int(observed.argmax())
    gaps = resampled.drawn[best] - resampled.drawn
    noise = np.nan_to_num(gaps - mean_where_known(gaps.T)[:, None]).round(6)
    errors = noise.std(axis=1)
    largest = (noise / np.where(errors > 0, errors, 1)[:, None]).max(axis=0)
    allowed = np.quantile(largest, 1 - alpha) * errors + 1e-12
    return np.asarray(observed[best] - observed <= allowed)
