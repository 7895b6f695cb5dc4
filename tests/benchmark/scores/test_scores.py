import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk

import skewbench
from skewbench import InputError
from skewbench.storage.results import files
from support.estimators import Debug
from support.tables import modules, run, stored

PIPELINE = ["dataset", "balancer", "selector", "classifier"]


def by_hand(per_repeat):
    return per_repeat.groupby(PIPELINE).mean().groupby(["dataset", "balancer"]).mean().unstack()


def assert_scores(found, expected):
    pd.testing.assert_frame_equal(
        found,
        expected[found.columns],
        check_names=False,
        check_index_type=False,
        check_column_type=False,
    )


def from_predictions(study, function, column, keys=("repeat",)):
    groups = stored(study.store.location, "predictions").groupby([*PIPELINE, *keys])[
        ["label", column]
    ]
    return by_hand(groups.apply(lambda rows: function(rows["label"], rows[column])))


def test_each_aggregate_follows_its_convention(study):
    cells = stored(study.store.location).set_index([*PIPELINE, "repeat"])
    assert_scores(study.scores("f1"), from_predictions(study, sk.f1_score, "predicted"))
    assert_scores(study.scores("mcc"), from_predictions(study, sk.matthews_corrcoef, "predicted"))
    assert_scores(study.scores("auc"), by_hand(cells["auc"]))
    assert_scores(study.scores("f1", aggregate="fold-mean"), by_hand(cells["f1"]))
    assert_scores(
        study.scores("auc", aggregate="pooled-scores"),
        from_predictions(study, sk.roc_auc_score, "score"),
    )
    assert set(study.summary(aggregate="fold-mean")["aggregate"]) == {"fold-mean"}


def test_a_users_metric_comes_from_stored_predictions(study):
    assert_scores(study.scores("sklearn.metrics:roc_auc_score"), study.scores("auc"))
    assert_scores(
        study.scores(sk.zero_one_loss), 1 - study.scores("accuracy", aggregate="fold-mean")
    )
    table = study.summary(sk.zero_one_loss)
    assert table["best"].tolist() == (table["mean"] == table["mean"].min()).tolist()
    assert (
        study.scores(lambda y, score, size: size.sum()).loc["set0", "none"]
        == modules(90)["loc"].sum() / 4
    )


def test_summary_and_compare_follow_the_scores(study):
    scope = {
        "factor": "classifier",
        "by": "balancer",
        "exclude": {"dataset": "set0"},
        "where": {"selector": "info*"},
    }
    scores = study.scores("gmean", **scope).loc["smote"]
    summary = study.summary("gmean", **scope).query("balancer == 'smote'")
    np.testing.assert_allclose(summary[["mean", "sd", "n"]].T, scores.agg(["mean", "std", "size"]))
    assert len(scores) == 5
    counts = (
        study.compare("svm", "gmean", tolerance=0.1, **scope).query("balancer == 'smote'").iloc[0]
    )
    gains = scores["naive-bayes"] - scores["svm"]
    assert counts[["better", "equal", "worse"]].tolist() == [
        (gains > 0.1).sum(),
        (gains.abs() <= 0.1).sum(),
        (gains < -0.1).sum(),
    ]
    assert study.compare("smote+none+svm")["pipeline"].nunique() == 17


def test_per_data_set_the_spread_is_over_folds(study):
    row = (
        study.summary("auc", by="dataset", factor="pipeline")
        .query("dataset == 'set3' and pipeline == 'rus+none+svm'")
        .iloc[0]
    )
    folds = study.frame().query(
        "dataset == 'set3' and balancer == 'rus' and selector == 'none' and classifier == 'svm'"
    )["auc"]
    assert row[["mean", "sd", "n"]].tolist() == pytest.approx([folds.mean(), folds.std(), 8])


def test_a_classifier_without_probabilities_is_left_out_of_brier_by_name(study):
    table = study.summary("brier")
    assert any("undefined brier" in note and "svm" in note for note in table.attrs["notes"])
    assert_scores(study.scores("brier"), study.scores("brier", exclude={"classifier": "svm"}))
    assert table["best"].tolist() == (table["mean"] == table["mean"].min()).tolist()


