"""A row's copy never trains the model that tests it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB

from skewbench import InputError
from skewbench.storage.datasets.dataset import Role
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.schemes.scheme import Rows
from support.tables import computed, modules, read, run

WITHIN = [name for name, scheme in SCHEMES.items() if scheme.draws_test_rows and name != "time"]
WRAPPER = {"use": "forward-selection", "k": 4, "estimator": GaussianNB()}


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", ["kfold", "holdout", "bootstrap"])
def test_copies_stay_apart_and_a_huge_group_skews_no_fold(name, seed):
    random = np.random.default_rng(seed)
    sizes = np.r_[random.choice([1, 1, 2, 3], 400), np.full(seed % 2, 5000)]
    copies = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    y = ((copies < 60) ^ (random.random(len(copies)) < 0.004)).astype(int)
    keys = {"kfold": {"folds": 5}, "holdout": {"test_size": 0.2}, "bootstrap": {}}[name]
    splits = SCHEMES[name](**keys).splits(Rows(y, {Role.COPY: copies}), seed)
    for train, test in splits:
        assert not set(copies[train]) & set(copies[test])
        assert set(copies[train]) | set(copies[test]) == set(copies), "rows were lost for no reason"
        if name != "bootstrap":
            np.testing.assert_allclose(np.bincount(y[test]), np.bincount(y) / 5, atol=2.5)
    if name == "kfold":
        assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))


@pytest.mark.parametrize("scheme", [*WITHIN, "cross-project"])
@pytest.mark.parametrize("keys", [{}, {"tune_threshold": True}, {"selectors": WRAPPER}])
def test_no_fit_is_asked_about_a_copy_of_its_rows(scheme, keys, monkeypatch):
    real_fit, real_ask, overlaps = GaussianNB.fit, GaussianNB.predict_proba, []

    def fit(self, X, y):
        self.seen = set(map(tuple, X))
        return real_fit(self, X, y)

    def ask(self, X):
        overlaps.append(len(self.seen & set(map(tuple, X))))
        return real_ask(self, X)

    monkeypatch.setattr(GaussianNB, "fit", fit)
    monkeypatch.setattr(GaussianNB, "predict_proba", ask)
    frames = {
        name: pd.concat(
            [
                modules(50, seed).assign(
                    loc=lambda rows: rows["age"] ** 3, wmc=lambda rows: rows["age"] ** 2
                )
            ]
            * 3
        )
        for seed, name in enumerate("ab")
    }
    more = {"scheme": scheme, "repeats": 1, "selectors": keys.get("selectors")}
    more |= {
        "kfold": {"folds": 3},
        "grouped": {"folds": 3},
        "5x2": {"repeats": 5},
        "given": {"splitter": KFold(10)},
    }.get(scheme, {})
    if scheme == "grouped":
        frames, more["group"] = (
            {
                name: frame.assign(team=np.arange(150) % 50 % 7 + (np.arange(150) > 140))
                for name, frame in frames.items()
            },
            "team",
        )
    classifier = {"use": GaussianNB, "tune_threshold": "tune_threshold" in keys}
    assert computed(frames, classifiers=classifier, **more)[0]["error"].isna().all()
    assert overlaps and not any(overlaps)
    computed(frames, classifiers=classifier, duplicates="keep", **more)
    assert any(overlaps) or (scheme, keys) == ("cross-project", {})


def test_under_balance_first_real_copies_stay_apart_too():
    tripled = pd.concat([modules(80, signal=0)] * 3)
    keys = {
        "balancers": ["none", "rus"],
        "classifiers": "knn(n_neighbors=1)",
        "protocol": "balance-first",
    }
    assert (
        computed(tripled, **keys)[0]["auc"].mean()
        < 0.65
        < 0.8
        < computed(tripled, duplicates="keep", **keys)[0]["auc"].mean()
    )


def test_a_tripled_data_set_scores_as_the_original(shared):
    ant = pd.read_csv(shared / "data/promise/ant-1.7.csv").iloc[:, 3:]
    once, thrice, leaky = (
        computed(pd.concat([ant] * times), classifiers="random-forest", duplicates=how)[0][
            "auc"
        ].mean()
        for times, how in ((1, "apart"), (3, "apart"), (3, "keep"))
    )
    assert abs(thrice - once) < 0.03 and leaky > 0.99


@pytest.mark.parametrize("agreement", [0, 0.9])
def test_coarse_features_make_no_copies(agreement):
    random = np.random.default_rng(0)
    flags = np.where(
        random.random((300, 3)) < agreement,
        random.random((300, 1)) < 0.2,
        random.random((300, 3)) < 0.4,
    )
    frame = pd.DataFrame(np.where(flags, "yes", "no"), columns=list("abc")).assign(
        label=random.random(300) < 0.1 + 0.4 * flags[:, 0]
    )
    pd.testing.assert_frame_equal(
        *(
            computed(frame, classifiers="naive-bayes", duplicates=how)[1]
            for how in ("apart", "keep")
        )
    )
    assert "that is chance" in read(frame).findings.copies_note


def test_the_default_changes_only_data_that_holds_copies():
    keys = {
        "datasets": {"plain": modules(), "doubled": pd.concat([modules()] * 2)},
        "classifiers": "majority",
    }
    run(**keys, duplicates="keep")
    with pytest.raises(
        InputError, match=r'changes:\n- dataset "doubled": duplicates was unset and is "apart"\nAdd'
    ):
        run(**keys)
