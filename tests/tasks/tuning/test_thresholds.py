import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from skewbench import Experiment, InputError, Results
from skewbench.coordinator import scheduling
from skewbench.matrix.metrics import named_metric
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.named_metric import Predictions
from skewbench.tasks.schemes.folds import stratified_folds
from skewbench.tasks.tuning.thresholds import best_threshold
from support.tables import computed, modules, run, stored

FRAME = modules(400, positives=0.15)
X, Y = FRAME.drop(columns="bug"), FRAME["bug"]
BOTH = ["none", "threshold-moving"]


def held_out(balancer, classifier="logistic-regression", **keys):
    results, rows = computed(
        FRAME, balancers=balancer, classifiers=classifier, scheme="holdout", **keys
    )
    assert results["error"].dropna().tolist() == []
    return json.loads(results["tuned"][0])["threshold"], rows, FRAME.index.difference(rows["row"])


@pytest.mark.parametrize(
    ("balancer", "keys", "cut"),
    [
        ("threshold-moving", {}, 0.15),
        ("threshold-moving(cut=0.3)", {"cost_ratio": 9}, 0.3),
        ("threshold-moving", {"cost_ratio": 9}, 0.1),
        ('threshold-moving(cut="share")', {"cost_ratio": 9}, 0.15),
    ],
)
def test_a_known_cut_is_scikit_learns_fixed_threshold(balancer, keys, cut):
    threshold, rows, train = held_out(balancer, **keys)
    peer = FixedThresholdClassifier(
        make_pipeline(StandardScaler(), LogisticRegression()), threshold=cut
    )
    expected = peer.fit(X.loc[train], Y[train]).predict(X.loc[rows["row"]])
    assert threshold == pytest.approx(cut) and 0 < expected.mean() < 1
    np.testing.assert_array_equal(rows["predicted"], expected)
    public = Experiment(
        FRAME, balancers=balancer, classifiers="logistic-regression", **keys
    ).pipeline()
    np.testing.assert_array_equal(
        public.fit(X.loc[train], Y[train]).predict(X.loc[rows["row"]]), expected
    )


def review_cost(y_true, y_pred):
    return (y_pred.sum() + 4 * (y_true > y_pred).sum()) / len(y_true)


def cost_of(ratio):
    return lambda y, flags: -(ratio * (y > flags).sum() + (y < flags).sum())


@pytest.mark.parametrize(
    ("balancer", "classifier", "keys", "merit"),
    [
        ('threshold-moving(cut="tuned")', "logistic-regression", {}, metrics.matthews_corrcoef),
        ('threshold-moving(cut="tuned")', "logistic-regression", {"cost_ratio": 3}, cost_of(3)),
        (
            "none",
            "logistic-regression(tune_threshold=true)",
            {"tuning": {"threshold_metric": review_cost}},
            lambda y, flags: -review_cost(y, flags),
        ),
        ("threshold-moving", "svm", {}, metrics.balanced_accuracy_score),
        ("threshold-moving(cut=0.2)", "svm", {}, cost_of(4)),
    ],
)
def test_a_tuned_cut_is_the_best_on_out_of_fold_scores(
    balancer, classifier, keys, merit, monkeypatch
):
    monkeypatch.setattr("skewbench.tasks.tuning.thresholds.MOST_CUTS", 1000)
    threshold, rows, train = held_out(balancer, classifier, **keys)
    y, is_svm = Y[train].to_numpy(), classifier == "svm"
    scores = cross_val_predict(
        make_pipeline(StandardScaler(), SVC() if is_svm else LogisticRegression()),
        X.loc[train],
        y,
        cv=stratified_folds(y, None, 3, seed_for(0, "data", 0, 0, "tuning")),
        method="decision_function" if is_svm else "predict_proba",
    ).reshape(len(y), -1)[:, -1]
    assert merit(y, scores >= threshold) == pytest.approx(
        max(merit(y, scores >= cut) for cut in scores)
    )
    np.testing.assert_array_equal(rows["predicted"], rows["score"] >= threshold)


def test_where_false_alarms_are_dear_the_tuned_cut_may_flag_nothing():
    label, score = np.array([0, 1, 0]), np.array([0.9, 0.5, 0.1])
    cuts = (
        best_threshold(
            Predictions(label, score, label, score), named_metric("expected_cost", ratio)
        )
        for ratio in (0.5, 2)
    )
    assert [(score >= cut).sum() for cut in cuts] == [0, 2]


@pytest.mark.parametrize("protocol", ["in-fold", "balance-first"])
@pytest.mark.parametrize(("tune", "fits"), [({}, 1), ({"var_smoothing": [1e-9, 0.1]}, 7)])
@pytest.mark.parametrize("milliseconds", [1e-9, 1e9])
def test_it_costs_no_fit_beside_none(protocol, tune, fits, milliseconds, monkeypatch):
    seen, real = [], GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda *given: seen.append(1) or real(*given))
    monkeypatch.setattr(scheduling, "TASK_MILLISECONDS", milliseconds)
    balancers = ["none", "rus", "threshold-moving", "threshold-moving(cut=[0.3])"]
    run(
        None,
        "s",
        datasets=FRAME,
        balancers=balancers,
        classifiers={"use": GaussianNB, "tune": tune},
        folds=3,
        protocol=protocol,
    )
    assert len(seen) == 2 * 3 * fits
    scores = stored("s", "predictions").groupby("balancer")["score"].agg(list)
    assert scores["none"] == scores["threshold-moving"] == scores["threshold-moving-cut=0.3"]


