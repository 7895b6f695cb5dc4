"""Each classifier against its source's definition, a peer, or both."""

import math
import pkgutil

import numpy as np
import pandas as pd
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import skewbench
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.classifiers.balance_cascade import BalanceCascade, CompiledBalanceCascade
from skewbench.tasks.classifiers.balanced_bagging import BalancedBagging
from skewbench.tasks.classifiers.naive_bayes import NaiveBayes
from skewbench.tasks.classifiers.rusboost import CompiledRUSBoost, RUSBoost
from skewbench.tasks.classifiers.weka_bayes import WekaNaiveBayes
from skewbench.tasks.seeds import seed_for
from support.tables import computed, modules

FRAME = modules(900, positives=0.15)[["churn", "age", "cohesion", "bug"]]
X, Y, UNSEEN = FRAME.to_numpy()[:600, :3], FRAME["bug"].to_numpy()[:600], FRAME.to_numpy()[600:, :3]


@pytest.mark.parametrize("kind", [RUSBoost, CompiledRUSBoost])
@pytest.mark.parametrize("minority", [0, 1])
def test_rusboost_is_adaboost_m2_on_its_samples(kind, minority):
    y = Y if minority else 1 - Y
    ours = kind(n_estimators=20, random_state=0).fit(X, y)
    D, support, rows = np.full(len(y), 1 / len(y)), np.zeros((len(UNSEEN), 2)), np.arange(len(y))
    for sample in ours.samples_:
        assert np.bincount(y[sample]).tolist() == [Y.sum()] * 2 and len(set(sample)) == len(sample)
        stump = DecisionTreeClassifier(max_depth=1).fit(X[sample], y[sample], D[sample])
        h = stump.predict_proba(X)
        pseudo_loss = (D * (1 - h[rows, y] + h[rows, 1 - y])).sum() / 2
        alpha = pseudo_loss / (1 - pseudo_loss)
        D = D * alpha ** ((1 + h[rows, y] - h[rows, 1 - y]) / 2)
        D /= D.sum()
        support += stump.predict_proba(UNSEEN) * math.log(1 / alpha)
    assert len({tuple(sample) for sample in ours.samples_}) == 20
    np.testing.assert_array_equal(ours.predict(UNSEEN), support.argmax(axis=1))
    np.testing.assert_allclose(
        ours.decision_function(UNSEEN), np.diff(support).ravel() / np.abs(ours.votes_).sum()
    )
    if (ours.votes_ > 0).all():
        np.testing.assert_allclose(ours.predict_proba(UNSEEN), support / support.sum(axis=1, keepdims=True))


def test_rusboost_takes_a_ratio_and_a_rate():
    plain, slow = (
        RUSBoost(sampling_strategy=0.5, learning_rate=rate, random_state=0).fit(X, Y) for rate in (1, 0.25)
    )
    assert np.bincount(Y[plain.samples_[0]]).tolist() == [2 * Y.sum(), Y.sum()]
    assert slow.votes_[0] == pytest.approx(plain.votes_[0] / 4)


@pytest.mark.parametrize("minority", [0, 1])
def test_the_cascade_prunes_by_thresholds_and_votes_without_them(minority):
    y = Y if minority else 1 - Y
    ours = BalanceCascade(random_state=0).fit(X, y)
    rate = (Y.mean() / (1 - Y.mean())) ** (1 / 3)
    np.testing.assert_allclose(list(map(len, ours.pools_)), (Y == 0).sum() * rate ** np.arange(4), atol=2.5)
    for stage, pool, kept in zip(ours.stages_, ours.pools_, ours.pools_[1:]):
        retired = np.setdiff1d(pool, kept)
        assert stage.decision_function(X[retired]).max() <= stage.decision_function(X[kept]).min()
    stumps = [pair for stage in ours.stages_ for pair in zip(stage.estimators_, stage.estimator_weights_)]
    votes = sum(alpha * stump.predict(UNSEEN) for stump, alpha in stumps)
    np.testing.assert_array_equal(
        ours.predict(UNSEEN) == minority, votes > sum(alpha for _, alpha in stumps) / 2
    )
    compiled = CompiledBalanceCascade(random_state=0).fit(X, y)
    np.testing.assert_allclose(compiled.predict_proba(UNSEEN), ours.predict_proba(UNSEEN), atol=1e-9)


