"""The best cut of some scores."""

import numpy as np

from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, Counts, Scored
from skewbench.tasks.tuning.decision import flagged

MOST_CUTS = 200  # that a user's metric is asked about


def best_threshold(rows: Predictions, metric: NamedMetric) -> float:
    """Midway between two scores. Of equally good cuts, the highest."""
    distinct = np.unique(rows.score)[::-1]
    cuts = np.r_[(distinct[:-1] + distinct[1:]) / 2, distinct[-1]]
    if not metric.is_counted:
        return _best_of_some(cuts, rows, metric)
    true, false = np.array(Scored(rows.label, rows.score).curve, dtype=float)
    counts = Counts(tp=true, fp=false, tn=false[-1] - false, fn=true[-1] - true)
    by_count = metric.sign * np.nan_to_num(metric.of_counts(counts))
    of_flagging_none, merits = by_count[0], by_count[1:]
    best = merits.argmax()
    if metric.name == EXPECTED_COST and of_flagging_none > merits[best]:  # false alarms are dear
        return float(np.nextafter(distinct[0], np.inf))
    return float(cuts[best])


def _best_of_some(cuts: np.ndarray, rows: Predictions, metric: NamedMetric) -> float:
    cuts = cuts[np.unique(np.linspace(0, len(cuts) - 1, MOST_CUTS).round().astype(int))]
    cut_rows = (rows._replace(predicted=flagged(rows.score, cut).astype(np.int64)) for cut in cuts)
    merits = np.array([metric.sign * metric.of(predictions, False) for predictions in cut_rows])
    if np.isnan(merits).all():
        raise ValueError(f"{metric.name} is undefined at every threshold")
    return float(cuts[np.nanargmax(merits)])
