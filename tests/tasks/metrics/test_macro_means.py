"""A macro mean is over the classes that were tested or predicted, as in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from support.tables import run

# Class c is predicted twice and never tested. Class d is neither, so it does not count.
TESTED, PREDICTED = list("aaaabbbb"), [0, 0, 0, 2, 1, 1, 0, 2]
# For a, TP = 3, FP = 1 and FN = 1. For b, TP = 2, FP = 0 and FN = 2. For c, TP = 0.
BY_HAND = {
    "precision": (3 / 4 + 2 / 2 + 0) / 3,
    "f1": (6 / 8 + 4 / 6 + 0) / 3,
    "f2": (15 / 20 + 10 / 18 + 0) / 3,
    "recall": (3 / 4 + 2 / 4) / 2,  # of the tested classes only
}


def test_a_class_that_is_only_predicted_counts_as_zero():
    labels = list("abcd") * 10 + TESTED
    frame = pd.DataFrame(
        {
            "told": np.r_[[0, 1, 2, 3] * 10, PREDICTED],
            "noise": np.random.default_rng(0).random(len(labels)),
            "class": labels,
        }
    )
    # The tree learns to predict the class that it is told.
    results = run(
        datasets=frame[:40], test_data=frame[40:], keep="told", classifiers=DecisionTreeClassifier
    )
    found = {metric: results.scores(metric).to_numpy().item() for metric in BY_HAND}
    assert found == pytest.approx(BY_HAND)