def test_a_failed_cell_takes_its_data_set_out_for_every_method():
    frames = {"small": modules(100), "b": modules(120, 1), "c": modules(150, 2)}
    results = skewbench.run(
        datasets=frames,
        classifiers=["naive-bayes", ("Flaky", Debug("raise", only_rows=66))],
        folds=3,
        quiet=True,
    )
    assert results.frame()["status"].eq("failed").sum() == 1
    assert list(results.scores().index) == ["b", "c"]
    for notes in (
        results.summary().attrs["notes"],
        results.compare("Flaky").attrs["notes"],
        results.stats().notes,
    ):
        assert "1 data set left out, for failed or missing cells: small." in notes


def test_a_grown_store_compares_like_with_like_and_never_pools_protocols(study):
    shutil.copytree(study.store.location, "grown")
    more = study.matrix.experiment.replace(
        balancers="ros", selectors="none", classifiers="svm", repeats=1
    )
    run(more, "grown")
    grown = skewbench.Results("grown")
    cells = grown.frame().query("selector == 'none' and classifier == 'svm' and repeat == 0")
    expected = by_hand(cells.set_index(PIPELINE)["auc"])
    assert_scores(grown.scores(), expected)
    leaky = run(more, "grown", protocol="balance-first")
    assert_scores(skewbench.Results("grown").scores(), expected)
    assert set(leaky.summary()["protocol"]) == {"balance-first"}
    for result in (leaky.summary(), leaky.scores(), leaky.stats()):
        for format in ("table", "markdown", "latex", "html"):
            assert "balance-first" in skewbench.render(result, format)
    assert all(
        "balance-first" in skewbench.render(leaky.summary(), format) for format in ("csv", "json")
    )
    assert b"balance-first" in leaky.figure("box").encoded("svg")


@pytest.mark.parametrize(
    ("keys", "pattern"),
    [
        ({"metric": "acu"}, "auc"),
        ({"factor": "balancers"}, 'mean "balancer"'),
        ({"where": {"classifier": "svn"}}, 'mean "svm"'),
        ({"aggregate": "pool"}, 'mean "pooled"'),
        ({"protocol": "balance-first"}, "in-fold"),
        ({"metrics": "auc"}, 'mean "metric"'),
    ],
)
def test_misspelt_options_suggest_the_right_one(study, keys, pattern):
    with pytest.raises(InputError, match=pattern):
        study.summary(**keys)


def test_repeats_of_one_fixed_split_are_no_evidence_of_a_difference():
    releases = {"app-1": modules(seed=1), "app-2": modules(seed=2)}
    results = skewbench.run(
        datasets=releases,
        classifiers=["naive-bayes", "majority"],
        scheme="cross-version",
        repeats=8,
        quiet=True,
    )
    assert "too few to test" in results.stats().sentences[0]
    assert results.compare("majority")["ci_low"].isna().all()


def test_counts_are_pooled_only_where_the_aggregate_says_so(study):
    cells = stored(study.store.location).set_index([*PIPELINE, "repeat"])
    assert_scores(study.scores("gmean", aggregate="fold-mean"), by_hand(cells["gmean"]))
    assert not np.allclose(study.scores("gmean"), study.scores("gmean", aggregate="fold-mean"))


@pytest.mark.full
def test_a_cells_predictions_may_run_on_from_one_piece_into_the_next(study, monkeypatch):
    monkeypatch.setattr(files, "BATCH_ROWS", 170)
    assert_scores(study.scores(sk.roc_auc_score), study.scores("auc"))


def test_scores_by_data_set_are_the_usual_table(study):
    pd.testing.assert_frame_equal(study.scores(by="dataset"), study.scores())


def test_runs_that_do_not_cross_are_pointed_to_whole_pipelines():
    for balancer, classifier in (("none", "knn"), ("rus", "majority")):
        run(datasets=modules(), balancers=balancer, classifiers=classifier, folds=2, store="s")
    assert "--factor pipeline" in " ".join(skewbench.Results("s").summary().attrs["notes"])


@pytest.mark.parametrize(("protocol", "is_told"), [("in-fold", False), ("balance-first", True)])
def test_a_query_tells_of_inflated_rows_only_where_the_store_has_some(protocol, is_told):
    keys = {"balancers": "ros", "classifiers": "majority", "folds": 2, "protocol": protocol}
    notes = run(datasets=modules(), **keys).query("select 1").attrs["notes"]
    assert any("inflated" in note for note in notes) == is_told
