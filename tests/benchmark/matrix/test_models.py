"""The final model is the one that was evaluated."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB

import skewbench
from skewbench import InputError
from support.estimators import Unseeded
from support.tables import modules, run

FEATURES = ["loc", "churn", "wmc", "cohesion", "age"]
NEW = modules(30, 9)
DAYS = np.random.default_rng(50).permutation(400)
DATED = modules(400, positives=0.4).assign(
    date=pd.Timestamp("2020-01-01") + pd.to_timedelta(DAYS, "D")
)


def by_hand(*frames):
    rows = pd.concat(frames)
    return GaussianNB().fit(rows[FEATURES], rows["bug"]).predict_proba(NEW[FEATURES])[:, 1]


def scores(**keys):
    return skewbench.predict(
        new=NEW, classifiers=GaussianNB, pipeline="GaussianNB", quiet=True, **keys
    )["score"]


@pytest.mark.parametrize(
    ("keys", "days"),
    [
        ({}, range(400)),
        ({"window": "50d"}, range(350, 400)),
        ({"window": "50d", "test_size": 0.2, "folds": None}, range(350, 400)),
        ({"gap": "10d"}, range(390)),
        ({"gap": "10d", "window": "50d"}, range(340, 390)),
    ],
)
def test_in_time_order_it_trains_on_the_past_that_one_more_fold_would_have(keys, days):
    keys = {"datasets": DATED, "folds": 3} | keys
    results, expected = run(classifiers=GaussianNB, **keys), by_hand(DATED[np.isin(DAYS, days)])
    np.testing.assert_allclose(results.model().predict_proba(NEW)[:, 1], expected)
    np.testing.assert_allclose(scores(**keys), expected)
    if "window" in keys:
        assert set(results.frame()["n_train"]) == {len(days)}


def test_a_last_window_with_one_class_is_refused_before_any_work(tmp_path):
    frame = DATED.assign(bug=DATED["bug"].where(DAYS < 350, 0))
    with pytest.raises(InputError, match="last 50 rows of the past, which lack a class"):
        skewbench.predict(datasets=frame, new=NEW, window="50d", folds=2, workers=0)
    assert list(tmp_path.iterdir()) == []


def test_a_splitters_window_holds_too():
    frame = modules(200)
    found = scores(datasets=frame, scheme=TimeSeriesSplit(2, max_train_size=50, gap=5))
    np.testing.assert_allclose(found, by_hand(frame[145:195]))


@pytest.mark.parametrize(("train_on", "first"), [("previous", 2), ("all-earlier", 0)])
def test_across_versions_it_trains_on_what_the_next_release_would_get(train_on, first):
    releases = [modules(seed=seed) for seed in range(3)]
    datasets = {f"app-1.{number}": frame for number, frame in enumerate(releases)}
    found = scores(datasets=datasets, scheme="cross-version", train_on=train_on, dataset="app-1.2")
    np.testing.assert_allclose(found, by_hand(*releases[first:]))


def test_a_variants_model_is_altered_as_its_folds_are():
    keys = {"datasets": modules(200, positives=0.4), "classifiers": GaussianNB, "folds": 2}
    assert run(**keys, imbalance=6, store="thin").model()[-1].class_count_.tolist() == [120, 20]
    clean = modules(200, positives=0.02)
    noisy = run(**keys | {"datasets": clean}, label_noise=0.3).model()[-1].class_count_
    assert 56 <= noisy[1] <= 64  # 60 labels flip, and 4 rows were positive


def test_a_method_that_draws_from_the_global_generator_gives_the_same_model_each_time():
    results = run(datasets=modules(), classifiers=Unseeded, folds=2)
    assert results.model()[-1].drawn_ == results.model()[-1].drawn_


METHODS = {
    "balancers": ["none", "smote", "threshold-moving", 'threshold-moving(name="fixed", cut=0.3)'],
    "classifiers": ["naive-bayes", 'naive-bayes(name="tuned", tune_threshold=true)'],
}


def flagged(pipeline, **keys):
    found = skewbench.predict(
        datasets=modules(300), new=NEW, pipeline=pipeline, quiet=True, **METHODS, **keys
    )
    return found["predicted"].sum()


@pytest.mark.parametrize("pipeline", ["threshold-moving+naive-bayes", "none+tuned", "fixed+tuned"])
def test_a_cost_ratio_moves_the_cut_of_a_named_pipeline(pipeline):
    assert flagged(pipeline, cost_ratio=1) < flagged(pipeline, cost_ratio=30)


@pytest.mark.parametrize("pipeline", ["none+naive-bayes", "smote+naive-bayes", "fixed+naive-bayes"])
def test_a_cost_ratio_that_the_named_pipeline_would_ignore_is_refused(pipeline):
    with pytest.raises(InputError, match="whatever the cost ratio"):
        flagged(pipeline, cost_ratio=30)


def test_a_metric_beside_a_named_pipeline_is_refused():
    with pytest.raises(InputError, match="Give one of the two"):
        flagged("none+naive-bayes", metric="gmean")
