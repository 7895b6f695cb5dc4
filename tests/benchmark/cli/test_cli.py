import io
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from support.processes import DEBUG, cli
from support.tables import assert_same_store, modules


def test_the_quickstart_runs_offline_and_prints_its_tables(monkeypatch):
    monkeypatch.delenv("SKEWBENCH_DATA")
    done = cli("run", "quickstart")
    assert "±" in done.stdout and "random-forest" in done.stdout
    assert "cm1-promise: 498 rows, 49 positive (defects = true), 21 features" in done.stderr
    assert pd.read_parquet("stores/quickstart/results")["status"].value_counts().to_dict() == {
        "ok": 675
    }


@pytest.mark.full
def test_the_quickstart_gives_the_same_rows_with_no_fork(monkeypatch):
    cli("run", "quickstart", "--store", "forked", "--folds", 2)
    monkeypatch.setenv(
        "PYTHONPATH", str(Path(__file__).parents[2] / "support/without_posix"), prepend=":"
    )
    cli("run", "quickstart", "--store", "fresh", "--folds", 2)
    assert_same_store("forked", "fresh")


def test_init_writes_an_experiment_and_never_overwrites_one():
    cli("init")
    assert (
        json.loads(
            cli("run", "experiment.toml", "--dry-run", "--folds", 5, "--format", "json").stdout
        )[0]["cells"]
        == 90
    )
    assert "exists" in cli("init", status=2).stderr
    assert not Path("stores").exists()


@pytest.mark.full
def test_a_method_that_raises_fails_its_own_cells_and_they_alone_are_retried():
    modules().to_csv("ours.csv", index=False)
    broken = f'{DEBUG}(fault="raise", unless="{Path("fixed").resolve()}")'
    command = [
        "run",
        "--data",
        "ours.csv",
        "--classifier",
        "knn",
        "--classifier",
        broken,
        "--folds",
        3,
        "--store",
        "s",
    ]
    assert "RuntimeError: asked to fail" in cli(*command, status=1).stderr
    assert pd.read_parquet("s/results").groupby("classifier")["status"].agg(set).to_dict() == {
        "Debug": {"failed"},
        "knn": {"ok"},
    }
    status = json.loads(cli("status", "s", "--format", "json").stdout)
    assert (status["cells"][0]["failed"], status["failures"][0]["error"]) == (
        3,
        "classifier Debug: RuntimeError: asked to fail",
    )
    Path("fixed").touch()
    assert "3 to compute" in cli(*command).stderr
    assert pd.read_parquet("s/results")["status"].tolist() == ["ok"] * 6


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["run", "quikstart"], 'mean "quickstart"'),
        (["run", "quickstart", "--balancer", "smoet"], 'mean "smote"'),
        (["run", "quickstart", "--metric", "gmeen"], 'mean "gmean"'),
        (["run", "quickstart", "--scheduler", "none.json"], "scheduler file"),
        (["run"], "--data"),
        (["audit", "quickstart", "--scheme", "cross-project"], "balance-first"),
        (["summary", "nowhere"], "no result store"),
        (["reproduce", "cri"], 'mean "cir"'),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(arguments, named):
    done = cli(*arguments, status=2)
    assert named in done.stderr
    assert (done.stdout, list(Path().iterdir())) == ("", [])


@pytest.mark.full
def test_csv_and_json_keep_the_apis_numbers_in_full(study):
    options = [
        "--factor",
        "classifier",
        "--by",
        "selector",
        "--where",
        "dataset!=set1",
        "--metric",
        "f1",
        "--aggregate",
        "fold-mean",
    ]
    scope = {
        "factor": "classifier",
        "by": "selector",
        "exclude": {"dataset": "set1"},
        "metric": "f1",
        "aggregate": "fold-mean",
    }
    store = study.store.location
    as_csv = pd.read_csv(
        io.StringIO(cli("summary", store, *options, "--format", "csv").stdout), dtype={"mean": str}
    )
    assert list(map(float, as_csv["mean"])) == study.summary(**scope)["mean"].tolist()
    as_json = json.loads(
        cli("compare", store, "--baseline", "svm", *options, "--format", "json").stdout
    )
    assert [row["ci_low"] for row in as_json] == study.compare("svm", **scope)["ci_low"].tolist()
    as_json = json.loads(
        cli("stats", store, "--test", "anova", *options, "--format", "json").stdout
    )
    assert [row["p"] for row in as_json["anova"]] == study.stats("anova", **scope)["anova"][
        "p"
    ].tolist()


def test_help_imports_no_numeric_library():
    report = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "skewbench", "run", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "kmeans-smote" in report.stdout
    assert not {"numpy", "pandas"} & set(report.stderr.split())
