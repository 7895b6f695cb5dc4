"""Curves from predictions, averaged over pipelines and data sets."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.tasks.metrics.many_classes import against_the_rest
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import Counts, Scored, mean_where_known, probability_bins

GRID = np.linspace(0, 1, 101)
THRESHOLDS = np.arange(1, 200) / 200
ROC, PRECISION_RECALL, CALIBRATION = "roc", "precision-recall", "calibration"
NET_BENEFIT, FLAG_ALL = "decision-curve", "flag all"


class MethodRows(NamedTuple):
    method: str
    rows: Predictions
    are_probabilities: bool


def curves(
    tested: Iterable[MethodRows], metrics: Sequence[NamedMetric] = (), fewest_in_bin: int = 1
) -> pd.DataFrame:
    """Points `x`, `y` per `curve` and `method`. Each of `metrics` is a curve over the threshold."""
    filled: dict[str, np.ndarray] = {}
    lines: dict[tuple[str, str], list[np.ndarray]] = {}
    bins: dict[str, np.ndarray] = {}
    for method, (label, score, *_), are_probabilities in tested:
        if not (sides := _against_the_rest(label, score)):
            continue
        rankings = [dict(_of_the_ranking(*side)) for side in sides]
        heights = [
            (kind, np.mean([ranking[kind] for ranking in rankings], axis=0)) for kind in rankings[0]
        ]
        if are_probabilities:
            if score.ndim == 1:
                heights += _over_thresholds(label, score, metrics)
            label, score = map(np.concatenate, zip(*sides))
            sums = [
                np.bincount(probability_bins(score), weights, 10)
                for weights in (None, score, label)
            ]
            bins[method] = bins.get(method, 0) + np.array(sums) / len(label)
            filled[method] = filled.get(method, 0) + sums[0]
        for kind, ys in heights:
            lines.setdefault((kind, method), []).append(ys)
    points = {
        key: (GRID if key[0] in (ROC, PRECISION_RECALL) else THRESHOLDS, mean_where_known(ys))
        for key, ys in lines.items()
    }
    for method, (weight, predicted, observed) in bins.items():
        used = filled[method] >= fewest_in_bin
        points[CALIBRATION, method] = predicted[used] / weight[used], observed[used] / weight[used]
    parts = [
        pd.DataFrame({"curve": kind, "method": method, "x": x, "y": y})
        for (kind, method), (x, y) in points.items()
    ]
    return pd.concat(parts) if parts else pd.DataFrame(columns=["curve", "method", "x", "y"])


def _against_the_rest(label: np.ndarray, score: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """Labels of 0 and 1 with their scores: for the positive class, or for each of many."""
    if len(np.unique(label)) < 2:
        return []
    return [(label, score)] if score.ndim == 1 else against_the_rest(label, score)


def _of_the_ranking(label: np.ndarray, score: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    true, false = Scored(label.astype(np.int64), score).curve
    recall = true / true[-1]
    yield ROC, np.interp(GRID, false / false[-1], recall)
    reached = np.searchsorted(recall, np.maximum(GRID, 1e-9))
    yield PRECISION_RECALL, true[reached] / (true + false)[reached]


def _over_thresholds(
    label: np.ndarray, score: np.ndarray, metrics: Sequence[NamedMetric]
) -> Iterator[tuple[str, np.ndarray]]:
    ranked = [np.sort(score[label == side]) for side in (0, 1)]
    tn, fn = (scores.searchsorted(THRESHOLDS).astype(float) for scores in ranked)
    positives, odds = int(label.sum()), THRESHOLDS / (1 - THRESHOLDS)
    counts = Counts(positives - fn, len(label) - positives - tn, tn, fn)
    # Vickers and Elkin's net benefit: a threshold says how many false alarms a find is worth.
    yield NET_BENEFIT, (counts.tp - odds * counts.fp) / len(label)
    yield FLAG_ALL, (positives - odds * (len(label) - positives)) / len(label)
    for metric in metrics:
        yield metric.name, metric.of_counts(counts, whole_dataset=True)
