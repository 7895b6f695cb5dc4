"""Where scores are cut into classes."""

from typing import Any

import numpy as np
from sklearn.base import clone

from skewbench.tasks.balancers import SHARE, Cut
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.methods.wrapping import Wrapping
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, Counts, Scored, share_of

Threshold = float | list[float]  # with more than two classes, their shares
MOST_CUTS = 200  # that a user's metric is asked about


def threshold_for(cut: Cut, y: np.ndarray, n_classes: int) -> Threshold:
    """`y` are the training labels, as numbers."""
    if n_classes > 2:
        return list((np.bincount(y, minlength=n_classes) / len(y)).tolist())
    return float(y.mean() if cut == SHARE else cut)


def flagged(scores: np.ndarray, threshold: Threshold) -> np.ndarray:
    """Of many classes, the one whose probability is the largest multiple of its share."""
    if scores.ndim == 1:
        return (scores >= threshold).astype(np.int8)
    return np.asarray(np.nanargmax(share_of(scores, np.array(threshold)), axis=1), np.int8)


def metric_behind(cut: Cut) -> NamedMetric:
    """What true probabilities do best in when they are cut there."""
    if cut == SHARE:
        return NamedMetric("balanced_accuracy")
    return NamedMetric(EXPECTED_COST, cost_ratio=1 / float(cut) - 1)


def best_threshold(rows: Predictions, metric: NamedMetric) -> float:
    """Midway between two scores. Of equally good cuts, the highest."""
    distinct = np.unique(rows.score)[::-1]
    cuts = np.r_[(distinct[:-1] + distinct[1:]) / 2, distinct[-1]]
    if metric.is_counted:
        true, false = np.array(Scored(rows.label, rows.score).curve, dtype=float)
        values = np.nan_to_num(
            metric.of_counts(Counts(true, false, false[-1] - false, true[-1] - true))
        )
        # Where false alarms are dear enough, the best is to flag nothing.
        merits, cuts = (
            np.roll(metric.sign * values, -1),
            np.r_[cuts, np.nextafter(distinct[0], np.inf)],
        )
        return float(cuts[(merits if metric.name == EXPECTED_COST else merits[:-1]).argmax()])
    cuts = cuts[np.unique(np.linspace(0, len(cuts) - 1, MOST_CUTS).round().astype(int))]
    tried = (rows._replace(predicted=flagged(rows.score, cut).astype(np.int64)) for cut in cuts)
    merits = np.array([metric.sign * metric.of(one, False) for one in tried])
    if np.isnan(merits).all():
        raise ValueError(f"{metric.name} is undefined at every threshold")
    return float(cuts[np.nanargmax(merits)])


class MovedThreshold(Wrapping):
    """Predicts the positive class from a probability of `cut` up, or goes by the classes' training shares."""

    wraps = "estimator"

    def __init__(self, estimator: Any, cut: Cut = SHARE) -> None:
        self.estimator = estimator
        self.cut = cut

    def fit(self, X: Any, y: Any, **keys: Any) -> "MovedThreshold":
        self.classes_, coded = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(X, coded, **keys)
        self.threshold_ = threshold_for(self.cut, coded, len(self.classes_))
        return self

    def predict(self, X: Any) -> np.ndarray:
        scores = scores_of(self.estimator_, X, len(self.classes_))[0]
        return np.asarray(self.classes_[flagged(scores, self.threshold_)])
