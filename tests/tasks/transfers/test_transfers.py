"""Each cross-project method against its definition, written again in plain NumPy."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import zscore
from sklearn.naive_bayes import GaussianNB

import skewbench
from skewbench import Experiment, InputError
from skewbench.tasks.classifiers.cla import CLA
from skewbench.tasks.transfers import TRANSFERS
from support.estimators import Nearest
from support.tables import computed, modules, run

KEYS = {"scheme": "cross-project", "classifiers": GaussianNB}


def projects():
    frames = {
        name: modules(rows, i).abs()
        for i, (name, rows) in enumerate({"a": 30, "b": 150, "c": 200}.items())
    }
    return {
        name: frame * [i + 1, 3 - i, 1, 1, 1, 1] for i, (name, frame) in enumerate(frames.items())
    }


def burak(sources, tested):
    X = np.vstack(sources)
    kept = np.unique(cdist(tested / X.std(axis=0), X / X.std(axis=0)).argsort(axis=1)[:, :10])
    assert 50 < len(kept) < 250
    return X, tested, kept


def camargo_cruz(sources, tested):
    logs, tested = list(map(np.log1p, sources)), np.log1p(tested)
    return (
        np.vstack([X + np.median(tested, axis=0) - np.median(X, axis=0) for X in logs]),
        tested,
        ...,
    )


BY_HAND = {
    "burak": burak,
    "project-standardize": lambda sources, tested: (
        np.vstack(list(map(zscore, sources))),
        zscore(tested),
        ...,
    ),
    "watanabe": lambda sources, tested: (
        np.vstack([X * tested.mean(0) / X.mean(0) for X in sources]),
        tested,
        ...,
    ),
    "camargo-cruz": camargo_cruz,
}


@pytest.mark.parametrize("name", TRANSFERS)
def test_a_transfer_is_its_definition(name):
    tested, *sources = (frame.to_numpy(float) for frame in projects().values())
    X, asked, kept = BY_HAND[name]([source[:, :-1] for source in sources], tested[:, :-1])
    expected = GaussianNB().fit(X[kept], np.vstack(sources)[kept, -1]).predict_proba(asked)[:, 1]
    found = computed(projects(), balancers=name, **KEYS)[1].query("dataset == 'a'")
    np.testing.assert_allclose(found["score"], expected, atol=1e-9)


def test_watanabe_on_one_project_is_the_papers_scaling_of_the_tested_rows():
    frames = {name: projects()[name] for name in "ab"}
    tested, source = (frame.to_numpy(float) for frame in frames.values())
    scaled = tested[:, :-1] * source[:, :-1].mean(axis=0) / tested[:, :-1].mean(axis=0)
    expected = (
        GaussianNB(var_smoothing=0).fit(source[:, :-1], source[:, -1]).predict_proba(scaled)[:, 1]
    )
    keys = KEYS | {"classifiers": GaussianNB(var_smoothing=0)}
    np.testing.assert_allclose(
        computed(frames, balancers="watanabe", **keys)[1]["score"][:30], expected, atol=1e-9
    )


def test_cla_flags_the_upper_half_of_the_clusters():
    X = np.array([[9, 9, 9], [8, 8, 0], [0, 7, 1], [1, 0, 2], [2, 1, 2], [2, 1, 0], [2, 1, 0]])
    model = CLA().fit(X, [0, 1])
    assert model.decision_function(X).tolist() == [3, 2, 1, 1, 1, 0, 0]
    assert model.predict(X).tolist() == [1, 1, 0, 0, 0, 0, 0]
    keys = {
        "scheme": "cross-project",
        "balancers": ["none", "smote", "burak"],
        "selectors": ["none", "relief"],
    }
    found = computed(projects(), classifiers="cla", **keys)[1].query("dataset == 'a'")
    expected = (projects()["a"] > projects()["a"].median()).iloc[:, :-1].sum(axis=1)
    np.testing.assert_array_equal(found["score"], np.tile(expected, 6))


def test_the_tested_labels_change_nothing_with_tuning_balancing_categories_and_gaps():
    frames = {
        name: frame.assign(kind=np.resize(["x", "y", None], len(frame)))
        for name, frame in projects().items()
    }
    keys = {
        "scheme": "cross-project",
        "balancers": {"use": "smote", "transfer": list(TRANSFERS)},
        "classifiers": [
            "cla",
            {"use": "knn", "tune": {"n_neighbors": [3, 9]}, "tune_threshold": True},
        ],
        "importance": True,
    }
    other = frames | {"a": frames["a"].assign(bug=np.arange(30) % 2)}
    first, second = (
        computed(tables, **keys)[1].query("dataset == 'a'") for tables in (frames, other)
    )
    assert len(first) == 30 * 8
    pd.testing.assert_frame_equal(first.drop(columns="label"), second.drop(columns="label"))


def test_a_users_transfer_runs_and_every_table_tells_of_it():
    balancers = ["none", {"use": "none", "name": "mine", "transfer": Nearest}]
    results = run(datasets=projects(), store="s", balancers=balancers, **KEYS)
    assert results.frame().query("dataset == 'a'").set_index("balancer")[
        "n_balanced"
    ].to_dict() == {
        "mine": 150,
        "none": 350,
    }
    assert (results.frame()["balance_seconds"] > 0).equals(results.frame()["balancer"] == "mine")
    tables = [
        results.summary(),
        results.compare("none"),
        results.scores(),
        results.stats(),
        results.gains(),
    ]
    for table in [*tables, results.recommend(), results.query("from results")]:
        assert "were seen by mine" in skewbench.render(table)
    assert "were seen by mine" in results.figure("box").caption
    assert "were seen" not in skewbench.render(results.summary(where={"balancer": "none"}))


def test_a_model_transfers_to_the_rows_that_it_is_asked_about():
    frames = projects()
    found = skewbench.predict(
        datasets=frames,
        dataset="b",
        new=frames["a"],
        pipeline="burak",
        balancers="burak",
        **KEYS,
        quiet=True,
    )
    X, y = (np.vstack([frames[name] for name in "bac"])[:, part] for part in (slice(-1), -1))
    _, tested, kept = burak([X], frames["a"].to_numpy()[:, :-1])
    np.testing.assert_allclose(
        found["score"], GaussianNB().fit(X[kept], y[kept]).predict_proba(tested)[:, 1]
    )


def test_a_transfer_within_one_data_set_is_refused():
    with pytest.raises(InputError, match="burak looks at the tested rows"):
        Experiment(modules(), balancers="burak")


def test_a_fitted_transfer_adapts_to_each_table_that_it_is_asked_about():
    frames = {name: modules(80, seed) for seed, name in enumerate("ab")}
    results = run(datasets=frames, balancers="burak(n_neighbors=1)", **KEYS)
    first, second = (modules(10, seed).drop(columns="bug") for seed in (5, 6))
    used, fresh = (results.model(dataset="a") for _ in range(2))
    used.predict_proba(first)
    np.testing.assert_array_equal(used.predict_proba(second), fresh.predict_proba(second))
