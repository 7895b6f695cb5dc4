"""Each quicker way gives what its library gives, and what cells share is done once."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from imblearn import over_sampling
from sklearn import linear_model, neighbors
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB

from skewbench.tasks.balancers.sharing import SharedSearch
from skewbench.tasks.balancers.smote import SMOTE
from skewbench.tasks.classifiers.knn import KNeighborsClassifier
from skewbench.tasks.classifiers.logistic import LogisticRegression
from skewbench.tasks.classifiers.trees import estimators, ranking
from skewbench.tasks.compiled import neighbours
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.selectors.judging import judge_for
from support.tables import computed, modules


def problem(seed):
    random = np.random.default_rng(seed)
    X = random.normal(size=(random.integers(80, 700), random.integers(1, 30)))
    return (
        X,
        (X[:, 0] + random.normal(size=len(X)) > 1).astype(int),
        random.normal(size=(37, X.shape[1])),
    )


def counted(monkeypatch, *places):
    calls = Counter()
    for home, name in places:
        real = getattr(home, name)
        monkeypatch.setattr(
            home, name, lambda *all, name=name, real=real: calls.update([name]) or real(*all)
        )
    return calls


@pytest.mark.parametrize("seed", range(8))
def test_the_search_and_knn_are_scikit_learns(seed):
    X, y, unseen = problem(seed)
    unseen[0], keys = (
        X[3],
        {"n_neighbors": 1 + 3 * seed, "weights": ["uniform", "distance"][seed % 2]},
    )
    theirs = neighbors.KNeighborsClassifier(**keys, algorithm="kd_tree").fit(X, y)
    for found, other in zip(
        neighbours.nearest(X, unseen, keys["n_neighbors"]), theirs.kneighbors(unseen)
    ):
        np.testing.assert_allclose(found, other)
    ours = KNeighborsClassifier(**keys).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(unseen), theirs.predict_proba(unseen), atol=1e-12)


def test_of_equally_near_rows_the_earlier_comes_first():
    X = np.tile([[0.0], [1.0], [-1.0]], (400, 1))
    assert neighbours.nearest(X, np.array([[0.0]]), 403).rows[0].tolist() == [
        *range(0, 1200, 3),
        1,
        2,
        4,
    ]


@pytest.mark.parametrize("seed", range(8))
def test_logistic_regression_is_scikit_learns(seed):
    X, y, unseen = problem(seed)
    weight = np.random.default_rng(seed).uniform(0.1, 3, len(y)) if seed % 2 else None
    ours, theirs = (
        kind(C=10.0 ** (seed - 4)).fit(X, y, weight)
        for kind in (LogisticRegression, linear_model.LogisticRegression)
    )
    np.testing.assert_allclose(ours.predict_proba(unseen), theirs.predict_proba(unseen), atol=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_smote_makes_imbalanced_learns_very_rows(seed):
    X, y, _ = problem(seed)
    keys = {"random_state": seed, "sampling_strategy": ["auto", 0.8][seed % 2]}
    ours = SMOTE(
        k_neighbors=SharedSearch(n_neighbors=seed + 2).with_memo(Memo()), **keys
    ).fit_resample(X, y)
    for found, other in zip(
        ours, over_sampling.SMOTE(k_neighbors=seed + 1, **keys).fit_resample(X, y)
    ):
        np.testing.assert_allclose(found, other, atol=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_the_wrappers_sums_equal_refitting_naive_bayes(seed):
    X, y, _ = problem(seed)
    subsets = np.random.default_rng(seed).random((9, X.shape[1])) < 0.3
    subsets[:, -1] = True
    folds = Rows(y, {}).inner_folds(3, seed)
    np.testing.assert_allclose(
        *(judge_for(classifier, X, y, folds)(subsets) for classifier in (None, GaussianNB()))
    )


@pytest.mark.parametrize(
    ("name", "kind", "grid"),
    [
        (
            "random-forest",
            "RandomForestClassifier",
            {"min_samples_leaf": [1, 9], "n_estimators": [3, 30, 8]},
        ),
        ("gradient-boosting", "GradientBoostingClassifier", {"n_estimators": [40, 2, 10]}),
        ("adaboost", "AdaBoostClassifier", {"n_estimators": [1, 8, 60]}),
    ],
)
def test_the_start_of_an_ensemble_stands_in_for_a_smaller_one(name, kind, grid):
    frame = modules(300, positives=0.3)
    X, y = frame.drop(columns="bug").to_numpy(float), frame["bug"].to_numpy()
    results, predictions = computed(
        frame, classifiers={"use": name, "random_state": 1, "tune": grid}, folds=4
    )
    for fold, rows in predictions.groupby("fold"):
        train = np.delete(np.arange(len(y)), rows["row"])
        inner = StratifiedKFold(
            3, shuffle=True, random_state=seed_for(0, "data", 0, fold, "tuning")
        )
        search = GridSearchCV(
            getattr(estimators, kind)(random_state=1), grid, scoring="roc_auc", cv=inner
        )
        search.fit(X[train], y[train])
        assert json.loads(results["tuned"][fold]) == {
            f"classifier.{k}": v for k, v in search.best_params_.items()
        }
        np.testing.assert_allclose(rows["score"], search.predict_proba(X[rows["row"]])[:, 1])


def test_one_search_chooses_the_k_that_scikit_learn_does():
    keys = {"classifiers": "knn(tune={n_neighbors=[9, 1, 31, 5]})", "folds": 5}
    ours, theirs = (
        computed(modules(300), engine=engine, **keys)[0] for engine in ("compiled", "sklearn")
    )
    pd.testing.assert_frame_equal(ours[["tuned", "auc", "mcc"]], theirs[["tuned", "auc", "mcc"]])


def test_an_inner_fold_is_balanced_and_ranked_once_for_all_candidates_and_classifiers(monkeypatch):
    calls = counted(
        monkeypatch, (SMOTE, "fit_resample"), (ranking, "rank"), (estimators.Trees, "grow")
    )
    forest = "random-forest(tune={n_estimators=[2, 4, 8], min_samples_leaf=[1, 5]})"
    tuned = [forest, "gradient-boosting(tune={n_estimators=[2, 4, 8]})"]
    together = computed(modules(), balancers="smote", classifiers=tuned, scheme="holdout")[0]
    assert calls == {"fit_resample": 3 + 1, "rank": 3 + 1, "grow": (2 + 1) * 3 + 2}
    alone = computed(modules(), balancers="smote", classifiers=tuned[1], scheme="holdout")[0]
    assert alone["brier"][0] == together["brier"][1]


def test_samplers_share_their_searches(monkeypatch):
    calls = counted(monkeypatch, (neighbours, "nearest"))
    balancers = ["smote(k_neighbors=[3, 5])", "adasyn", "borderline-smote"]
    results, _ = computed(
        modules(300), balancers=balancers, classifiers="majority", scheme="holdout"
    )
    assert results["error"].isna().all()
    # The minority among itself and among all rows, and its endangered part.
    assert calls["nearest"] == 3
