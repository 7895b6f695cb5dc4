"""Tuning chooses what a search written by hand chooses."""

import json
import warnings

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    RandomizedSearchCV,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.neighbors import KNeighborsClassifier

from skewbench.tasks.methods.seeds import seed_for
from support.tables import computed, modules

FRAME = modules(200, positives=0.3)[["churn", "age", "cohesion", "bug"]]
X, Y = FRAME.drop(columns="bug").to_numpy(), FRAME["bug"].to_numpy()


def folds_of(classifier, **tuning):
    """For each outer fold: its training rows, the inner splitter, what was chosen, and the
    predictions.
    """
    results, predictions = computed(FRAME, classifiers=classifier, tuning=tuning, folds=3)
    for fold, rows in predictions.groupby("fold"):
        inner = StratifiedKFold(
            tuning.get("folds", 3),
            shuffle=True,
            random_state=seed_for(0, "data", 0, fold, "tuning"),
        )
        yield (
            np.delete(np.arange(len(Y)), rows["row"]),
            inner,
            json.loads(results["tuned"][fold]),
            rows,
        )


@pytest.mark.parametrize(
    ("metric", "scoring"),
    [("auc", "roc_auc"), ("f1", "f1"), ("mcc", "matthews_corrcoef"), ("brier", "neg_brier_score")],
)
@pytest.mark.parametrize("search", ["grid", "random"])
def test_the_parameters_are_scikit_learns_choice(metric, scoring, search):
    grid = {"n_neighbors": [1, 3, 7, 15, 31, 60]}
    tuned = {"use": KNeighborsClassifier, "tune": grid}
    drawn = {"iterations": 3} if search == "random" else {}
    for train, inner, chosen, rows in folds_of(
        tuned, metric=metric, search=search, folds=4, **drawn
    ):
        keys = {"scoring": scoring, "cv": inner}
        if search == "grid":
            by_hand = GridSearchCV(KNeighborsClassifier(), grid, **keys)
        else:
            by_hand = RandomizedSearchCV(
                KNeighborsClassifier(), grid, n_iter=3, random_state=inner.random_state, **keys
            )
        by_hand.fit(X[train], Y[train])
        assert chosen == {"classifier.n_neighbors": by_hand.best_params_["n_neighbors"]}
        np.testing.assert_allclose(rows["score"], by_hand.predict_proba(X[rows["row"]])[:, 1])
        np.testing.assert_array_equal(rows["predicted"], by_hand.predict(X[rows["row"]]))


@pytest.mark.parametrize(
    ("metric", "merit"),
    [
        ("mcc", sk.matthews_corrcoef),
        ("f1", sk.f1_score),
        ("recall", sk.recall_score),
        ("false_alarm_rate", lambda y, flagged: -flagged[y == 0].mean()),
    ],
)
def test_the_threshold_is_the_best_cut_of_the_out_of_fold_scores(metric, merit):
    tuned = {"use": LogisticRegression, "tune_threshold": True}
    for train, inner, chosen, rows in folds_of(tuned, threshold_metric=metric):
        scores = cross_val_predict(
            LogisticRegression(), X[train], Y[train], cv=inner, method="predict_proba"
        )[:, 1]
        falling = np.sort(scores)[::-1]
        best = np.argmax([merit(Y[train], scores >= score) for score in falling])
        assert chosen["threshold"] == pytest.approx(falling[best : best + 2].mean())
        np.testing.assert_array_equal(rows["predicted"], rows["score"] >= chosen["threshold"])


def test_a_tuned_cell_records_its_rows_and_features_as_a_plain_one_does():
    keys = {"balancers": "rus", "selectors": "info-gain(k=1)", "folds": 2}
    plain, tuned = (
        computed(FRAME, classifiers=classifier, **keys)[0]
        for classifier in ("knn", "knn(tune={p=[2]})")
    )
    columns = ["n_train", "n_balanced", "n_test", "n_features", "auc"]
    assert tuned[columns].equals(plain[columns])
    assert plain[columns[:-1]].to_numpy().tolist() == [[100, 60, 100, 1]] * 2
    assert tuned["features"].map(list).tolist() == [["churn"]] * 2


def test_a_warning_from_the_inner_folds_alone_is_kept():
    class WarnsOnFewRows(LogisticRegression):
        def fit(self, X, y):
            if len(y) < 0.6 * len(Y):
                warnings.warn("few rows", stacklevel=1)
            return super().fit(X, y)

    tuned = {"use": WarnsOnFewRows, "tune": {"C": [0.1, 1]}}
    results, _ = computed(FRAME, classifiers=tuned, folds=3)
    assert results["warnings"].str.contains("few rows", na=False).all()
