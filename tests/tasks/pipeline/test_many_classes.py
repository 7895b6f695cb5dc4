"""Every kind of method on three classes or more."""

import numpy as np
import pytest
from imblearn.over_sampling import SMOTE
from sklearn import ensemble, tree
from sklearn.calibration import CalibratedClassifierCV
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale

from skewbench import Experiment, InputError
from skewbench.matrix.matrix import Matrix
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS, MANY_CLASS_TREES, TREES, knn
from skewbench.tasks.classifiers.ensembles.boosted import RUSBoost
from skewbench.tasks.classifiers.naive_bayes import NaiveBayes
from skewbench.tasks.classifiers.trees import estimators
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.schemes.folds import stratified_folds
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.selectors.wrappers import ForwardSelection
from support.tables import computed, modules, read, run, tickets

FOR_TWO = {"smotuned", "ada-cost", "balance-cascade", "self-paced-ensemble", "cla"}
FOR_TWO |= {"largest-first", "smallest-first"}
AXES = {"balancers": BALANCERS, "selectors": SELECTORS, "classifiers": CLASSIFIERS}


def problem(seed, rows=400, levels=None, n_classes=4):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows + 300, 6))
    y = (
        1.5 * X[:, :n_classes] + random.gumbel(size=(len(X), n_classes)) - np.arange(n_classes) / 2
    ).argmax(1)
    X = X if levels is None else np.round(X * levels)
    return X[:rows], y[:rows], X[rows:], y[rows:], random.uniform(0.5, 2, rows)