@pytest.mark.parametrize("name", ["balance-cascade", "rusboost"])
@pytest.mark.parametrize("engine", ["compiled", "sklearn"])
def test_each_row_names_the_engine_that_made_it(name, engine):
    assert set(computed(modules(), classifiers=name, engine=engine, folds=2)[0]["engine"]) == {engine}


@pytest.mark.full
def test_the_boosted_ensembles_hold_their_own_on_promise(shared):
    results = skewbench.run(datasets="promise", classifiers=["balance-cascade", "rusboost"], quiet=True)
    assert results.scores("gmean")["balance-cascade"].mean() >= 0.66
    assert results.scores("auc")["rusboost"].mean() >= 0.76


def balanced(random, replace):
    return np.concatenate([random.choice(np.flatnonzero(label == Y), Y.sum(), replace) for label in (0, 1)])


def easy_ensemble(random):
    samples = (balanced(random, False) for _ in range(10))
    return [AdaBoostClassifier().fit(X[rows], Y[rows]) for rows in samples]


def balanced_forest(random):
    samples = (balanced(random, True) for _ in range(100))
    return [
        DecisionTreeClassifier(max_features="sqrt", random_state=random).fit(X[rows], Y[rows])
        for rows in samples
    ]


def balanced_bagging(random):
    trees = []
    for drawn in random.randint(len(Y), size=(10, len(Y))):
        few = drawn[Y[drawn] == 1]
        rows = np.r_[few, random.choice(drawn[Y[drawn] == 0], len(few), False)]
        trees.append(DecisionTreeClassifier(random_state=random).fit(X[rows], Y[rows]))
    return trees


@pytest.mark.parametrize(
    ("name", "by_hand"),
    [
        ("easy-ensemble", easy_ensemble),
        ("balanced-random-forest", balanced_forest),
        ("balanced-bagging", balanced_bagging),
    ],
)
def test_a_resampling_ensemble_differs_from_its_definition_as_seeds_do(name, by_hand):
    first, second = (
        np.mean(
            [member.predict_proba(UNSEEN)[:, 1] for member in by_hand(np.random.RandomState(seed))], axis=0
        )
        for seed in (0, 1)
    )
    ours = pkgutil.resolve_name(CLASSIFIERS[name].path)(random_state=2).fit(X, Y).predict_proba(UNSEEN)[:, 1]
    assert np.abs(ours - first).mean() < 1.5 * np.abs(second - first).mean()


@pytest.mark.parametrize(
    ("name", "path", "scaled"),
    [
        ("knn", "sklearn.neighbors:KNeighborsClassifier", True),
        ("naive-bayes", "sklearn.naive_bayes:GaussianNB", True),
        ("svm", "sklearn.svm:SVC", True),
        ("neural-network", "sklearn.neural_network:MLPClassifier", True),
        ("hist-gradient-boosting", "sklearn.ensemble:HistGradientBoostingClassifier", False),
        ("majority", "sklearn.dummy:DummyClassifier", False),
    ],
)
def test_a_cell_equals_plain_scikit_learn(name, path, scaled):
    frame = modules()
    rows = computed(frame, classifiers=name, scheme="holdout")[1]
    peer = pkgutil.resolve_name(path)()
    peer.random_state = seed_for(0, "data", 0, 0, "classifier", name)
    train, test = frame.drop(index=rows["row"]), frame.loc[rows["row"]].drop(columns="bug")
    model = make_pipeline(*[StandardScaler()] * scaled, peer).fit(train.drop(columns="bug"), train["bug"])
    scores = model.decision_function(test) if name == "svm" else model.predict_proba(test)[:, 1]
    np.testing.assert_allclose(rows["score"], scores, atol=1e-9)
    np.testing.assert_array_equal(rows["predicted"], model.predict(test))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("keys", [{}, {"priors": (0.3, 0.7), "alpha": 0.5, "var_smoothing": 0.1}])
def test_naive_bayes_is_gaussian_times_categorical(seed, keys):
    random = np.random.default_rng(seed)
    coded = np.c_[random.integers(0, 3 + Y), random.random(len(Y)) < 0.05 + 0.3 * Y]
    frame = pd.DataFrame(X).assign(team=pd.Categorical(coded[:, 0]), flag=5 + 2.0 * coded[:, 1], flat=3.0)
    weight = random.uniform(0.5, 2, len(Y))
    gaussian = GaussianNB(priors=keys.get("priors"), var_smoothing=keys.get("var_smoothing", 1e-9)).fit(
        X, Y, weight
    )
    counted = CategoricalNB(alpha=keys.get("alpha", 1), fit_prior=False).fit(coded, Y, weight)
    joint = gaussian.predict_proba(X) * counted.predict_proba(coded)
    ours = NaiveBayes(**keys).fit(frame, Y, weight).predict_proba(frame.assign(flat=9.0))
    np.testing.assert_allclose(ours, joint / joint.sum(axis=1, keepdims=True), atol=1e-12)


