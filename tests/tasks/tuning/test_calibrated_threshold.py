"""A tuned threshold is applied to calibrated scores, so it is chosen among them."""

import json

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

from support.tables import computed, modules


class Compressed(DummyClassifier):
    """Scores by `churn`, with probabilities that all lie between 0.9 and 1."""

    def predict_proba(self, X):
        scores = 0.9 + 0.1 * X[:, 1]
        return np.column_stack([1 - scores, scores])


@pytest.mark.parametrize("calibrate", ["sigmoid", "isotonic"])
@pytest.mark.parametrize(
    ("balancer", "keys"),
    [("none", {"tune_threshold": True}), ('threshold-moving(cut="tuned")', {})],
)
def test_a_tuned_threshold_lies_midway_between_the_calibrated_scores(calibrate, balancer, keys):
    frame = modules(100)
    frame["churn"] = 0.2 + 0.1 * frame["bug"]
    results, predictions = computed(
        frame,
        keep="churn",
        balancers=balancer,
        classifiers={"use": Compressed, "calibrate": calibrate, **keys},
        scheme="holdout",
    )
    # Two scores part the classes, so each becomes its class's target. Platt smooths those, by the
    # 56 negatives and 14 positives that train. Uncalibrated, the middle would be 0.925.
    low, high = (1 / 58, 15 / 16) if calibrate == "sigmoid" else (0, 1)
    threshold = json.loads(results["tuned"][0])["threshold"]
    assert threshold == pytest.approx((low + high) / 2, abs=1e-4)
    assert predictions["predicted"].tolist() == predictions["label"].tolist()
