import json

import numpy as np
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skewbench import Experiment, InputError
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.schemes.folds import stratified_folds
from support.tables import computed, modules, run

FRAME = modules(1500, positives=0.1)
X, Y = FRAME.drop(columns="bug"), FRAME["bug"]


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
@pytest.mark.parametrize(
    ("name", "peer"),
    [("logistic-regression", LogisticRegression), ("knn", KNeighborsClassifier), ("svm", SVC)],
)
def test_a_learnt_calibration_is_scikit_learns_around_the_whole_pipeline(method, name, peer):
    classifier = {"use": name, "calibrate": method}
    results, rows = computed(FRAME, balancers="rus", classifiers=classifier, scheme="holdout")
    train = FRAME.index.difference(rows["row"])
    sampler = RandomUnderSampler(random_state=seed_for(0, "data", 0, 0, "balancer", "rus"))
    folds = stratified_folds(Y[train].to_numpy(), None, 3, seed_for(0, "data", 0, 0, "tuning"))
    model = CalibratedClassifierCV(
        make_pipeline(sampler, StandardScaler(), peer()), method=method, cv=folds, ensemble=False
    )
    expected = model.fit(X.loc[train], Y[train]).predict_proba(X.loc[rows["row"]])[:, 1]
    np.testing.assert_allclose(rows["score"], expected, atol=1e-4)
    np.testing.assert_array_equal(rows["predicted"], rows["score"] > 0.5)
    assert results["brier"][0] < 0.1


@pytest.mark.parametrize(
    ("balancer", "classifier", "fitted_odds"),
    [
        ("none", "logistic-regression", 1 / 9),
        ("rus", "logistic-regression", 1),
        ("smote(ratio=0.4)", "logistic-regression", 0.4),
        ("class-weight", "logistic-regression", 1),
        ("none", {"use": "logistic-regression", "class_weight": "balanced"}, 1),
        ("none", {"use": "logistic-regression", "class_weight": {0: 2, 1: 6}}, 1 / 3),
        ("none", "balanced-bagging", 1),
        ("none", {"use": "balanced-bagging", "sampling_strategy": 0.5}, 0.5),
        ("none", "balance-cascade", 1),
    ],
)
def test_the_prior_takes_the_odds_back_to_those_of_the_real_rows(balancer, classifier, fitted_odds):
    keys = classifier if isinstance(classifier, dict) else {"use": classifier}
    raw, corrected = (
        computed(FRAME, balancers=balancer, classifiers=keys | more, scheme="holdout")[1]["score"]
        for more in ({}, {"calibrate": "prior"})
    )
    factor = (1 / 9) / fitted_odds
    np.testing.assert_allclose(corrected, factor * raw / (factor * raw + 1 - raw), atol=1e-9)
    if keys["use"] == "logistic-regression":
        assert corrected.mean() == pytest.approx(0.1, abs=0.02)


def test_lists_make_variants_and_a_threshold_comes_after_the_calibration():
    classifier = 'naive-bayes(calibrate=["none", "sigmoid"], tune_threshold=[false, true])'
    results, rows = computed(
        FRAME, balancers="threshold-moving", classifiers=classifier, scheme="holdout"
    )
    names = [
        f"naive-bayes-calibrate={how}-tune_threshold={tuned}"
        for how in ("none", "sigmoid")
        for tuned in (False, True)
    ]
    assert results["classifier"].tolist() == names
    thresholds = [json.loads(text)["threshold"] for text in results["tuned"]]
    assert thresholds[::2] == [0.1, 0.1] and 0.1 not in thresholds[1::2]
    for name, threshold in zip(names, thresholds):
        classifier_rows = rows[rows["classifier"] == name]
        assert (
            0 < classifier_rows["predicted"].mean() < 1
            and classifier_rows["predicted"].eq(classifier_rows["score"] >= threshold).all()
        )


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ({"classifiers": 'knn(calibrate="isotone")'}, 'mean "isotonic"'),
        ({"classifiers": 'svm(calibrate="prior")'}, "no probabilities"),
        (
            {"classifiers": 'knn(calibrate="prior")', "protocol": "balance-first"},
            "real training rows",
        ),
    ],
)
def test_what_cannot_be_calibrated_is_refused(keys, pattern):
    with pytest.raises(InputError, match=pattern):
        Experiment(FRAME, **keys).dry_run()


def test_another_calibration_is_another_meaning():
    keys = {"datasets": modules(), "folds": 2, "store": "s"}
    run(**keys, classifiers='knn(calibrate="sigmoid")')
    for other in (
        {"classifiers": "knn"},
        {"classifiers": 'knn(calibrate="sigmoid")', "tuning": {"folds": 4}},
    ):
        with pytest.raises(InputError, match="--replace"):
            run(**keys, **other)


class Resampling(LogisticRegression):
    def fit(self, X, y):
        return super().fit(*RandomUnderSampler().fit_resample(X, y))


class Plain(LogisticRegression):
    class_weight = None

    def fit(self, X, y):
        return super().fit(X, y)


class Opaque(GaussianNB):
    def fit(self, X, y):
        return super().fit(*RandomUnderSampler().fit_resample(X, y))


@pytest.mark.parametrize(
    ("classifier", "cause"),
    [
        ({"use": make_pipeline(RandomUnderSampler(), LogisticRegression())}, "resamples inside"),
        ({"use": make_pipeline(LogisticRegression(class_weight="balanced"))}, "class_weight"),
        ({"use": BaggingClassifier(BalancedBaggingClassifier())}, "estimator__sampling_strategy"),
        ({"use": BalancedBaggingClassifier(sampling_strategy={0: 50, 1: 50})}, "sampling_strategy"),
        ({"use": "naive-bayes", "tune": {"priors": [[0.5, 0.5]]}}, "priors"),
        ({"use": Opaque}, "your own code"),
        ({"use": Resampling}, "your own code"),
        ({"use": make_pipeline(Opaque())}, "holds Opaque"),
    ],
)
def test_the_prior_is_refused_where_it_cannot_see_the_balancing(classifier, cause):
    with pytest.raises(InputError, match=f"cannot tell what odds.*{cause}"):
        Experiment(FRAME, classifiers=classifier | {"calibrate": "prior"}).dry_run()


def test_the_prior_corrects_a_class_that_says_it_leaves_the_classes_alone():
    classifier = {"use": Plain, "calibrate": "prior", "standardize": True}
    rows = computed(FRAME, balancers="rus", classifiers=classifier, scheme="holdout")[1]
    assert rows["score"].mean() == pytest.approx(0.1, abs=0.02)