@pytest.mark.parametrize(("axis", "name"), [(axis, name) for axis in AXES for name in AXES[axis]])
def test_each_method_runs_or_is_refused_with_its_reason(axis, name):
    frame = tickets(150, signal=2).assign(team=["x", "y", "z"] * 50)
    keys = {"classifiers": "naive-bayes", axis: name, "folds": 2}
    if name in FOR_TWO:
        with pytest.raises(
            InputError, match=rf'(?s)more than two classes in data.*"{name}": \w+.*--positive'
        ):
            Experiment(frame, **keys).dry_run()
        return
    results, predictions = computed(frame, **keys)
    assert results["error"].dropna().tolist() == []
    assert results["auc"].mean() > 0.6 or name == "majority"
    scores = np.stack(predictions["scores"])
    assert scores.shape == (150, 3) and (name == "svm" or np.allclose(scores.sum(axis=1), 1))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"metrics": "specificity"}, "the metric specificity"),
        ({"tuning": {"metric": "d2h"}}, "the metric d2h"),
        ({"cost_ratio": 3}, "the cost ratio"),
        ({"balancers": "threshold-moving(cut=0.3)"}, "one threshold"),
        ({"classifiers": "knn(tune_threshold=true)"}, "one threshold"),
        ({"balancers": "threshold-moving", "classifiers": "svm"}, "no probabilities"),
        ({"classifiers": "easy-ensemble(sampling_strategy=0.5)"}, "sampling_strategy"),
    ],
)
def test_what_needs_two_classes_is_refused_before_any_work(keys, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        run(datasets=tickets(), store="store", **keys)
    assert not (tmp_path / "store").exists()


@pytest.mark.parametrize(
    "table, setting",
    [
        (modules, "priors=[0.2, 0.3, 0.5]"),
        (tickets, "priors=[0.5, 0.5]"),
        (modules, "tune={priors=[[0.5, 0.5], [0.2, 0.3, 0.5]]}"),
    ],
)
def test_priors_for_another_number_of_classes_are_refused_before_any_work(table, setting):
    with pytest.raises(InputError, match=r"has \d classes, so `priors` needs as many"):
        Experiment(table(), classifiers=f"naive-bayes({setting})").dry_run()


def test_rows_say_which_engine_made_them():
    compiled = [
        "decision-tree",
        "extra-tree",
        "extra-trees",
        "random-forest",
        "balanced-random-forest",
        "knn",
    ]
    library = ["adaboost", "gradient-boosting(n_estimators=3)", "logistic-regression"]
    results, _ = computed(tickets(), classifiers=compiled + library, scheme="holdout")
    assert results["engine"].tolist() == ["compiled"] * 6 + ["sklearn"] * 3


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("levels", [None, 3])
@pytest.mark.parametrize("leaf", [1, 20])
def test_a_tree_with_no_tied_cut_is_scikit_learns(seed, levels, leaf):
    X, y, _, _, weight = problem(seed, 900, levels)
    keys = {"max_depth": 6, "min_samples_split": 100, "min_samples_leaf": leaf, "random_state": 0}
    theirs = tree.DecisionTreeClassifier(**keys).fit(X, y, weight).predict_proba(X)
    ours = estimators.DecisionTreeClassifier(**keys).fit(X, y, weight).predict_proba(X)
    np.testing.assert_allclose(ours, theirs, atol=1e-12)


@pytest.mark.parametrize("levels", [None, 3, 30])
@pytest.mark.parametrize("leaf", [1, 4])
def test_every_way_of_ordering_rows_finds_the_same_cuts(levels, leaf):
    """A forest sorts, counts or sums by rank, where a single tree keeps its rows in order."""
    X, y, unseen, _, weight = problem(0, 900, levels)

    class ByRank(estimators.DecisionTreeClassifier):
        def _rules(self, *arguments):
            return super()._rules(*arguments)._replace(presorted=False)

    kinds = ByRank, estimators.DecisionTreeClassifier
    found = [kind(min_samples_leaf=leaf, random_state=0).fit(X, y, weight) for kind in kinds]
    np.testing.assert_allclose(*(model.predict_proba(unseen) for model in found), atol=1e-12)


@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesClassifier"])
def test_a_forest_is_as_near_to_scikit_learns_as_that_is_to_itself(name):
    X, y, unseen, *_ = problem(1)
    first, second, ours = (
        getattr(library, name)(min_samples_leaf=3, random_state=seed)
        .fit(X, y)
        .predict_proba(unseen)
        for library, seed in ((ensemble, 0), (ensemble, 1), (estimators, 2))
    )
    assert np.abs(ours - first).mean() < 1.1 * np.abs(second - first).mean()


def test_a_random_cut_is_judged_by_gini():
    """Each feature has two values, so that the cuts are known and only the choice among them is
    left.
    """
    for seed in range(10):
        X, y, *_, weight = problem(seed)
        keys = {"max_depth": 2, "max_features": None, "random_state": 0}
        kinds = estimators.ExtraTreeClassifier, tree.DecisionTreeClassifier
        np.testing.assert_allclose(
            *(kind(**keys).fit(X > 0, y, weight).predict_proba(X > 0) for kind in kinds)
        )


def test_a_run_compiles_the_trees_for_many_classes_only_if_it_has_such_data():
    two, three = (
        Matrix(Experiment(frame, classifiers="random-forest")).kernels()
        for frame in (modules(), tickets())
    )
    assert (two, three) == ((TREES,), (MANY_CLASS_TREES,))


def test_a_binned_forest_learns_what_an_exact_one_does():
    X, y, unseen, truth, _ = problem(2, 21_000)
    models = [
        library.RandomForestClassifier(10, max_depth=8, random_state=0).fit(X, y)
        for library in (estimators, ensemble)
    ]
    ours, theirs = (
        roc_auc_score(truth, model.predict_proba(unseen), multi_class="ovo") for model in models
    )
    assert models[0].binned_ and ours == pytest.approx(theirs, abs=0.01)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NaiveBayes(), GaussianNB()),
        (knn.KNeighborsClassifier(), KNeighborsClassifier()),
        (knn.KNeighborsClassifier(weights="distance"), KNeighborsClassifier(weights="distance")),
    ],
)
def test_bayes_and_neighbours_are_scikit_learns(ours, theirs):
    X, y, unseen, *_ = problem(0)
    np.testing.assert_allclose(
        ours.fit(X, y).predict_proba(unseen), theirs.fit(X, y).predict_proba(unseen)
    )
    np.testing.assert_array_equal(ours.predict(unseen), theirs.predict(unseen))


def test_boosting_is_adaboost_m2_by_hand():
    X, y, unseen, *_ = problem(0)
    model = RUSBoost(n_estimators=5, compiled=True, random_state=0).fit(X, y)
    pairs, total = 1.0 - np.eye(4)[y], 0
    for member, vote in zip(model.members_, model.votes_):
        support = member._probability(X)
        margin = support[np.arange(len(y)), y][:, None] - support
        loss = (pairs / pairs.sum() * (1 - margin)).sum() / 2
        assert vote == pytest.approx(np.log((1 - loss) / loss))
        pairs = pairs * (loss / (1 - loss)) ** ((1 + margin) / 2)
        total = total + vote * member._probability(unseen)
    np.testing.assert_allclose(
        model.predict_proba(unseen), total / total.sum(axis=1, keepdims=True)
    )


def balanced(balancer, frame):
    data = read(frame)
    step = Experiment(frame, balancers=balancer, classifiers="knn", folds=2).pipeline()["balancer"]
    return data, step, *step.fit_resample(data.table, data.y)


@pytest.mark.parametrize(
    ("balancer", "sizes"),
    [
        *((name, [108] * 3) for name in ("smote", "ros", "cir", "mahakil", "borderline-smote")),
        *((name, [22] * 3) for name in ("rus", "near-miss")),
        ("smote(ratio=0.4)", [108, 50, 43]),
        ("ros(ratio=0.75)", [108, 81, 81]),
        ("rus(ratio=0.25)", [88, 50, 22]),
    ],
)
def test_balancers_level_every_class(balancer, sizes):
    assert np.bincount(balanced(balancer, tickets())[3]).tolist() == sizes


