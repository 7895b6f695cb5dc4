import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks
from statsmodels.stats.outliers_influence import variance_inflation_factor

from skewbench.tasks.selectors.correlation import VIF, AutoSpearman
from support.tables import computed, modules, read


@parametrize_with_checks([VIF(), AutoSpearman()])
def test_they_are_scikit_learn_selectors(estimator, check):
    check(estimator)


@pytest.mark.parametrize("step", [1, -1])
def test_auto_spearman_keeps_what_rnalytica_keeps(shared, step):
    for file, kept in pd.read_csv(shared / "reference/autospearman.csv").to_numpy():
        data = read(shared / "data" / file)
        support = AutoSpearman().fit(data.X[:, ::step], data.y).get_support()[::step]
        assert np.array(data.features)[support].tolist() == kept.split(), file


@pytest.mark.parametrize("seed", range(5))
def test_vif_drops_as_a_loop_over_statsmodels_does(seed):
    random = np.random.default_rng(seed)
    X, kept = (
        random.normal(size=(80, 4)) @ random.normal(size=(4, 12))
        + random.normal(size=(80, 12)) / 2,
        list(range(12)),
    )
    while (
        max(
            factors := [
                variance_inflation_factor(np.c_[X[:, kept], np.ones(80)], i)
                for i in range(len(kept))
            ]
        )
        >= 5
    ):
        del kept[np.argmax(factors)]
    assert (
        VIF().fit(X, np.arange(80) % 2).get_support(indices=True).tolist() == kept
        and len(kept) < 10
    )


def test_sums_and_constants_go_and_categories_stay():
    frame = modules().assign(
        both=lambda frame: frame["churn"] + frame["age"], one=1, kind=["a", "b", "c"] * 40
    )
    results, _ = computed(frame, selectors="vif", classifiers="majority", folds=2)
    assert list(results["features"][0]) == ["loc", "churn", "wmc", "cohesion", "age", "kind"]
    wide = np.random.default_rng(0).normal(size=(20, 300))
    kept = wide[:, AutoSpearman().fit(wide, np.arange(20) % 2).get_support()]
    assert 3 < kept.shape[1] < 20 and np.linalg.inv(np.corrcoef(kept.T)).diagonal().max() < 5
