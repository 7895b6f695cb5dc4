"""A target of three classes, through every command."""

import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skewbench
from support.processes import cli
from support.tables import assert_same_store, run, tickets


@pytest.mark.full
def test_a_run_on_workers_answers_and_equals_one_in_this_process():
    tickets().to_csv("ours.csv", index=False)
    done = cli("run", "--data", "ours.csv", "--folds", 3, "--store", "s")
    said = " ".join(done.stderr.split())
    assert "3 classes of class (a minor: 108" in said and "the best pipeline by AUC" in said
    assert "Brier score" in said and "predicted risk" not in said and "Hand and Till" in done.stdout
    run(datasets="ours.csv", folds=3, store="here")
    assert_same_store("s", "here")
    table = pd.read_csv(io.StringIO(cli("classes", "s", "--format", "csv").stdout))
    assert table.groupby("table").size().to_dict() == {"recalls": 4 * 3, "confusion": 4 * 9}
    for format in ("json", "csv"):
        shown = cli(
            "query", "s", "select confusion from results limit 1", "--format", format
        ).stdout
        assert sum(map(int, re.findall(r"\d+", shown))) == 60
    assert "specificity" in cli("summary", "s", "--metric", "specificity", status=2).stderr
    assert (
        "the metric popt" in cli("run", "--data", "ours.csv", "--metric", "popt", status=2).stderr
    )


def test_the_report_shows_the_classes_and_keeps_their_names_as_text():
    frame = tickets().replace("c blocker", "<b>$x$/y")
    results = run(datasets=frame, balancers=["none", "rus"], classifiers="naive-bayes", folds=3)
    page = results.report().read_text()
    assert "&lt;b&gt;$x$/y" in page and "<b>$x$" not in page and "Each class&#39;s recall" in page
    matrix = (
        results.classes()["confusion"].query("balancer == 'none'")["rows"].to_numpy().reshape(3, 3)
    )
    (axes,) = results.figure("confusion", where={"balancer": "none"}).axes
    np.testing.assert_allclose(
        axes.images[0].get_array(), matrix / matrix.sum(axis=1, keepdims=True)
    )
    dots = (
        results.figure("class-recall", where={"balancer": "none"})
        .axes[0]
        .collections[0]
        .get_offsets()
    )
    np.testing.assert_allclose(dots[0], [22 / 180, matrix[0, 0] / 22])


def test_predict_names_the_class_and_gives_each_ones_score():
    frame, keys = tickets(), {"classifiers": "naive-bayes", "workers": 0, "quiet": True, "folds": 3}
    for _ in range(2):  # it may overwrite its own file
        table = skewbench.predict(
            datasets=frame, new=frame.drop(columns="class"), out="new.csv", **keys
        )
    scores = table.filter(like="score ").rename(columns=lambda name: name.removeprefix("score "))
    assert table["predicted"].tolist() == scores.idxmax(axis=1).tolist()
    assert table["score"].tolist() == scores.max(axis=1).tolist()
    assert (table["predicted"] == frame["class"]).mean() > 0.6 and Path("new.csv").exists()


@pytest.mark.full
def test_an_audit_finds_what_balancing_first_inflates():
    keys = {
        "balancers": "ros",
        "classifiers": "decision-tree",
        "folds": 3,
        "workers": 0,
        "quiet": True,
    }
    found = skewbench.audit(datasets=tickets(), **keys)
    assert (found["inflation"]["inflation"] > 0.1).all()
    chance = found["shuffled"].query("metric == 'auc'").iloc[0]
    assert chance["in_fold"] < 0.6 < chance["balance_first"]
