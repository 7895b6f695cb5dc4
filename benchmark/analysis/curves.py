"""ROC, precision-recall and calibration curves, averaged over pipelines and data sets."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.rescoring import row_groups
from skewbench.tasks.metrics import Scored, probability_bins

GRID = np.linspace(0, 1, 101)


def curves(predictions: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """Points `x`, `y` per `curve` and `method`. Each frame needs `method` and `probabilities` columns."""
    lines: dict[tuple[str, str], list[np.ndarray]] = {}
    bins: dict[str, np.ndarray] = {}
    for frame in predictions:
        label, score = frame["label"].to_numpy(np.int64), frame["score"].to_numpy()
        keys, groups = row_groups(frame, [*PIPELINE, "method", "probabilities"])
        for method, is_probability, rows in zip(keys["method"], keys["probabilities"], groups):
            true, false = Scored(label[rows], score[rows]).curve
            if not (true[-1] and false[-1]):
                continue
            recall = true / true[-1]
            lines.setdefault(("roc", method), []).append(np.interp(GRID, false / false[-1], recall))
            reached = np.searchsorted(recall, np.maximum(GRID, 1e-9))
            lines.setdefault(("precision-recall", method), []).append(true[reached] / (true + false)[reached])
            if is_probability:
                sums = [
                    np.bincount(probability_bins(score[rows]), weights, 10)
                    for weights in (None, score[rows], label[rows])
                ]
                bins[method] = bins.get(method, 0) + np.array(sums) / len(rows)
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