def test_smote_is_imbalanced_learns_and_a_tiny_class_holds_back_no_other():
    data, step, X, y = balanced("smote(standardize=false, random_state=3)", tickets())
    np.testing.assert_allclose(X, SMOTE(random_state=3).fit_resample(data.X, data.y)[0])
    with pytest.warns(UserWarning, match="copied"):
        rows, labels = step.fit_resample(np.vstack([data.X, data.X[:1] + 9]), np.r_[data.y, 3])
    np.testing.assert_allclose(rows[labels == 1], X[y == 1])


def test_threshold_moving_divides_by_the_training_shares():
    frame, keys = (
        tickets(),
        {"balancers": "threshold-moving", "classifiers": "naive-bayes", "scheme": "holdout"},
    )
    _, rows = computed(frame, **keys)
    data, scores = read(frame), np.stack(rows["scores"])
    train = np.delete(np.arange(180), rows["row"])
    assert (
        rows["predicted"].tolist() == (scores / np.bincount(data.y[train])).argmax(axis=1).tolist()
    )
    assert (rows["predicted"] != scores.argmax(axis=1)).any()
    model = Experiment(frame, **keys).pipeline().fit(data.X[train], data.y[train])
    assert model.predict(data.X[rows["row"]]).tolist() == rows["predicted"].tolist()


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_calibration_is_scikit_learns(method):
    data, frame = read(tickets(300)), tickets(300)
    classifier = {"use": GaussianNB, "calibrate": method}
    model = Experiment(frame, classifiers=classifier).pipeline().fit(data.X, data.y)
    folds = stratified_folds(data.y, None, 3, model[-1].random_state)
    theirs = CalibratedClassifierCV(GaussianNB(), method=method, cv=folds, ensemble=False).fit(
        data.X, data.y
    )
    np.testing.assert_allclose(model.predict_proba(data.X), theirs.predict_proba(data.X), atol=1e-4)


def test_the_prior_correction_undoes_a_balancer():
    keys = {
        "balancers": "class-weight",
        "classifiers": 'sklearn.naive_bayes:GaussianNB(calibrate="prior")',
    }
    data = read(tickets())
    model = Experiment(tickets(), **keys).pipeline().fit(data.X, data.y)
    np.testing.assert_allclose(
        model.predict_proba(data.X), GaussianNB().fit(data.X, data.y).predict_proba(data.X)
    )


def test_a_class_that_training_lacks_scores_nothing_and_shifts_no_other():
    frame = tickets().assign(
        fold=lambda rows: np.where(rows["class"] == "b major", "test", "train")
    )
    frame.loc[:40, "fold"] = "test"
    classifiers = ["random-forest", "svm", "knn(tune={n_neighbors=[3, 5]})"]
    results, predictions = computed(frame, classifiers=classifiers, fold_column="fold")
    assert set(predictions["predicted"]) == {0, 2}
    scores = np.stack(predictions["scores"])
    assert (scores[:, 1] == scores.min(axis=1)).all()
    assert results["warnings"].str.contains("never predicted").all()


def test_forward_selection_is_scikit_learns():
    X, y, *_ = problem(3)
    folds = stratified_folds(y, None, 3, 0)
    theirs = SequentialFeatureSelector(
        GaussianNB(), n_features_to_select=2, scoring="roc_auc_ovo", cv=folds
    )
    ours = ForwardSelection(2, random_state=0).fit(X, y)
    assert ours.get_support().tolist() == theirs.fit(scale(X), y).get_support().tolist()


def test_importances_are_scikit_learns():
    frame, data = tickets(), read(tickets())
    results = run(datasets=frame, classifiers=GaussianNB(), scheme="holdout", importance=True)
    tested = results.frame("predictions")["row"].to_numpy()
    model = GaussianNB().fit(np.delete(data.X, tested, axis=0), np.delete(data.y, tested))
    seed = seed_for(0, "data", 0, 0, "importance")
    theirs = permutation_importance(
        model, data.X[tested], data.y[tested], scoring="roc_auc_ovo", random_state=seed
    )
    np.testing.assert_allclose(
        results.frame("importances")["importance"], theirs.importances_mean, atol=1e-12
    )


@pytest.mark.full
@pytest.mark.parametrize("name", ["lymphography", "zoo", "automobile"])
def test_every_balancer_copes_with_keels_tiniest_classes(name):
    balancers = [balancer for balancer in BALANCERS if balancer not in FOR_TWO]
    results, _ = computed(
        f"keel-multiclass:{name}", balancers=balancers, classifiers="decision-tree", folds=2
    )
    assert len(results) == 2 * len(balancers) and results["error"].dropna().tolist() == []
