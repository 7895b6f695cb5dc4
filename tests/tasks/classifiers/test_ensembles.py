"""Each resampling ensemble against its paper, written out by hand, or against a library."""

import itertools
import json
import math
import pkgutil
import runpy
from pathlib import Path

import numpy as np
import pytest
from imblearn.ensemble import BalancedBaggingClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

import skewbench
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.classifiers.ensembles import bagged
from skewbench.tasks.classifiers.ensembles.boosted import AdaCost, RUSBoost, SMOTEBoost
from skewbench.tasks.classifiers.ensembles.by_hardness import BalanceCascade
from skewbench.tasks.classifiers.ensembles.ensemble import Workshop
from skewbench.tasks.classifiers.ensembles.library_bagging import BalancedBagging
from support.tables import computed, modules

FRAME = modules(900, positives=0.15)[["churn", "age", "cohesion", "bug"]]
X, Y, UNSEEN = FRAME.to_numpy()[:600, :3], FRAME["bug"].to_numpy()[:600], FRAME.to_numpy()[600:, :3]
FROM_IMBENS = Path(__file__).parent / "from-imbens"
ON_ONE_LOOP = [
    name for name, method in CLASSIFIERS.items() if ".ensembles." in (method.compiled or "")
]


@pytest.fixture
def given(monkeypatch):
    """Each member's real rows, by number, and its new ones."""
    seen, real = [], Workshop.fit

    def fit(self, sample, weight=None, new_rows=None):
        seen.append((sample, new_rows and new_rows.X))
        return real(self, sample, weight, new_rows)

    monkeypatch.setattr(Workshop, "fit", fit)
    return seen


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("minority", [0, 1])
@pytest.mark.parametrize("kind", [RUSBoost, SMOTEBoost])
def test_boosting_is_adaboost_m2_on_its_samples(kind, compiled, minority, given):
    y = Y if minority else 1 - Y
    ours = kind(n_estimators=20, compiled=compiled, random_state=0).fit(X, y)
    D, support, rows = np.full(len(y), 1 / len(y)), np.zeros((len(UNSEEN), 2)), np.arange(len(y))
    for sample, new in given:
        new = X[:0] if new is None else new
        labels = np.r_[y[sample], np.full(len(new), minority)]
        assert np.bincount(labels).tolist() == [((kind is RUSBoost) == Y).sum()] * 2
        assert len(set(sample)) == len(sample)
        weights = np.r_[D[sample], np.full(len(new), D[sample].mean())]
        stump = DecisionTreeClassifier(max_depth=1).fit(
            np.vstack([X[sample], new]), labels, weights
        )
        h = stump.predict_proba(X)
        pseudo_loss = (D * (1 - h[rows, y] + h[rows, 1 - y])).sum() / 2
        alpha = pseudo_loss / (1 - pseudo_loss)
        D = D * alpha ** ((1 + h[rows, y] - h[rows, 1 - y]) / 2)
        D /= D.sum()
        support += stump.predict_proba(UNSEEN) * math.log(1 / alpha)
    assert len({(sample if new is None else new).tobytes() for sample, new in given}) == 20
    np.testing.assert_array_equal(ours.predict(UNSEEN), support.argmax(axis=1))
    np.testing.assert_allclose(
        ours.decision_function(UNSEEN), np.diff(support).ravel() / np.abs(ours.votes_).sum()
    )
    if (ours.votes_ > 0).all():
        np.testing.assert_allclose(
            ours.predict_proba(UNSEEN), support / support.sum(axis=1, keepdims=True)
        )


def test_rusboost_takes_a_ratio_and_a_rate(given):
    plain, slow = (
        RUSBoost(sampling_strategy=0.5, learning_rate=rate, random_state=0).fit(X, Y)
        for rate in (1, 0.25)
    )
    assert np.bincount(Y[given[0][0]]).tolist() == [2 * Y.sum(), Y.sum()]
    assert slow.votes_[0] == pytest.approx(plain.votes_[0] / 4)


@pytest.mark.parametrize("compiled", [False, True])
def test_ada_cost_adjusts_the_weights_as_fan_does(compiled):
    cost, sign = np.where(Y, 1, Y.mean() / (1 - Y.mean())), 2 * Y - 1
    D, votes, support = cost / cost.sum(), [], 0
    for _ in range(30):
        stump = DecisionTreeClassifier(max_depth=1).fit(X, sign, D)
        margin = sign * stump.predict(X)
        votes.append(math.log(D[margin > 0].sum() / D[margin < 0].sum()) / 2)
        D = D * np.exp(
            -votes[-1] * margin * np.where(margin > 0, 0.5 - 0.5 * cost, 0.5 + 0.5 * cost)
        )
        D /= D.sum()
        support += votes[-1] * stump.predict(UNSEEN)
    ours = AdaCost(n_estimators=30, compiled=compiled).fit(X, Y)
    np.testing.assert_allclose(ours.decision_function(UNSEEN), support / sum(votes))


