import numpy as np
import pandas as pd
import pytest
from imblearn import over_sampling
from imblearn.utils.estimator_checks import parametrize_with_checks
from sklearn.linear_model import LogisticRegression

from skewbench import CIR, Experiment
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.balancers.kmeans_smote import KMeansSMOTE
from skewbench.tasks.methods.method import Adjusted
from support.tables import computed, modules

SAMPLERS = [name for name, method in BALANCERS.items() if method.path and not method.evolves]
SAMPLERS += ["smotuned(k=3, m=100, r=1.0)"]


@parametrize_with_checks([CIR(random_state=0)])
def test_cir_is_an_imbalanced_learn_sampler(estimator, check):
    check(estimator)


def test_cir_follows_the_papers_example():
    X, y = np.array([[1, 2], [2, 5], [3, 5], *[[9, 9]] * 500]), np.array([1] * 3 + [0] * 500)
    rows, labels = CIR(random_state=0).fit_resample(X, y)
    k = (rows[503:] - [2, 5]) / [2, 4]
    assert np.bincount(labels).tolist() == [500, 500]
    np.testing.assert_array_equal(rows[:503], X)
    np.testing.assert_allclose(k[:, 0], k[:, 1])
    np.testing.assert_allclose(
        np.quantile(k, [0, 0.25, 0.5, 0.75, 1]), [0, 0.25, 0.5, 0.75, 1], atol=0.06
    )


def test_kmeans_smote_is_the_librarys_unless_no_cluster_qualifies():
    frame = modules(300, signal=5)
    X, y = frame[["churn", "age"]].to_numpy(), frame["bug"].to_numpy()
    np.testing.assert_array_equal(
        *(
            kind(random_state=1).fit_resample(X, y)[0]
            for kind in (KMeansSMOTE, over_sampling.KMeansSMOTE)
        )
    )
    for rows in (X[::-1], np.where(y[:, None], 50.0, X)):
        with pytest.warns(Adjusted, match="plain SMOTE"):
            ours = KMeansSMOTE(random_state=1).fit_resample(rows, y)[0]
        np.testing.assert_array_equal(
            ours, over_sampling.SMOTE(k_neighbors=2, random_state=1).fit_resample(rows, y)[0]
        )


@pytest.mark.parametrize("name", SAMPLERS)
@pytest.mark.parametrize("positives", [0.2, 0.8])
def test_every_sampler_helps_the_minority_and_keeps_categories_valid(name, positives):
    frame = modules(150, positives=positives)
    frame["language"] = np.random.default_rng(0).choice(["c", "go", "java"], 150)
    frame.loc[[3, 8], ["churn", "language"]] = None
    rows, labels = (
        Experiment(frame, balancers=name, classifiers="majority")
        .pipeline()[:2]
        .fit_resample(frame, frame["bug"])
    )
    assert 0.2 < np.mean(labels == (positives < 0.5)) < 0.75
    assert set(rows["language"]) - {"(missing)"} == {"c", "go", "java"}
    assert not rows.isna().any(axis=None)


def test_integer_columns_are_not_truncated():
    frame = modules()[["loc", "wmc", "bug"]]
    rows, _ = (
        Experiment(frame, balancers="smote", classifiers="majority")
        .pipeline()[:2]
        .fit_resample(frame, frame["bug"])
    )
    assert (rows[120:, 0] % 1 != 0).mean() > 0.9


def test_tiny_minorities_are_balanced_and_the_change_is_recorded():
    for positives, warning in ((2, "copied"), (4, "lowered")):
        results, _ = computed(
            modules(40, positives=positives / 40),
            balancers=["smote", "smote-tomek"],
            classifiers="majority",
            folds=2,
        )
        assert results["warnings"].str.contains(warning).all()
        assert (results.query("balancer == 'smote'")["n_balanced"] == 40 - positives).all()


def test_a_ratio_expands_into_variants_and_never_removes_rows():
    results, _ = computed(
        modules(100),
        balancers={"use": "smote", "ratio": [0.1, 0.5, 1]},
        classifiers="majority",
        folds=2,
    )
    assert results.groupby("balancer")["n_balanced"].max().to_dict() == {
        "smote-ratio=0.1": 50,
        "smote-ratio=0.5": 60,
        "smote-ratio=1": 80,
    }


def test_class_weight_is_scikit_learns_balanced_weighting():
    reference = {"use": LogisticRegression(class_weight="balanced"), "standardize": True}
    ours = computed(
        modules(), balancers="class-weight", classifiers=["logistic-regression", "knn"], folds=3
    )
    pd.testing.assert_series_equal(
        ours[1]["score"], computed(modules(), classifiers=reference, folds=3)[1]["score"], atol=1e-9
    )
    assert ours[0].query("classifier == 'knn'")["error"].str.contains("by its definition").all()


@pytest.mark.full
def test_a_smote_variants_sampler_works_by_import_path():
    keys = {
        "balancers": [
            "smote_variants:ProWSyn(proportion=0.5)",
            "smote_variants:polynom_fit_SMOTE_star",
        ],
        "classifiers": "knn",
        "folds": 2,
    }
    first, again = (computed(modules(200), **keys)[0] for _ in range(2))
    assert first.groupby("balancer")["n_balanced"].max().to_dict() == {
        "ProWSyn": 130,
        "polynom_fit_SMOTE_star": 160,
    }
    assert first["brier"].equals(again["brier"])
