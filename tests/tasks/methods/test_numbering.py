"""Every estimator gets the classes 0 to k − 1, also where its rows lack one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler

from skewbench import Experiment
from skewbench.matrix.matrix import Matrix
from skewbench.matrix.models import fitted_model
from support.tables import computed, tickets

FEATURES = ["loc", "churn", "wmc", "cohesion", "age"]


def late(name="b major"):
    """Three classes, of which one first occurs in the last third."""
    frame = tickets(240, shares=(0.45, 0.2, 0.35))
    lots = np.random.default_rng(0).random(240)
    order = np.argsort(np.where(frame["class"] == name, 0.7 + 0.3 * lots, lots))
    return frame.iloc[order].reset_index(drop=True).assign(step=np.arange(240))


IN_TIME = {"time": "step", "folds": 3}


def insist(y):
    assert np.bincount(y).all(), np.bincount(y)


class Strict(GaussianNB):
    def fit(self, X, y, sample_weight=None):
        insist(y)
        return super().fit(X, y, sample_weight)


class StrictSampler:
    def fit_resample(self, X, y):
        insist(y)
        return np.vstack([X, X]), np.r_[y, y]


class StrictSelector(SelectKBest):
    def fit(self, X, y):
        insist(y)
        return super().fit(X, y)


class StrictScaler(StandardScaler):
    def fit(self, X, y):
        insist(y)
        return super().fit(X)


@pytest.mark.parametrize("lacking", ["a minor", "b major"])
@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"balancers": ["class-weight", "threshold-moving"]},
        {"balancers": StrictSampler},
        {"selectors": StrictSelector(k=3), "preprocess": StrictScaler},
        {"selectors": {"use": "forward-selection", "k": 1, "estimator": Strict()}},
        {
            "classifiers": {
                "use": Strict,
                "tune": {"var_smoothing": [1e-9, 0.1]},
                "calibrate": "sigmoid",
            }
        },
    ],
)
def test_no_step_meets_a_gap_in_the_numbers(keys, lacking):
    results, rows = computed(late(lacking), **IN_TIME, **{"classifiers": Strict} | keys)
    assert results["error"].dropna().tolist() == []
    known = {0, 1, 2} - {["a minor", "b major"].index(lacking)}
    assert set(rows.query("fold == 0")["predicted"]) <= known


def test_weights_stay_with_the_classes_that_they_name():
    frame, weights = late(), {0: 1, 1: 50, 2: 7}
    classifier = {"use": LogisticRegression, "class_weight": weights, "max_iter": 5000}
    rows = computed(frame, **IN_TIME, classifiers=classifier)[1].query("fold == 0")
    y = pd.factorize(frame["class"], sort=True)[0]
    model = LogisticRegression(class_weight={0: 1, 2: 7}, max_iter=5000).fit(
        frame[FEATURES][:60], y[:60]
    )
    expected = np.insert(model.predict_proba(frame[FEATURES][60:120]), 1, 0, axis=1)
    np.testing.assert_allclose(np.vstack(rows["scores"]), expected, atol=1e-6)
    np.testing.assert_array_equal(rows["predicted"], expected.argmax(axis=1))


def test_a_final_model_that_lacks_a_class_answers_in_the_data_sets_numbers():
    frame = late().assign(step=lambda rows: 240 - rows["step"])
    model = fitted_model(
        Matrix(Experiment(frame, **IN_TIME, window=100, classifiers=Strict)), None, "Strict"
    )
    expected = (
        GaussianNB().fit(frame[FEATURES][:100], frame["class"][:100]).predict(frame[FEATURES])
    )
    np.testing.assert_array_equal(model.predict(frame), np.where(expected == "a minor", 0, 2))


@pytest.mark.full
def test_xgboost_runs_where_a_class_appears_late(shared):
    file = shared / "inputs/misread/class-appears-late.csv"
    results = computed(file, classifiers="xgboost:XGBClassifier(n_estimators=5)")[0]
    assert set(results["status"]) == {"ok"}
    assert "a class had no row left to train on" in results["warnings"][0]