def test_a_flag_stays_two_valued_after_oversampling_and_a_count_does_not_become_so():
    flag = np.where(Y, np.linspace(0, 1, len(Y)), np.arange(len(Y)) % 2)
    count = np.where(Y, np.arange(len(Y)) % 2, np.arange(len(Y)) % 9)
    assert NaiveBayes().fit(np.c_[flag, count, Y * flag], Y).two_valued_.tolist() == [True, False, False]


def test_naive_bayes_does_not_flag_most_of_the_stroke_patients(shared):
    keys = {
        "target": "stroke",
        "balancers": ["none", "smote", "rus"],
        "classifiers": "naive-bayes",
        "folds": 5,
    }
    results, predictions = computed(shared / "data/tables/stroke.csv", **keys)
    assert (predictions.groupby("balancer")["predicted"].mean() < 0.5).all()
    assert results.query("balancer == 'none'")["brier"].mean() < 0.1


def test_wekas_naive_bayes_by_hand():
    # The precision is 1. One class has mean 1 and SD 1, and the other mean 2 and the least SD, a sixth.
    model = WekaNaiveBayes().fit([[0], [2], [0], [2], [2.0], [1]], [0, 0, 0, 0, 1, 0], [1, 1, 1, 1, 2, 1e-12])
    masses = [math.erf(1.5 / math.sqrt(2)) / 2 - math.erf(0.5 / math.sqrt(2)) / 2, math.erf(3 / math.sqrt(2))]
    assert model.predict_proba([[2.2]])[0, 1] == pytest.approx(
        3 * masses[1] / (5 * masses[0] + 3 * masses[1])
    )


@pytest.mark.parametrize(("name", "sign"), [("largest-first", 1), ("smallest-first", -1)])
def test_a_size_baseline_flags_half_of_the_tested_modules_whatever_was_done_in_training(name, sign):
    frame = modules(123).sort_values("bug", ignore_index=True).assign(loc=lambda rows: rows["loc"] // 40)
    keys = {
        "balancers": ["none", "smote", "rus"],
        "selectors": ["none", "info-gain(k=1)"],
        "preprocess": "log1p",
    }
    predictions = computed(frame, classifiers=name, folds=2, **keys)[1]
    assert (predictions["score"] == sign * frame["loc"][predictions["row"]].to_numpy()).all()
    assert (predictions.groupby("row")["predicted"].nunique() == 1).all()
    for _, rows in predictions.groupby(["balancer", "selector", "fold"]):
        flagged = rows["predicted"] == 1
        assert (
            flagged.sum() == len(rows) // 2 and rows["score"][flagged].min() >= rows["score"][~flagged].max()
        )
    tied = computed(frame.assign(loc=5), classifiers=name, folds=2)[0]
    assert tied["recall"].between(0.2, 0.8).all()


def test_an_even_chance_goes_as_the_classifier_itself_decides():
    level = pd.DataFrame({"flat": 1.5, "bug": [0, 1] * 20})
    flagged = computed(level, classifiers=["gradient-boosting", "decision-tree"], folds=2)[1]
    assert flagged.groupby("classifier")["predicted"].mean().to_dict() == {
        "gradient-boosting": 1,
        "decision-tree": 0,
    }


def test_balanced_bagging_is_the_librarys_and_goes_on_where_a_bag_misses_the_minority():
    ours, theirs = (kind(random_state=0) for kind in (BalancedBagging, BalancedBaggingClassifier))
    np.testing.assert_array_equal(*(model.fit(X, Y).predict_proba(UNSEEN) for model in (ours, theirs)))
    lone = (np.arange(len(Y)) == 0).astype(int)
    with pytest.raises(ValueError, match="1 class"):
        theirs.fit(X, lone)
    with pytest.warns(UserWarning, match="no minority row"):
        assert 0 < ours.fit(X, lone).predict_proba(X[:1])[0, 1] < 1
