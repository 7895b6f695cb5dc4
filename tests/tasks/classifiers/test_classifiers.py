from pathlib import Path

import numpy as np
import pytest
from sklearn import ensemble, tree
from sklearn.metrics import matthews_corrcoef, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import skewbench
from skewbench.tasks.classifiers import CLASSIFIERS, TREES
from skewbench.tasks.classifiers.naive_bayes import NaiveBayes
from skewbench.tasks.classifiers.trees import estimators
from skewbench.tasks.classifiers.weka_bayes import WekaNaiveBayes
from support.tables import computed, modules

NAMES = [
    method.compiled.partition(":")[2]
    for method in CLASSIFIERS.values()
    if TREES in (method.compiled or "")
]


def twins(name, **params):
    return getattr(estimators, name)(**params), (
        getattr(tree, name, None) or getattr(ensemble, name)
    )(**params)


def problem(seed, rows=400, features=6, levels=None):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows + 300, features))
    y = (X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=len(X)) > 0.8).astype(int)
    X = X if levels is None else np.round(X * levels)
    return X[:rows], y[:rows], X[rows:], y[rows:], random.uniform(0.5, 2, rows)


def bootstrap_cannot_equal_repetition(estimator):
    # scikit-learn's own forest is excused from this check for the same reason.
    return (
        {"check_sample_weight_equivalence_on_dense_data": "it draws rows"}
        if getattr(estimator, "bootstrap", False)
        else {}
    )


@parametrize_with_checks(
    [*(twins(name)[0] for name in NAMES), WekaNaiveBayes(), NaiveBayes()],
    expected_failed_checks=bootstrap_cannot_equal_repetition,
)
def test_own_classifiers_pass_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", NAMES)
def test_defaults_are_scikit_learns(name):
    ours, theirs = twins(name)
    assert ours.get_params().items() <= theirs.get_params().items()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("levels", [None, 3])
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("DecisionTreeClassifier", {"min_samples_leaf": 12}),
        (
            "DecisionTreeClassifier",
            {"max_depth": 3, "min_samples_split": 0.2, "min_samples_leaf": 0.02},
        ),
        ("GradientBoostingClassifier", {"min_samples_leaf": 15, "n_estimators": 40}),
        ("AdaBoostClassifier", {"learning_rate": 0.7}),
    ],
)
def test_without_tied_cuts_the_trees_are_scikit_learns(name, params, levels, seed):
    X, y, unseen, _, weight = problem(seed, levels=levels)
    ours, theirs = (model.fit(X, y, sample_weight=weight) for model in twins(name, **params))
    np.testing.assert_allclose(ours.predict_proba(unseen), theirs.predict_proba(unseen), atol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_histograms_and_sorted_rows_grow_the_same_tree(seed, monkeypatch):
    X, y, unseen, _, weight = problem(
        seed, rows=[20, 300, 3000][seed % 3], levels=[None, 2][seed % 2]
    )
    model = estimators.DecisionTreeClassifier(
        random_state=0, min_samples_leaf=[1, 1, 3, 9][seed % 4]
    )
    expected = model.fit(X, y, weight).predict_proba(unseen)
    rules = estimators.Trees._rules
    monkeypatch.setattr(
        estimators.Trees, "_rules", lambda *arguments: rules(*arguments)._replace(presorted=False)
    )
    np.testing.assert_allclose(model.fit(X, y, weight).predict_proba(unseen), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesClassifier"])
@pytest.mark.parametrize("params", [{}, {"min_samples_leaf": 5, "max_features": 0.5}])
def test_forests_differ_from_scikit_learn_as_its_seeds_do(name, params):
    X, y, unseen, _, _ = problem(0, levels=4)
    X[:, 4:] = 0  # constant features must not use up a node's draws in a different way
    ours, theirs, again = (
        twins(name, n_estimators=400, random_state=seed, **params)[which]
        .fit(X, y)
        .predict_proba(unseen)
        for which, seed in ((0, 0), (1, 1), (1, 2))
    )
    assert np.abs(ours - theirs).mean() < 1.2 * np.abs(again - theirs).mean()


def test_a_parameter_that_the_engine_lacks_goes_to_scikit_learn():
    forests = [
        ("plain", "random-forest(max_depth=4)"),
        ("entropy", 'random-forest(criterion="entropy", n_estimators=5)'),
    ]
    results, _ = computed(modules(), classifiers=forests, folds=2)
    assert results.groupby("classifier")["engine"].first().to_dict() == {
        "plain": "compiled",
        "entropy": "sklearn",
    }
    assert set(
        computed(modules(), classifiers="decision-tree", engine="sklearn", folds=2)[0]["engine"]
    ) == {"sklearn"}


@pytest.mark.parametrize("name", CLASSIFIERS)
@pytest.mark.parametrize("positives", [0.25, 0.75])
def test_every_classifier_scores_the_positive_class(name, positives):
    frame = modules(300, signal=3, positives=positives).assign(team=["a", "b", "c"] * 100)
    results, predictions = computed(frame, classifiers=name, folds=2)
    low, high = {"majority": (0.5, 0.5), "smallest-first": (0, 0.1)}.get(name, (0.7, 1))
    assert results["auc"].between(low, high).all()
    for fold, rows in predictions.groupby("fold"):
        assert results["auc"][fold] == pytest.approx(roc_auc_score(rows["label"], rows["score"]))
        assert np.nan_to_num(results["mcc"][fold]) == pytest.approx(
            matthews_corrcoef(rows["label"], rows["predicted"])
        )


@pytest.mark.full
def test_xgboost_and_lightgbm_run_by_import_path_on_one_thread():
    Path("counting.py").write_text(
        "import psutil, lightgbm, xgboost\n"
        "def counted(base):\n"
        "    class Counted(base):\n"
        "        def fit(self, X, y):\n"
        "            before = psutil.Process().num_threads()\n"
        "            super().fit(X, y)\n"
        "            assert psutil.Process().num_threads() == before\n"
        "            return self\n"
        "    return Counted\n"
        "Light, Extreme = counted(lightgbm.LGBMClassifier), counted(xgboost.XGBClassifier)\n"
    )
    classifiers = [
        "counting:Light",
        "counting:Extreme",
        "xgboost:XGBClassifier(max_depth=2)",
        "lightgbm:LGBMClassifier",
    ]
    results = skewbench.run(
        datasets=modules(400, signal=2), classifiers=classifiers, folds=2, quiet=True
    ).frame()
    assert results["error"].dropna().tolist() == []
    assert results["auc"].min() > 0.9
