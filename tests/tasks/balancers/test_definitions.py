"""Each balancer against its definition by brute force, and imbalanced-learn's on scaled rows."""

import pkgutil

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.preprocessing import StandardScaler

from skewbench import Experiment, InputError
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.methods.seeds import seed_for
from support.estimators import Idle
from support.tables import computed, modules, run

FRAME = modules(200, signal=1.5)[["churn", "age", "cohesion", "bug"]] * [1, 1000, 0.01, 1]
X, Y = FRAME.to_numpy()[:, :3], FRAME["bug"].to_numpy().astype(int)
SCALER = StandardScaler().fit(X)
DISTANCES = cdist(*[SCALER.transform(X)] * 2) + np.diag(np.full(len(X), np.inf))
NEAREST = DISTANCES.argsort(axis=1)
MINORITY, MAJORITY = np.flatnonzero(Y == 1), np.flatnonzero(Y == 0)


def balanced(balancer):
    return (
        Experiment(FRAME, balancers=balancer, classifiers="majority")
        .pipeline()[:2]
        .fit_resample(X, Y)
    )


@pytest.mark.parametrize(
    "name",
    [name for name, method in BALANCERS.items() if method.standardize and not method.evolves],
)
@pytest.mark.parametrize("standardize", [True, False])
def test_a_balancer_is_its_librarys_on_scaled_or_raw_rows(name, standardize):
    peer = pkgutil.resolve_name(BALANCERS[name].path)()
    peer.random_state = seed_for(0, "data", 0, 0, "balancer", name)
    rows, labels = peer.fit_resample(SCALER.transform(X) if standardize else X, Y)
    ours = balanced(name if standardize else f"{name}(standardize=false)")
    np.testing.assert_allclose(
        ours[0], SCALER.inverse_transform(rows) if standardize else rows, rtol=1e-9, atol=1e-9
    )
    np.testing.assert_array_equal(ours[1], labels)


def test_a_users_sampler_can_be_standardized_too():
    theirs, ours = (
        balanced("imblearn.under_sampling:TomekLinks(standardize=true)"),
        balanced("tomek-links"),
    )
    np.testing.assert_array_equal(theirs[0], ours[0])
    assert len(balanced("imblearn.under_sampling:TomekLinks")[0]) != len(ours[0])


def near_miss():
    closeness = np.sort(DISTANCES[np.ix_(MAJORITY, MINORITY)], axis=1)[:, :3].sum(axis=1)
    return MAJORITY[closeness.argsort()[len(MINORITY) :]]


@pytest.mark.parametrize(
    ("name", "dropped"),
    [
        (
            "tomek-links",
            [row for row in MAJORITY if Y[NEAREST[row, 0]] and NEAREST[NEAREST[row, 0], 0] == row],
        ),
        ("enn", [row for row in MAJORITY if Y[NEAREST[row, :3]].any()]),
        ("near-miss", near_miss()),
    ],
)
def test_an_undersampler_drops_the_rows_that_its_rule_names(name, dropped):
    assert len(dropped) and sorted(balanced(name)[0].tolist()) == sorted(
        np.delete(X, dropped, axis=0).tolist()
    )


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("smote", MINORITY),
        ("borderline-smote", [row for row in MINORITY if 1 <= Y[NEAREST[row, :10]].sum() <= 5]),
        ("adasyn", [row for row in MINORITY if not Y[NEAREST[row, :5]].all()]),
    ],
)
def test_a_new_row_lies_between_a_starting_row_and_one_of_its_five_nearest(name, starts):
    new, scaled = SCALER.transform(balanced(name)[0][len(X) :]), SCALER.transform(X)
    detours = [
        cdist(new, scaled[[start, end]]).sum(axis=1) - DISTANCES[start, end]
        for start in starts
        for end in NEAREST[start][Y[NEAREST[start]] == 1][:5]
    ]
    assert len(new) > 100 and np.min(detours, axis=0).max() < 1e-9


@pytest.mark.parametrize(("name", "counts"), [("ros", [160, 160]), ("rus", [40, 40])])
def test_random_samplers_level_the_classes_with_real_rows(name, counts):
    rows, labels = balanced(name)
    assert np.bincount(labels).tolist() == counts
    assert (
        len(set(map(tuple, rows)) & set(map(tuple, X)))
        == len(set(map(tuple, rows)))
        == min(len(rows), 200)
    )


def test_a_balancer_that_does_nothing_says_so_in_its_cells_and_in_the_run(capsys):
    apart = modules(80, signal=0).assign(churn=lambda rows: rows["churn"] + 99 * rows["bug"])[
        ["churn", "bug"]
    ]
    idle = ["borderline-smote", "tomek-links", "enn", Idle]
    cells = run(
        datasets=apart,
        keep="churn",
        balancers=[*idle, "smote"],
        classifiers="majority",
        folds=2,
        quiet=False,
    ).frame()
    assert (
        cells["warnings"]
        .str.contains("added and removed no row")
        .eq(True)
        .equals(cells["balancer"] != "smote")
    )
    assert capsys.readouterr().err.count("Warning in 2 cells") == len(idle)


@pytest.mark.parametrize(
    "balancer",
    [
        "enn(ratio=0.5)",
        "tomek-links(ratio=0.1)",
        "enn(tune={ratio=[1]})",
        'smote-enn(ratio=0.5, smote={use="smote"})',
    ],
)
def test_a_ratio_that_cannot_apply_is_refused_before_any_work(balancer):
    with pytest.raises(InputError, match="`ratio`"):
        Experiment(FRAME, balancers=balancer).dry_run()


@pytest.mark.parametrize(
    ("name", "cleaner"), [("smote-tomek", "tomek-links"), ("smote-enn", "enn")]
)
def test_a_ratio_that_is_met_skips_the_smote_and_not_the_cleaning(name, cleaner):
    with pytest.warns(UserWarning, match="only cleaned"):
        rows = balanced(f"{name}(ratio=0.1)")[0]
    np.testing.assert_array_equal(rows, balanced(f'{cleaner}(sampling_strategy="all")')[0])
    assert len(rows) < len(X)


def test_a_sampler_may_be_nested_in_another():
    nested = 'smote-tomek(smote={use="smote", ratio=0.5, k_neighbors=3})'
    assert 190 < len(balanced(nested)[0]) < 240
    assert (
        computed(FRAME[:30], balancers=nested, classifiers="majority", folds=2)[0]["error"]
        .isna()
        .all()
    )
    with pytest.raises(InputError, match="takes one estimator"):
        Experiment(FRAME, balancers='smote-enn(smote={use="smote", k_neighbors=[1, 2]})')


def test_cleaning_away_a_whole_class_fails_the_cell():
    cells = computed(
        modules(200, positives=0.03, signal=0), balancers='enn(sampling_strategy="all")', folds=2
    )[0]
    assert cells["error"].str.contains("removed every row of one class").all()
