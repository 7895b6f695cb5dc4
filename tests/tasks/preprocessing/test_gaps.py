import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
)

from skewbench import Experiment, InputError
from support.tables import computed, modules, run

NUMBERS = ["loc", "churn", "wmc", "cohesion", "age"]
INDICATING = SimpleImputer(strategy="median", add_indicator=True)


def with_gaps():
    frame = modules(200).assign(team=["a", "b", "b", "c"] * 50)
    unlucky = np.random.default_rng(0).random(200) < 0.1 + 0.8 * frame["bug"]
    frame.loc[unlucky, "age"], frame.loc[np.roll(unlucky, 1), "team"] = np.nan, None
    return frame


@pytest.mark.parametrize("categories", [[], ["team"]])
@pytest.mark.parametrize(
    ("keys", "by_hand"),
    [
        ({}, [INDICATING]),
        ({"gaps": "filled"}, [SimpleImputer(strategy="median")]),
        (
            {"preprocess": "sklearn.impute:SimpleImputer(add_indicator=true)"},
            [SimpleImputer(add_indicator=True)],
        ),
        ({"preprocess": ["min-max", KNNImputer()]}, [MinMaxScaler(), KNNImputer()]),
        ({"preprocess": ["standardize", PCA(2)]}, [INDICATING, StandardScaler(), PCA(2)]),
        (
            {"preprocess": PolynomialFeatures(include_bias=False)},
            [INDICATING, PolynomialFeatures(include_bias=False)],
        ),
    ],
)
def test_gaps_and_preprocessing_equal_a_pipeline_built_by_hand(keys, by_hand, categories):
    frame = with_gaps()[[*NUMBERS, *categories, "bug"]]
    exact = {"use": "logistic-regression", "solver": "newton-cholesky", "tol": 1e-10}
    rows = computed(frame, classifiers=exact, scheme="holdout", **keys)[1]
    filler = SimpleImputer(strategy="most_frequent" if keys.get("gaps") else "constant")
    columns = [
        (make_pipeline(*by_hand), NUMBERS),
        (make_pipeline(filler, OneHotEncoder()), categories),
    ]
    model = make_pipeline(
        make_column_transformer(*columns, sparse_threshold=0),
        StandardScaler(),
        LogisticRegression(solver="newton-cholesky", tol=1e-10),
    )
    # pandas 2 keeps None, which is no gap to SimpleImputer.
    frame = frame.where(frame.notna(), np.nan)
    train = frame.drop(index=rows["row"])
    model.fit(train, train["bug"])
    np.testing.assert_allclose(
        rows["score"], model.predict_proba(frame.loc[rows["row"]])[:, 1], atol=1e-6
    )


@pytest.mark.parametrize("classifier", ["majority", "knn(tune={n_neighbors=[3]})"])
def test_a_selector_names_the_columns_that_it_was_given(classifier):
    frame, keys = (
        with_gaps().assign(loc=1, churn=0, team="x"),
        {"classifiers": classifier, "folds": 2},
    )
    kept = computed(frame.assign(age=0 * frame["age"]), selectors="info-gain(k=1)", **keys)[0][
        "features"
    ]
    assert kept.map(list).tolist() == [["age (missing)"]] * 2
    results = computed(frame, selectors="info-gain(k=9)", preprocess=PCA(2), **keys)[0]
    assert results["features"].map(list).tolist() == [["pca0", "pca1", "team"]] * 2
    assert results["n_features"].tolist() == [3, 3]


def test_an_unseen_category_or_gap_is_the_commonest_category():
    frame = modules().assign(team=["a", "B", "B"] * 40)
    impute = Experiment(frame, classifiers="majority").pipeline()[0].fit(frame)
    new = frame[:4].assign(team=["z", None, " A ", "b"], age=np.nan)
    filled = impute.transform(new)
    assert filled["team"].tolist() == ["b", "b", "a", "b"]
    assert filled["age"].tolist() == [frame["age"].median()] * 4 and list(filled) == [
        *NUMBERS,
        "team",
    ]


def test_an_imputer_that_would_get_no_gap_is_refused():
    with pytest.raises(InputError, match="no gap is left for KNNImputer"):
        Experiment(with_gaps(), gaps="filled", preprocess=KNNImputer()).dry_run()


def test_the_two_ways_with_gaps_never_mix_and_matter_only_where_there_are_gaps():
    keys = {
        "datasets": {"whole": modules(), "gappy": with_gaps()},
        "classifiers": "majority",
        "folds": 2,
    }
    run(**keys, gaps="filled")
    with pytest.raises(
        InputError, match=r'changes:\n- dataset "gappy": gaps was unset and is "visible"\nAdd'
    ):
        run(**keys)


def test_the_gaps_of_hmeq_carry_information(shared):
    keys = {"target": "BAD", "classifiers": "logistic-regression"}
    aucs = [
        computed(shared / "data/tables/hmeq.csv", gaps=gaps, **keys)[0]["auc"].mean()
        for gaps in ("visible", "filled")
    ]
    assert aucs == pytest.approx([0.907, 0.802], abs=0.01)


def test_a_step_that_makes_gaps_fails_its_cells_and_categories_alone_need_no_step():
    results = computed(
        modules(), preprocess=FunctionTransformer(np.sqrt), classifiers="majority", folds=2
    )[0]
    assert results["error"].str.contains("finite numbers").all()
    words = with_gaps()[["team", "bug"]]
    plain, scaled = (
        computed(words, classifiers="naive-bayes", preprocess=steps)[1] for steps in ([], "min-max")
    )
    assert plain.equals(scaled)
