"""ROC, precision-recall and calibration curves, averaged over pipelines and data sets."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.rescoring import Predictions
from skewbench.tasks.metrics import Scored, probability_bins

GRID = np.linspace(0, 1, 101)


class MethodRows(NamedTuple):
    method: str
    rows: Predictions
    are_probabilities: bool


def curves(tested: Iterable[MethodRows]) -> pd.DataFrame:
    """Points `x`, `y` per `curve` and `method`."""
    lines: dict[tuple[str, str], list[np.ndarray]] = {}
    bins: dict[str, np.ndarray] = {}
    for method, (label, score, *_), are_probabilities in tested:
        true, false = Scored(label.astype(np.int64), score).curve
        if not (true[-1] and false[-1]):
            continue
        recall = true / true[-1]
        lines.setdefault(("roc", method), []).append(np.interp(GRID, false / false[-1], recall))
        reached = np.searchsorted(recall, np.maximum(GRID, 1e-9))
        lines.setdefault(("precision-recall", method), []).append(true[reached] / (true + false)[reached])
        if are_probabilities:
            sums = [np.bincount(probability_bins(score), weights, 10) for weights in (None, score, label)]
            bins[method] = bins.get(method, 0) + np.array(sums) / len(label)
    parts = [
        pd.DataFrame({"curve": kind, "method": method, "x": GRID, "y": np.mean(ys, axis=0)})
        for (kind, method), ys in lines.items()
    ]
    for method, (weight, predicted, observed) in bins.items():
        used = weight > 0
        parts.append(
            pd.DataFrame(
                {
                    "curve": "calibration",
                    "method": method,
                    "x": predicted[used] / weight[used],
                    "y": observed[used] / weight[used],
                }
            )
        )
    return pd.concat(parts) if parts else pd.DataFrame(columns=["curve", "method", "x", "y"])
