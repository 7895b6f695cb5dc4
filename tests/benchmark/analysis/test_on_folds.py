"""The tests on each data set's folds. `from-r/folds.json` is from R's ScottKnottESD 3.0."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import skewbench
from skewbench import Results
from support.processes import cli

FILE = Path(__file__).parent / "from-r/folds.csv"
FOLDS, EXPECTED = pd.read_csv(FILE), json.loads(FILE.with_suffix(".json").read_text())
LONG = FOLDS.melt(["dataset", "fold"], var_name="method", value_name="auc").sample(
    frac=1, random_state=0
)
AS_ERRORS = pd.concat([FOLDS.iloc[:, :2], 1 - FOLDS.iloc[:, 2:]], axis=1)
BAYCOMP = [[0.12757089, 0.28486964, 0.58755946], [0.03715054, 0.64145771, 0.32139175]]
FORMS = [(FILE, False), (LONG, False), (AS_ERRORS, True)]


def groups(table):
    return {
        name: dict(zip(dataset_rows["method"], dataset_rows["group"]))
        for name, dataset_rows in table.groupby("dataset")
    }


@pytest.mark.parametrize(("source", "lower"), FORMS)
@pytest.mark.parametrize(
    ("test", "key"), [("scott-knott", "parametric"), ("scott-knott-np", "non_parametric")]
)
def test_each_data_sets_groups_are_those_of_r(source, lower, test, key):
    found = Results(source).stats(test, by="dataset", lower_is_better=lower)
    assert groups(found["scott_knott"]) == EXPECTED[key]


@pytest.mark.parametrize(("source", "lower"), FORMS)
def test_the_double_test_is_that_of_r(source, lower):
    found = Results(source).stats("double-scott-knott", lower_is_better=lower)
    assert (
        found["scott_knott"].set_index("method")["group"].to_dict() == EXPECTED["double_parametric"]
    )
    assert groups(found["groups_by_dataset"]) == EXPECTED["parametric"]


def test_a_store_gives_the_groups_of_its_folds(study):
    folds = (
        study.frame().groupby(["dataset", "repeat", "fold", "classifier"])["auc"].mean().unstack()
    )
    for test, by in (
        ("double-scott-knott", None),
        ("scott-knott-np", "dataset"),
        ("bayes", "dataset"),
    ):
        ours = study.stats(test, factor="classifier", by=by).tables
        theirs = (
            Results(folds[["naive-bayes", "decision-tree", "svm"]].reset_index())
            .stats(test, by=by)
            .tables
        )
        assert ours.keys() == theirs.keys() != set()
        for name, table in ours.items():
            pd.testing.assert_frame_equal(
                table.select_dtypes("number"), theirs[name].select_dtypes("number")
            )


def test_the_bayesian_correlated_t_test_is_that_of_baycomp():
    found = Results(FILE).stats("bayes", where={"dataset": "ant-1.7"})
    chances = found["bayes"].set_index(["a", "b"])[["p_a_better", "p_equivalent", "p_b_better"]]
    pairs = [
        ("none+gradient-boosting", "none+random-forest"),
        ("rus+random-forest", "smote+random-forest"),
    ]
    np.testing.assert_allclose(chances.loc[pairs], BAYCOMP, atol=1e-8)
    assert "correlated t-test" in found.sentences[0]


def test_a_table_without_folds_says_so():
    means = FOLDS.drop(columns="fold").groupby("dataset").mean()
    assert "needs several folds" in Results(means).stats("double-scott-knott").sentences[0]


def test_medians_and_the_wide_table():
    means = FOLDS.drop(columns="fold").groupby("dataset").mean()
    medians = pd.read_csv(io.StringIO(cli("summary", FILE, "--median", "--format", "csv").stdout))
    expected = np.percentile(means, [50, 25, 75], axis=0).T
    np.testing.assert_allclose(medians[["median", "q1", "q3"]], expected)
    best = "*{:.3f} [{:.3f}, {:.3f}]".format(*expected[expected[:, 0].argmax()])
    assert best in skewbench.render(Results(FILE).summary(median=True))
    lines = cli("scores", FILE).stdout.splitlines()[3:9]
    assert [line.split("*")[1][:5] for line in lines] == [
        f"{value:.3f}" for value in means.max(axis=1)
    ]


@pytest.mark.parametrize(("metric", "sign"), [("mcc", 1), ("d2h", -1)])
def test_gains_are_set_against_imbalance_and_events_per_variable(study, metric, sign):
    found, scores = study.gains("none", metric), study.scores(metric)
    rows = 90 + 10 * np.arange(6)
    gains = found["gains"].query("balancer == 'rus'")
    np.testing.assert_allclose(gains["gain"], sign * (scores["rus"] - scores["none"]), atol=1e-11)
    np.testing.assert_allclose(gains[["imbalance", "epv"]], np.c_[[4] * 6, 0.2 * rows / 5])
    row = found["correlations"].set_index("balancer").loc["rus"]
    assert (row["with_epv"], row["epv_p"]) == pytest.approx(
        tuple(stats.spearmanr(gains["gain"], rows))
    )
    assert np.isnan(row["with_imbalance"])


def test_the_figure_shows_the_double_tests_groups():
    axes = Results(FILE).figure("scott-knott").axes[0]
    names = [label.get_text() for label in axes.get_yticklabels()]
    drawn = {
        names[row]: group
        for group, bars in enumerate(axes.containers, 1)
        for row in bars[0].get_ydata()
    }
    assert drawn == EXPECTED["double_parametric"]


@pytest.mark.full
def test_a_figure_by_a_factor_has_each_levels_own_plot(study):
    figure = study.figure("critical-difference", "mcc", by="classifier")
    for part, name in zip(figure.subfigs, ["naive-bayes", "decision-tree", "svm"], strict=True):
        alone = study.figure("critical-difference", "mcc", where={"classifier": name}).axes[0]
        assert part.axes[0].get_title("left").startswith(name)
        assert [text.get_text() for text in part.axes[0].texts] == [
            text.get_text() for text in alone.texts
        ]
    cli("figure", study.store.location, "roc", "--by", "dataset", "--out", "roc.png")
    assert Path("roc.png").stat().st_size > 20_000


def test_a_slip_in_one_folds_name_makes_no_further_data_set():
    rows = ["ant,0,0.5,0.1", "ANT,1,0.7,0.2", "ant ,2,0.9,0.3", "ivy,0,0.4,0.4", "ivy,1,0.2,0.6"]
    Path("folds.csv").write_text("\n".join(["dataset,fold,ours,theirs", *rows]))
    assert Results("folds.csv").scores()["ours"].to_dict() == pytest.approx(
        {"ant": 0.7, "ivy": 0.3}
    )