def test_a_search_by_classes_judges_at_the_moved_cut():
    def chosen(balancer):
        classifier = {"use": GaussianNB, "tune": {"priors": [[0.85, 0.15], [0.5, 0.5]]}}
        keys = {"tuning": {"metric": "gmean"}, "scheme": "holdout"}
        results, _ = computed(
            FRAME.drop(columns="loc"), balancers=BOTH, classifiers=classifier, **keys
        )
        return json.loads(results.set_index("balancer")["tuned"][balancer])["classifier.priors"]

    assert [list(chosen(balancer)) for balancer in BOTH] == [[0.5, 0.5], [0.85, 0.15]]


def test_a_size_baseline_keeps_its_own_cut():
    rows = computed(FRAME, balancers=BOTH, classifiers="largest-first", folds=2)[1]
    assert rows.groupby("balancer")["predicted"].mean().tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ({"balancers": "threshold-moving(cut=30)"}, "between 0 and 1"),
        ({"balancers": "threshold-moving(cutt=0.3)"}, 'mean "cut"'),
        ({"balancers": "threshold-moving(tune={cut=[0.2]})"}, 'give cut = "tuned"'),
        ({"cost_ratio": 0}, "cost_ratio"),
        ({"tuning": {"threshold_metric": "auc"}}, "same at every threshold"),
        ({"tuning": {"metric": "expected_cost"}}, "--cost-ratio"),
        ({"tuning": {"metric": "popt"}, "ignore": "loc"}, "--size"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(keys, pattern):
    with pytest.raises(InputError, match=pattern):
        Experiment(FRAME, **keys).dry_run()


def test_a_cost_comes_from_the_counts_at_any_ratio_and_only_the_cut_is_recomputed():
    keys = {"datasets": FRAME, "balancers": BOTH, "classifiers": "knn", "folds": 3, "store": "s"}
    results = run(**keys, cost_ratio=4)
    counts = stored("s").groupby("balancer")[["fn", "fp"]].sum()
    assert results.summary()["metric"][0] == "expected_cost"
    for ratio, scope in ((4, {}), (7.5, {"cost_ratio": 7.5})):
        expected = (ratio * counts["fn"] + counts["fp"]) / 400
        np.testing.assert_allclose(Results("s").scores("expected_cost", **scope).iloc[0], expected)
    for cells in (Results("s").frame(), results.query("from results")):
        np.testing.assert_allclose(
            cells["expected_cost"], (4 * cells["fn"] + cells["fp"]) / cells["n_test"]
        )
    with pytest.raises(InputError, match=r'"threshold-moving": cut was 0\.2 and is 0\.1'):
        run(**keys, cost_ratio=9)
    assert run(**keys, cost_ratio=9, replace=True).frame()["run"].nunique() == 2


def test_it_is_said_to_equal_none_where_no_cut_is_needed():
    sets = {f"d{i}": modules(seed=i) for i in range(6)}
    results = run(
        datasets=sets,
        balancers=["threshold-moving", "none", "rus", "ros"],
        classifiers=["knn", "svm"],
        folds=2,
    )
    for factor, count in (("balancer", 4), ("pipeline", 8)):
        ranked = {
            metric: set(results.stats("friedman", metric, factor=factor)["ranks"][factor])
            for metric in ("auc", "mcc")
        }
        assert len(ranked["mcc"]) == count
        assert ranked["auc"] == {name for name in ranked["mcc"] if "threshold" not in name}
    assert any("threshold-moving equals none" in note for note in results.stats().notes)
    assert "none" not in set(
        results.stats("friedman", control="threshold-moving")["ranks"]["balancer"]
    )
    alone = results.stats(where={"balancer": BOTH})
    assert not alone.tables and "are equal in auc" in alone.sentences[0]


@pytest.mark.full
@pytest.mark.parametrize("classifier", ["knn", "knn(tune_threshold=true)"])
def test_a_users_tuning_metric_reaches_the_workers_and_is_part_of_the_meaning(classifier):
    Path("own").mkdir()
    keys = {"datasets": FRAME, "classifiers": classifier, "folds": 2, "store": "s", "workers": 1}
    keys["tuning"] = {"threshold_metric": "own/finds.py:found"}
    Path("own/finds.py").write_text("def found(y_true, y_pred): return (y_true * y_pred).sum()")
    recall = run(**keys).scores("recall").iloc[0, 0]
    assert (recall == 1) == ("tune" in classifier)
    Path("own/finds.py").write_text("def found(y_true, y_pred): return (y_true == y_pred).sum()")
    assert run(**keys, replace=True).scores("recall").iloc[0, 0] < 1
