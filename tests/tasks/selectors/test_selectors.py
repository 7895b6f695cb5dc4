import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from skewbench import Experiment
from skewbench.storage.datasets.loading import load
from skewbench.tasks.selectors import SELECTORS, filters
from skewbench.tasks.selectors.cfs import CFS
from skewbench.tasks.selectors.relief_kernel import relief
from support.tables import computed, modules

WEKA = {
    "chi_square": filters.ChiSquare,
    "info_gain": filters.InfoGain,
    "gain_ratio": filters.GainRatio,
    "symmetrical_uncertainty": filters.SymmetricalUncertainty,
    "relief": filters.ReliefF,
}


@parametrize_with_checks([kind() for kind in (*WEKA.values(), CFS)])
def test_filters_are_scikit_learn_selectors(estimator, check):
    check(estimator)


def test_scores_match_weka(shared):
    for file, expected in pd.read_csv(shared / "reference/weka_feature_scores.csv").groupby("file"):
        (data,) = load(Experiment(shared / "data" / file).sources())
        assert list(data.features) == list(expected["feature"])
        for column, kind in WEKA.items():
            np.testing.assert_allclose(
                kind().fit(data.X, data.y).scores_,
                expected[column],
                rtol=0,
                atol=1e-6,
                err_msg=f"{file} {column}",
            )


@pytest.mark.parametrize(("rows", "seed"), [(7, 0), (30, 1), (600, 2), (1100, 3)])
def test_relief_equals_its_definition_with_ties_and_categories(rows, seed):
    random = np.random.default_rng(seed)
    X, y = random.integers(0, 5, (rows, 5)).astype(float), np.arange(rows) % 3 == 0
    X[:2] = [[0], [4]]  # a range of 4 makes the distances exact, so ties are true ties
    expected = np.zeros(5)
    for i in range(rows):
        gaps = np.c_[X[:, 0] != X[i, 0], np.abs(X[:, 1:] - X[i, 1:]) / 4]
        order = np.argsort(gaps.sum(axis=1), kind="stable")
        order = order[order != i]
        expected += gaps[order[y[order] != y[i]][:10]].mean(axis=0) - gaps[
            order[y[order] == y[i]][:10]
        ].mean(axis=0)
    np.testing.assert_allclose(relief(X, y.astype(int), 10, [0]), expected / rows, atol=1e-12)


def test_how_many_features_are_kept():
    frame = modules(400, signal=2)
    X, y = frame.drop(columns="bug"), frame["bug"]
    kept = [
        list(filters.InfoGain(**keys).fit(X, y).get_feature_names_out())
        for keys in ({"k": 2}, {"fraction": 0.4}, {"threshold": 0}, {}, {"k": 99})
    ]
    assert kept == [["loc", "churn"]] * 3 + [["loc", "churn", "wmc"], list(X)]
    with pytest.raises(ValueError, match="only one"):
        filters.InfoGain(k=2, fraction=0.5).fit(X, y)


@pytest.mark.parametrize(
    "name", [name for name in SELECTORS if name not in ("none", "vif", "auto-spearman")]
)
def test_every_supervised_selector_finds_planted_features(name):
    random = np.random.default_rng(1)
    bug = (np.arange(500) % 4 == 0).astype(int)
    frame = pd.DataFrame(
        random.normal(size=(500, 12)) + np.outer(bug, np.isin(range(12), [2, 7, 9])) * 1.3
    ).add_prefix("x")
    results, _ = computed(
        frame.assign(bug=bug),
        selectors=name if name == "cfs" else f"{name}(k=3)",
        classifiers="majority",
        folds=2,
    )
    assert [list(kept) for kept in results["features"]] == [["x2", "x7", "x9"]] * 2


@pytest.mark.parametrize("order", ["balance-select", "select-balance"])
@pytest.mark.parametrize(
    "selector",
    [
        "chi-square(k=1)",
        "relief(k=1)",
        "forward-selection(k=1)",
        "sklearn.feature_selection:SelectKBest(k=1)",
    ],
)
def test_a_category_is_kept_whole(selector, order):
    frame = modules(200, signal=0)
    frame["team"] = np.where(
        frame["bug"] ^ (np.arange(200) % 25 == 0), "b", np.where(frame["age"] > 0, "a", "c")
    )
    results, _ = computed(
        frame,
        balancers="smote",
        selectors=selector,
        classifiers="logistic-regression",
        order=order,
        folds=2,
    )
    assert [list(kept) for kept in results["features"]] == [["team"]] * 2
    assert results["auc"].min() > 0.85


@pytest.mark.parametrize("seed", range(5))
def test_cfs_finds_the_subset_of_greatest_merit(seed):
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, 400)
    X = np.array([y ^ (random.random(400) < noise) for noise in random.uniform(0.2, 0.45, 6)]).T
    X[:, 5] = X[:, 0] ^ (random.random(400) < 0.05)

    def merit(subset):
        inside = sum(normalized_mutual_info_score(X[:, a], X[:, b]) for a in subset for b in subset)
        return sum(normalized_mutual_info_score(X[:, a], y) for a in subset) / np.sqrt(inside)

    best = max(
        (subset for size in range(1, 7) for subset in itertools.combinations(range(6), size)),
        key=merit,
    )
    found = CFS(locally_predictive=False, categorical_features=range(6)).fit(X, y)
    assert tuple(found.get_support(indices=True)) == best
