"""The decision rule: how a pipeline's scores become classes."""

from dataclasses import dataclass

import numpy as np

from skewbench.tasks.methods.options import SHARE, TUNED, Cut
from skewbench.tasks.methods.recipe import ClassifierRecipe
from skewbench.tasks.metrics.named_metric import NamedMetric
from skewbench.tasks.metrics.two_classes import EXPECTED_COST, share_of

Threshold = float | list[float]  # with more than two classes, their shares


@dataclass(frozen=True)
class AsPredicted:
    """The classifier's own `predict` decides."""


@dataclass(frozen=True)
class FixedCut:
    """A cut that is known without a fit, so cells that differ only in it share theirs."""

    probability: float | None = None  # None for the training rows' share of each class

    def threshold(self, y: np.ndarray, n_classes: int) -> Threshold:
        """`y` are the training labels, as numbers."""
        if n_classes > 2:
            return list((np.bincount(y, minlength=n_classes) / len(y)).tolist())
        return float(y.mean() if self.probability is None else self.probability)

    @property
    def metric(self) -> NamedMetric:
        """What true probabilities do best in when they are cut here."""
        if self.probability is None:
            return NamedMetric("balanced_accuracy")
        return NamedMetric(EXPECTED_COST, cost_ratio=1 / self.probability - 1)


@dataclass(frozen=True)
class TunedCut:
    """The best cut by a metric, on the scores of inner folds."""

    metric: NamedMetric


DecisionRule = AsPredicted | FixedCut | TunedCut


def decision_rule(
    cut: Cut | None, classifier: ClassifierRecipe, threshold_metric: NamedMetric
) -> DecisionRule:
    """From a balancer's `cut`. The classifier's own `tune_threshold` has the last word."""
    if classifier.options.tune_threshold:
        return TunedCut(threshold_metric)
    if cut is None or not classifier.method.learns:
        return AsPredicted()
    if cut == TUNED:
        return TunedCut(threshold_metric)
    fixed = FixedCut(None if cut == SHARE else float(cut))
    if classifier.gives_probabilities or classifier.options.calibrate:
        return fixed
    return TunedCut(fixed.metric)  # no probability names a point among decision values


def flagged(scores: np.ndarray, threshold: Threshold) -> np.ndarray:
    """Of many classes, the one whose probability is the largest multiple of its share."""
    if scores.ndim == 1:
        return (scores >= threshold).astype(np.int8)
    return np.asarray(np.nanargmax(share_of(scores, np.array(threshold)), axis=1), np.int8)
