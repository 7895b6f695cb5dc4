"""No test row reaches any `fit`, and shuffled labels score chance."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import FunctionTransformer

from skewbench import Experiment, InputError
from skewbench.matrix.matrix import Matrix
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.balancers.smote import SMOTE
from skewbench.tasks.pipeline.computer import Computer
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.preprocessing.scaling import Standardize
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.selectors import SELECTORS
from support.tables import computed, modules

RELEASES = ["a-1.9", "a-1.10", "a-init", "b-2", "b-3", "c"]
TUNED = {"tune": {"var_smoothing": [1e-9, 1e-2]}, "tune_threshold": True}


def keys_for(scheme):
    """A new scheme is tested with these too, and must be given here whatever else it needs."""
    needed = {
        "kfold": {"folds": 3},
        "grouped": {"folds": 3, "group": "team"},
        "time": {"folds": 3, "time": "age"},
        "given": {"splitter": KFold(3)},
        "5x2": {"repeats": 5},
    }
    return {"repeats": 1} | needed.get(scheme, {})


def of_three_classes(frame):
    """A third of the clean modules become a class of their own."""
    third = (frame["bug"] == 0) & (np.arange(len(frame)) % 3 == 0)
    return frame.drop(columns="bug").assign(
        label=np.where(third, "smelly", np.where(frame["bug"], "bad", "fine"))
    )


def projects(rows=60, signal=1.0, seed=0):
    """`tag` is unique over all data sets, and is the first column."""
    frames = {name: modules(rows, seed + i, 0.25, signal) for i, name in enumerate(RELEASES)}
    for i, frame in enumerate(frames.values()):
        frame.insert(0, "tag", 10_000 * i + np.random.default_rng(100 + i).permutation(rows) + 0.5)
        frame["team"] = np.arange(rows) % 10
    return frames


def spied(monkeypatch, kinds):
    seen = []
    for kind, method in kinds:
        real = getattr(kind, method)
        monkeypatch.setattr(
            kind,
            method,
            lambda self, X, *more, real=real: seen.append(np.array(X)) or real(self, X, *more),
        )
    return seen


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("order", ["balance-select", "select-balance"])
@pytest.mark.parametrize(
    ("classes", "classifier"),
    [
        (2, {}),
        (2, TUNED),
        (2, TUNED | {"calibrate": "isotonic"}),
        (3, {"tune": TUNED["tune"], "calibrate": "isotonic"}),
    ],
)
def test_no_test_row_reaches_any_fit(scheme, order, classes, classifier, monkeypatch):
    frames = {
        name: of_three_classes(frame) if classes == 3 else frame
        for name, frame in projects().items()
    }
    fits = [
        (FunctionTransformer, "fit"),
        (RandomOverSampler, "fit_resample"),
        (SelectKBest, "fit"),
        (GaussianNB, "fit"),
    ]
    seen = spied(monkeypatch, fits)
    methods = {
        "preprocess": FunctionTransformer(),
        "balancers": "ros",
        "selectors": SelectKBest(k="all"),
    }
    matrix = Matrix(
        Experiment(
            frames,
            **methods,
            classifiers={"use": GaussianNB, **classifier},
            order=order,
            scheme=scheme,
            importance=True,
            **keys_for(scheme),
        )
    )
    name = "a-1.10"
    computer = Computer(
        matrix.plan, [matrix.datasets[member] for member in (name, *matrix.trainers[name])]
    )
    for fold in range(matrix.extent.folds):
        seen.clear()
        (outcome,) = computer.outcomes(
            [Cell(name, "ros", "SelectKBest", "GaussianNB", "in-fold", 0, fold)]
        )
        tested, fitted = (
            frames[name].iloc[outcome.details["predictions"]["row"]],
            set(np.concatenate([X[:, 0] for X in seen])),
        )
        # Early blocks may afford only one.
        inner_folds = (1 if scheme == "time" else 3) * bool(classifier)
        assert len(seen) >= len(fits) * (1 + inner_folds) + inner_folds
        assert fitted.isdisjoint(tested["tag"])
        trainers = {RELEASES[int(tag // 10_000)] for tag in fitted}
        assert trainers == {
            "cross-version": {"a-init", "a-1.9"},
            "cross-project": {"b-2", "b-3", "c"},
        }.get(scheme, {name})
        if scheme == "grouped":
            assert set(frames[name][frames[name]["tag"].isin(fitted)]["team"]).isdisjoint(
                tested["team"]
            )


@pytest.mark.parametrize("selector", [name for name in SELECTORS if name != "none"])
@pytest.mark.parametrize("classes", [2, 3])
def test_changing_test_rows_changes_nothing_that_is_fitted(selector, classes, monkeypatch):
    """It covers the steps that no spy can stand in for: imputing, encoding, scaling and the
    wrappers.
    """
    frame = modules(80).assign(team=["a", "b"] * 40)
    frame = of_three_classes(frame) if classes == 3 else frame
    frame.loc[::7, "churn"] = np.nan
    keys = {
        "balancers": "smote",
        "selectors": selector,
        "classifiers": {"use": GaussianNB, "standardize": True},
        "preprocess": "min-max",
        "scheme": "holdout",
    }
    seen = spied(monkeypatch, [(GaussianNB, "fit"), (Standardize, "fit")])
    tested = computed(frame, **keys)[1]["row"]
    before = seen.copy()
    frame.loc[tested, ["churn", "age", "team"]] = [1e6, np.nan, "new"]
    seen.clear()
    assert computed(frame, **keys)[0]["status"].tolist() == ["ok"]
    assert len(before) == len(seen) >= 2
    for earlier, other in zip(before, seen):
        np.testing.assert_array_equal(earlier, other)


@pytest.mark.parametrize("balancer", ["threshold-moving", 'threshold-moving(cut="tuned")', "smote"])
@pytest.mark.parametrize("calibrate", ["none", "prior", "sigmoid", "isotonic"])
def test_the_test_labels_move_no_cut_and_no_calibration(balancer, calibrate):
    """Across versions, for there the labels do not decide the split."""
    train, test = modules(150), modules(150, seed=1)
    keys = {
        "balancers": balancer,
        "classifiers": {"use": "knn", "calibrate": calibrate},
        "importance": True,
    }
    first, second = (
        computed({"a-1": train, "a-2": table}, scheme="cross-version", **keys)[1][
            ["score", "predicted"]
        ]
        for table in (test, test.assign(bug=np.arange(150) % 2))
    )
    pd.testing.assert_frame_equal(first, second)


@pytest.mark.parametrize("calibrate", ["sigmoid", "isotonic"])
def test_a_calibration_is_learnt_on_real_rows_that_its_model_never_saw(calibrate, monkeypatch):
    frame = modules(90)
    scored, fitted = (
        spied(monkeypatch, [(GaussianNB, method)]) for method in ("predict_proba", "fit")
    )
    computed(
        frame,
        balancers="smote",
        classifiers={"use": GaussianNB, "calibrate": calibrate},
        scheme="holdout",
    )
    assert len(fitted) == 4 and sum(map(len, scored[:3])) == 63
    for asked, known in zip(scored, fitted):
        assert set(asked[:, 1]) <= set(frame["churn"]) - set(known[:, 1])


def test_tuning_balances_inside_the_inner_folds(monkeypatch):
    frame = modules(90)
    scored, balanced = (
        spied(monkeypatch, [(GaussianNB, "predict_proba")]),
        spied(monkeypatch, [(SMOTE, "fit_resample")]),
    )
    results, _ = computed(
        frame,
        balancers="smote",
        classifiers={"use": GaussianNB, **TUNED},
        scheme="holdout",
    )
    assert len(scored) > 6 and set(np.concatenate(scored)[:, 1]) <= set(frame["churn"])
    assert sorted({len(X) for X in balanced}) == [42, 63]
    assert "classifier.var_smoothing" in results["tuned"][0] and "threshold" in results["tuned"][0]


def assert_chance(results, by):
    """Within four standard errors over independent data sets, which are small enough to show a
    leak.
    """
    assert results["error"].dropna().tolist() == []
    scores = results.groupby([by, "dataset"])["auc"].mean().groupby(by)
    assert (scores.sem() < 0.03).all()
    assert ((scores.mean() - 0.5).abs() < 4 * scores.sem()).all(), scores.mean()


def noise(count, rows=100):
    return {
        f"p{i // 2}-{i % 2}": modules(rows, i, 0.25).assign(team=np.arange(rows) % 10)
        for i in range(count)
    }


@pytest.mark.full
def test_shuffled_labels_score_chance_for_every_balancer_in_fold_only():
    keys = {"classifiers": "decision-tree", "shuffle_labels": True, "folds": 3}
    assert_chance(
        computed(
            noise(16),
            balancers=[name for name in BALANCERS if name not in ("enn", "svm-smote", "smotuned")],
            **keys,
        )[0],
        "balancer",
    )
    assert_chance(computed(noise(16, 300), balancers=["enn", "svm-smote"], **keys)[0], "balancer")
    assert_chance(computed(noise(16), balancers="smotuned", **keys | {"folds": 2})[0], "balancer")
    leaky, _ = computed(
        noise(16), balancers=["smote", "cir", "ros"], protocol="balance-first", **keys
    )
    assert (leaky.groupby("balancer")["auc"].mean() > 0.62).all()


@pytest.mark.full
def test_shuffled_labels_of_three_classes_score_chance_in_fold_only():
    frames = {name: of_three_classes(frame) for name, frame in noise(16).items()}
    keys = {"classifiers": "decision-tree", "shuffle_labels": True, "folds": 3}
    balancers = [
        name for name in BALANCERS if name not in ("enn", "smote-enn", "svm-smote", "smotuned")
    ]
    assert_chance(computed(frames, balancers=balancers, **keys)[0], "balancer")
    assert (
        computed(frames, balancers="ros", protocol="balance-first", **keys)[0]["auc"].mean() > 0.62
    )


@pytest.mark.full
def test_shuffled_labels_score_chance_for_every_selector():
    assert_chance(
        computed(
            noise(16),
            balancers="smote",
            selectors=list(SELECTORS),
            classifiers="naive-bayes",
            shuffle_labels=True,
            folds=2,
        )[0],
        "selector",
    )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_shuffled_labels_score_chance_for_every_scheme_and_for_tuning(scheme):
    tuned = {
        "use": "decision-tree",
        "name": "tuned",
        "tune": {"max_depth": [2, 20]},
        "tune_threshold": True,
    }
    results, _ = computed(
        noise(20),
        balancers="ros",
        classifiers=["decision-tree", tuned],
        shuffle_labels=True,
        scheme=scheme,
        **keys_for(scheme),
    )
    assert_chance(results, "classifier")


@pytest.mark.parametrize("balancer", ["smote", "ros", "rus", "smote-enn"])
def test_balance_first_marks_its_synthetic_test_rows(balancer):
    frame = modules(signal=2)
    _, predictions = computed(
        frame, balancers=balancer, classifiers="majority", protocol="balance-first", folds=3
    )
    real = predictions[~predictions["synthetic"]]
    assert real["row"].is_unique and predictions["row"].isna().equals(predictions["synthetic"])
    pd.testing.assert_series_equal(
        real["size"], frame["loc"][real["row"]].astype(float), check_index=False, check_names=False
    )
    if balancer == "smote-enn":
        assert 60 < len(real) < 120 < len(predictions)
    else:
        assert (len(real), len(predictions)) == ((48, 48) if balancer == "rus" else (120, 192))
    assert set(predictions.loc[predictions["synthetic"], "label"]) <= {1}


def test_releases_are_ordered_by_number():
    design = Matrix(Experiment(projects(), scheme="cross-version", train_on="previous")).trainers
    assert design == {"a-1.9": ("a-init",), "a-1.10": ("a-1.9",), "b-3": ("b-2",)}


def test_other_data_sets_train_by_column_name():
    frames = {
        name: frame.assign(kind=["x", "y", name[0]] * 20) for name, frame in projects().items()
    }
    keys = {"scheme": "cross-project", "classifiers": "logistic-regression"}
    expected = computed(frames, **keys)[1].query("dataset == 'c'")
    pd.testing.assert_frame_equal(
        computed(frames | {"b-2": frames["b-2"].iloc[:, ::-1]}, **keys)[1].query("dataset == 'c'"),
        expected,
    )
    with pytest.raises(InputError, match="age"):
        computed(frames | {"b-2": frames["b-2"].drop(columns="age")}, **keys)