def test_smote_bagging_draws_a_rising_share_of_the_minority(given):
    bagged.SMOTEBagging(n_estimators=12, random_state=0).fit(X, Y)
    size = (Y == 0).sum()
    for tenths, (sample, new) in zip([*range(1, 11), 1, 2], given, strict=True):
        assert np.bincount(Y[sample]).tolist() == [size, size * tenths // 10]
        assert len(new) + Y[sample].sum() == size
        assert ((X[Y == 1].min(axis=0) <= new) & (new <= X[Y == 1].max(axis=0))).all()


@pytest.mark.parametrize("name", ["self-paced-ensemble", "smote-boost", "smote-bagging"])
def test_the_auc_is_imbalanced_ensembles_within_its_spread(name):
    theirs = json.loads((FROM_IMBENS / "answers.json").read_text())[name]
    X, y, unseen, labels = runpy.run_path(str(FROM_IMBENS / "record.py"))["problem"]()
    kind = pkgutil.resolve_name(CLASSIFIERS[name].path)
    scores = [
        kind(compiled=True, random_state=seed).fit(X, y).predict_proba(unseen)[:, 1]
        for seed in range(10)
    ]
    aucs = [roc_auc_score(labels, run_scores) for run_scores in scores]
    assert min(theirs["auc"]) < np.mean(aucs) < max(theirs["auc"])
    if name == "self-paced-ensemble":  # the library's other two depart from their papers
        # Its own runs are part of their mean, which brings them a tenth nearer to it.
        assert np.abs(np.subtract(scores, theirs["mean"])).mean() < 1.25 * theirs["distance"]


@pytest.mark.parametrize("minority", [0, 1])
def test_the_cascade_prunes_by_thresholds_and_votes_without_them(minority, monkeypatch):
    y, pools, real = Y if minority else 1 - Y, [], Workshop.undersample
    monkeypatch.setattr(Workshop, "undersample", lambda *all: pools.append(all[-1]) or real(*all))
    ours = BalanceCascade(random_state=0).fit(X, y)
    rate = (Y.mean() / (1 - Y.mean())) ** (1 / 3)
    np.testing.assert_allclose(
        list(map(len, pools)), (Y == 0).sum() * rate ** np.arange(4), atol=2.5
    )
    for stage, pool, kept in zip(ours.members_, pools, pools[1:]):
        hardness = stage.decision_function(X) * (2 * minority - 1)
        assert hardness[np.setdiff1d(pool, kept)].max() <= hardness[kept].min()
    stumps = [
        pair for stage in ours.members_ for pair in zip(stage.estimators_, stage.estimator_weights_)
    ]
    votes = sum(alpha * stump.predict(UNSEEN) for stump, alpha in stumps)
    np.testing.assert_array_equal(
        ours.predict(UNSEEN), votes > sum(alpha for _, alpha in stumps) / 2
    )
    compiled = BalanceCascade(compiled=True, random_state=0).fit(X, y)
    np.testing.assert_allclose(
        compiled.predict_proba(UNSEEN), ours.predict_proba(UNSEEN), atol=1e-9
    )


@pytest.mark.parametrize("name", ON_ONE_LOOP)
@pytest.mark.parametrize("engine", ["compiled", "sklearn"])
def test_each_row_names_the_engine_that_made_it(name, engine):
    assert set(computed(modules(), classifiers=name, engine=engine, folds=2)[0]["engine"]) == {
        engine
    }


@pytest.mark.full
def test_the_boosted_ensembles_hold_their_own_on_promise(shared):
    results = skewbench.run(
        datasets="promise", classifiers=["balance-cascade", "rusboost"], quiet=True
    )
    assert results.scores("gmean")["balance-cascade"].mean() >= 0.66
    assert results.scores("auc")["rusboost"].mean() >= 0.76


def balanced(random, replace):
    return np.concatenate(
        [random.choice(np.flatnonzero(label == Y), Y.sum(), replace) for label in (0, 1)]
    )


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


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "by_hand"),
    [
        ("easy-ensemble", easy_ensemble),
        ("balanced-random-forest", balanced_forest),
        ("balanced-bagging", balanced_bagging),
    ],
)
@pytest.mark.parametrize("engine", ["path", "compiled"])
def test_a_resampling_ensemble_differs_from_its_definition_as_seeds_do(name, by_hand, engine):
    theirs = [
        np.mean(
            [member.predict_proba(UNSEEN)[:, 1] for member in by_hand(np.random.RandomState(seed))],
            axis=0,
        )
        for seed in range(4)
    ]
    kind = pkgutil.resolve_name(getattr(CLASSIFIERS[name], engine))
    ours = [kind(random_state=seed).fit(X, Y).predict_proba(UNSEEN)[:, 1] for seed in range(4, 8)]
    across, within = (
        np.mean([np.abs(pair - other) for pair, other in pairs])
        for pairs in (itertools.product(ours, theirs), itertools.combinations(theirs, 2))
    )
    assert across < 1.5 * within


def test_balanced_bagging_is_the_librarys_and_goes_on_where_a_bag_misses_the_minority():
    ours, theirs = (kind(random_state=0) for kind in (BalancedBagging, BalancedBaggingClassifier))
    np.testing.assert_array_equal(
        *(model.fit(X, Y).predict_proba(UNSEEN) for model in (ours, theirs))
    )
    lone = (np.arange(len(Y)) == 0).astype(int)
    with pytest.raises(ValueError, match="1 class"):
        theirs.fit(X, lone)
    with pytest.warns(UserWarning, match="no minority row"):
        assert 0 < ours.fit(X, lone).predict_proba(X[:1])[0, 1] < 1

    with pytest.warns(UserWarning, match="no minority row"):
        assert (
            0 < bagged.BalancedBagging(random_state=0).fit(X, lone).predict_proba(X[:1])[0, 1] < 1
        )
