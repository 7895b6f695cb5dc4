"""Each classifier against its source's definition, a peer, or both."""

import math
import pkgutil

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skewbench.tasks.classifiers.naive_bayes import NaiveBayes
from skewbench.tasks.classifiers.weka_bayes import WekaNaiveBayes
from skewbench.tasks.methods.seeds import seed_for
from support.tables import computed, modules

FRAME = modules(900, positives=0.15)[["churn", "age", "cohesion", "bug"]]
X, Y, UNSEEN = FRAME.to_numpy()[:600, :3], FRAME["bug"].to_numpy()[:600], FRAME.to_numpy()[600:, :3]


@pytest.mark.parametrize(
    ("name", "path", "scaled"),
    [
        ("knn", "sklearn.neighbors:KNeighborsClassifier", True),
        ("naive-bayes", "sklearn.naive_bayes:GaussianNB", True),
        ("svm", "sklearn.svm:SVC", True),
        ("neural-network", "sklearn.neural_network:MLPClassifier", True),
        ("hist-gradient-boosting", "sklearn.ensemble:HistGradientBoostingClassifier", False),
        ("majority", "sklearn.dummy:DummyClassifier", False),
    ],
)
def test_a_cell_equals_plain_scikit_learn(name, path, scaled):
    frame = modules()
    rows = computed(frame, classifiers=name, scheme="holdout")[1]
    peer = pkgutil.resolve_name(path)()
    peer.random_state = seed_for(0, "data", 0, 0, "classifier", name)
    train, test = frame.drop(index=rows["row"]), frame.loc[rows["row"]].drop(columns="bug")
    model = make_pipeline(*[StandardScaler()] * scaled, peer).fit(
        train.drop(columns="bug"), train["bug"]
    )
    scores = model.decision_function(test) if name == "svm" else model.predict_proba(test)[:, 1]
    np.testing.assert_allclose(rows["score"], scores, atol=1e-9)
    np.testing.assert_array_equal(rows["predicted"], model.predict(test))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("keys", [{}, {"priors": (0.3, 0.7), "alpha": 0.5, "var_smoothing": 0.1}])
def test_naive_bayes_is_gaussian_times_categorical(seed, keys):
    random = np.random.default_rng(seed)
    coded = np.c_[random.integers(0, 3 + Y), random.random(len(Y)) < 0.05 + 0.3 * Y]
    frame = pd.DataFrame(X).assign(
        team=pd.Categorical(coded[:, 0]), flag=5 + 2.0 * coded[:, 1], flat=3.0
    )
    weight = random.uniform(0.5, 2, len(Y))
    gaussian = GaussianNB(
        priors=keys.get("priors"), var_smoothing=keys.get("var_smoothing", 1e-9)
    ).fit(X, Y, weight)
    counted = CategoricalNB(alpha=keys.get("alpha", 1), fit_prior=False).fit(coded, Y, weight)
    joint = gaussian.predict_proba(X) * counted.predict_proba(coded)
    ours = NaiveBayes(**keys).fit(frame, Y, weight).predict_proba(frame.assign(flat=9.0))
    np.testing.assert_allclose(ours, joint / joint.sum(axis=1, keepdims=True), atol=1e-12)


def test_a_flag_stays_two_valued_after_oversampling_and_a_count_does_not_become_so():
    flag = np.where(Y, np.linspace(0, 1, len(Y)), np.arange(len(Y)) % 2)
    count = np.where(Y, np.arange(len(Y)) % 2, np.arange(len(Y)) % 9)
    assert NaiveBayes().fit(np.c_[flag, count, Y * flag], Y).two_valued_.tolist() == [
        True,
        False,
        False,
    ]


def test_naive_bayes_does_not_flag_most_of_the_stroke_patients(shared):
    keys = {
        "target": "stroke",
        "balancers": ["none", "smote", "rus"],
        "classifiers": "naive-bayes",
        "folds": 5,
    }
    results, predictions = computed(shared / "data/tables/stroke.csv", **keys)
    assert (predictions.groupby("balancer")["predicted"].mean() < 0.5).all()
    assert results.query("balancer == 'none'")["brier"].mean() < 0.1


def test_wekas_naive_bayes_by_hand():
    # The precision is 1. One class has mean 1 and SD 1, and the other mean 2 and the least SD,
    # a sixth.
    model = WekaNaiveBayes().fit(
        [[0], [2], [0], [2], [2.0], [1]], [0, 0, 0, 0, 1, 0], [1, 1, 1, 1, 2, 1e-12]
    )
    masses = [
        math.erf(1.5 / math.sqrt(2)) / 2 - math.erf(0.5 / math.sqrt(2)) / 2,
        math.erf(3 / math.sqrt(2)),
    ]
    assert model.predict_proba([[2.2]])[0, 1] == pytest.approx(
        3 * masses[1] / (5 * masses[0] + 3 * masses[1])
    )


@pytest.mark.parametrize(("name", "sign"), [("largest-first", 1), ("smallest-first", -1)])
def test_a_size_baseline_flags_half_of_the_tested_modules_whatever_was_done_in_training(name, sign):
    frame = (
        modules(123)
        .sort_values("bug", ignore_index=True)
        .assign(loc=lambda rows: rows["loc"] // 40)
    )
    keys = {
        "balancers": ["none", "smote", "rus"],
        "selectors": ["none", "info-gain(k=1)"],
        "preprocess": "log1p",
    }
    predictions = computed(frame, classifiers=name, folds=2, **keys)[1]
    assert (predictions["score"] == sign * frame["loc"][predictions["row"]].to_numpy()).all()
    assert (predictions.groupby("row")["predicted"].nunique() == 1).all()
    for _, rows in predictions.groupby(["balancer", "selector", "fold"]):
        flagged = rows["predicted"] == 1
        assert (
            flagged.sum() == len(rows) // 2
            and rows["score"][flagged].min() >= rows["score"][~flagged].max()
        )
    tied = computed(frame.assign(loc=5), classifiers=name, folds=2)[0]
    assert tied["recall"].between(0.2, 0.8).all()


def test_an_even_chance_goes_as_the_classifier_itself_decides():
    level = pd.DataFrame({"flat": 1.5, "bug": [0, 1] * 20})
    flagged = computed(level, classifiers=["gradient-boosting", "decision-tree"], folds=2)[1]
    assert flagged.groupby("classifier")["predicted"].mean().to_dict() == {
        "gradient-boosting": 1,
        "decision-tree": 0,
    }
