"""Bins and threads."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

import skewbench
from skewbench.coordinator import computing
from skewbench.tasks.classifiers.trees import estimators, ranking
from skewbench.tasks.methods.memo import Memo
from support.tables import assert_same_store, computed, modules, run

LARGE = ranking.BIN_ABOVE_ROWS + 1
SMALL_ENSEMBLES = ["random-forest(n_estimators=4)", "gradient-boosting(n_estimators=4)"]


def test_each_row_says_whether_its_features_were_binned():
    names = [
        *SMALL_ENSEMBLES,
        "rusboost(n_estimators=2)",
        "decision-tree",
        "extra-trees(n_estimators=2)",
    ]
    for rows, binned in ((2 * LARGE + 2, 3), (2 * LARGE - 4, 0)):
        results, _ = computed(modules(rows), classifiers=names, scheme="holdout", test_size=0.5)
        assert results["engine"].tolist() == ["compiled-binned"] * binned + ["compiled"] * (
            5 - binned
        )


def test_features_with_few_values_lose_nothing_to_bins():
    from sklearn.ensemble import AdaBoostClassifier

    frame = modules(LARGE).drop(columns="loc").round(1)
    X, y = frame.drop(columns="bug").to_numpy(), frame["bug"].to_numpy()
    ours, theirs = (
        kind(n_estimators=20).fit(X, y)
        for kind in (estimators.AdaBoostClassifier, AdaBoostClassifier)
    )
    assert ours.binned_
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


def test_bins_keep_a_rare_class_in_the_far_tail_apart():
    random = np.random.default_rng(0)
    X = random.normal(size=(200_000, 2))
    y = (X[:, 0] > np.quantile(X[:, 0], 0.9995)).astype(int)  # an eighth of one plain bin
    model = estimators.RandomForestClassifier(5, random_state=0).fit(X[::2], y[::2])
    assert (
        model.binned_ and average_precision_score(y[1::2], model.predict_proba(X[1::2])[:, 1]) > 0.9
    )


@pytest.mark.full
def test_a_binned_forest_scores_as_scikit_learns_seeds_do():
    from sklearn.ensemble import RandomForestClassifier

    frame = modules(2 * LARGE, positives=0.05)
    X, y = frame.drop(columns="bug").to_numpy(), frame["bug"].to_numpy()
    ours, theirs = (
        [
            roc_auc_score(
                y[1::2],
                kind(15, random_state=seed).fit(X[::2], y[::2]).predict_proba(X[1::2])[:, 1],
            )
            for seed in range(6)
        ]
        for kind in (estimators.RandomForestClassifier, RandomForestClassifier)
    )
    assert min(theirs) < np.mean(ours) < max(theirs)


@pytest.mark.parametrize("rows", [3000, LARGE])
@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesClassifier"])
def test_any_number_of_threads_grows_the_same_forest(name, rows):
    frame = modules(rows)
    X, y = frame.drop(columns="bug").to_numpy(), frame["bug"].to_numpy()
    alone, shared = (
        getattr(estimators, name)(7, random_state=0).fit(X, y, memo=Memo(threads))
        for threads in (1, 3)
    )
    np.testing.assert_array_equal(alone.predict_proba(X), shared.predict_proba(X))


def test_a_lone_task_gets_the_idle_workers_cores(monkeypatch):
    threads, real = [], computing._shipment
    monkeypatch.setattr(computing, "_shipment", lambda *all: threads.append(all[-1]) or real(*all))
    keys = {
        "datasets": modules(3000),
        "balancers": "none",
        "classifiers": "random-forest",
        "scheme": "holdout",
    }
    skewbench.run(**keys, store="shared", workers=2, quiet=True)
    run(**keys, store="alone")
    assert threads == [2, 1]
    assert_same_store("shared", "alone")
