from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.inspection import permutation_importance

from skewbench import InputError, Results
from skewbench.tasks.methods.seeds import seed_for
from skewbench.tasks.metrics.two_classes import Scored
from skewbench.tasks.pipeline.importance import importances
from support.processes import cli
from support.tables import modules, run, stored


def with_team(seed=0):
    """`team`, `loc` and `churn` carry the signal."""
    frame, random = modules(400, seed), np.random.default_rng(seed + 50)
    risky = random.random(400) < 0.15 + 0.6 * frame["bug"]
    frame["team"] = np.where(risky, "ops", random.choice(["web", "core", "data"], 400))
    frame.loc[::9, "churn"] = np.nan
    return frame


@pytest.mark.parametrize(
    "keys",
    [
        {"classifiers": "logistic-regression", "balancers": "smote"},
        {"classifiers": "random-forest", "selectors": "info-gain(k=3)", "preprocess": "log1p"},
        {"classifiers": "svm(tune={C=[0.1, 1]})", "balancers": "rus"},
        {"classifiers": "naive-bayes", "ignore": ["team", "churn"]},
    ],
)
def test_a_cells_importances_are_scikit_learns(keys, monkeypatch):
    monkeypatch.setattr("skewbench.tasks.pipeline.importance.VALUES_AT_ONCE", 5000)
    frame = with_team()
    results = run(datasets=frame, scheme="holdout", importance=True, **keys)
    ours, test = results.frame("importances"), frame.loc[results.frame("predictions")["row"]]
    train = frame.drop(index=test.index)
    peer = permutation_importance(
        results.pipeline().fit(train, train["bug"]),
        test[ours["feature"]],
        test["bug"],
        scoring="roc_auc",
        random_state=seed_for(0, "data", 0, 0, "importance"),
    )
    assert ours["feature"].tolist() == [
        name for name in frame if name not in ("bug", *keys.get("ignore", ()))
    ]
    assert ours["importance"].max() > 0.03
    np.testing.assert_allclose(
        ours[["importance", "sd"]].T, [peer.importances_mean, peer.importances_std], atol=1e-12
    )


def test_planted_features_lead_and_the_ranks_shifts_are_by_hand():
    sets = {f"d{seed}": with_team(seed) for seed in range(2)}
    keys = {
        "balancers": ["rus", "none"],
        "classifiers": ["logistic-regression", "decision-tree"],
        "folds": 3,
    }
    found = run(datasets=sets, **keys, importance=True, store="s").importance()
    table, cells = found["importance"].set_index(["dataset", "feature"]), stored("s", "importances")
    for name in ("overall", *sets):
        assert set(table.loc[name].index[:3]) == {"team", "loc", "churn"}
    of_dataset = cells[cells["dataset"] == "d1"]
    folds = of_dataset.groupby(["feature", "fold"])["importance"].mean().groupby("feature")
    np.testing.assert_allclose(
        table.loc["d1"].sort_index()[["importance", "sd"]], folds.agg(["mean", "std"])
    )
    over_sets = cells.groupby(["feature", "dataset"])["importance"].mean().groupby("feature")
    np.testing.assert_allclose(
        table.loc["overall"].sort_index()[["importance", "sd"]], over_sets.agg(["mean", "std"])
    )
    means = of_dataset.pivot_table("importance", "feature", "balancer")
    shift = found["rank_shifts"].set_index("dataset").loc["d1"]
    assert (shift["balancer"], shift["baseline"], shift["top_feature"]) == (
        "rus",
        "none",
        means["rus"].idxmax(),
    )
    assert shift["spearman"] == pytest.approx(spearmanr(means["rus"], means["none"]).statistic)
    assert shift["mean_shift"] == pytest.approx(means.rank().diff(axis=1)["rus"].abs().mean())


def test_importances_are_added_to_a_finished_store_and_change_no_result():
    keys = {"datasets": with_team(), "balancers": ["none", "rus"], "folds": 2, "store": "s"}
    run(**keys, classifiers=["knn", "naive-bayes"])
    before = stored("s")
    with pytest.raises(InputError, match="--importance"):
        Results("s").importance()
    first, again = (
        run(**keys, classifiers="knn", importance=True).frame()["run"] for _ in range(2)
    )
    assert first.equals(again)
    pd.testing.assert_frame_equal(stored("s"), before)
    assert any("lack importances" in note for note in Results("s").importance().notes)


@pytest.mark.full
def test_the_commands_rank_and_draw():
    with_team().to_csv("ours.csv", index=False)
    cli(
        "run",
        "--data",
        "ours.csv",
        "--classifier",
        "knn",
        "--folds",
        "2",
        "--importance",
        "--store",
        "s",
    )
    assert "team" in cli("importance", "s", "--out", "features.svg").stdout
    assert "<!-- team -->" in Path("features.svg").read_text()


def test_a_feature_that_balance_first_dropped_counts_as_unimportant():
    keys = {
        "balancers": ["none", "smote"],
        "selectors": ["none", "info-gain(k=1)"],
        "classifiers": "knn",
    }
    results = run(datasets=with_team(), protocol="balance-first", folds=2, importance=True, **keys)
    sums = results.frame("importances").groupby("feature")["importance"].sum()
    np.testing.assert_allclose(
        results.importance()["importance"].set_index("feature")["importance"].sort_index(), sums / 8
    )


def test_a_model_that_looks_at_all_rows_is_asked_about_all_of_them():
    random = np.random.default_rng(0)
    X = np.c_[random.integers(3, size=40) ** 2, random.normal(size=40)]
    y, asked = (X[:, 0] == 1).astype(int), []

    def score(rows):
        asked.append(len(rows))
        return -np.abs(rows[:, 0] - rows[:, 0].mean())

    importances(lambda rows: rows, score, X, Scored(y, score(X)), "ab", 0, row_by_row=False)
    assert [count % 40 for count in asked] == [0] * len(asked)
