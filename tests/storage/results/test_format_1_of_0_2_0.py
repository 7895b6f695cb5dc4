"""`format-1-of-0.2.0/` holds a store that release 0.2.0 wrote, and the tables that it printed.

Never rewrite it. It has importances, groups, tracebacks and a data set of three classes.
"""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest
from typer.testing import CliRunner

from skewbench import Results
from skewbench.cli import app
from support.tables import KEY, assert_same_store, run, stored

RELEASED = Path(__file__).with_name("format-1-of-0.2.0")
TABLES = json.loads((RELEASED / "tables.json").read_text())


@pytest.fixture(autouse=True)
def released(in_scratch_folder):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("command", TABLES)
def test_it_gives_the_same_tables(command):
    verb, *words = shlex.split(command)
    found = json.loads(CliRunner().invoke(app, [verb, "store", *words, "--format", "json"]).stdout)
    found = {"table": found} if isinstance(found, list) else found
    for name, rows in TABLES[command].items():
        expected = pd.DataFrame(rows)
        pd.testing.assert_frame_equal(
            pd.DataFrame(found[name])[expected.columns], expected, atol=1e-12
        )


@pytest.mark.parametrize(
    "table", ["results", "predictions", "importances", "tracebacks", "datasets", "runs"]
)
def test_it_opens_whole(table):
    assert len(Results("store").frame(table)) == len(pd.read_parquet(f"store/{table}")) > 0


def test_it_has_no_fault():
    assert "faults" not in Results("store").status().tables


def test_it_grows_to_what_a_fresh_store_holds_and_keeps_its_rows():
    before = Results("store").frame().query("status == 'ok'").set_index(KEY)
    for store in ("store", "fresh"):
        run("study.toml", store, repeats=2, balancers=["none", "threshold-moving", "smote", "rus"])
    after = Results("store").frame().set_index(KEY)
    pd.testing.assert_frame_equal(after.loc[before.index, before.columns], before)
    for table in ("results", "predictions", "importances"):
        pd.testing.assert_frame_equal(stored("store", table), stored("fresh", table))


@pytest.mark.full
def test_its_package_says_what_is_unknown_until_the_experiment_runs_again(monkeypatch):
    monkeypatch.setattr("skewbench.report.package.write_report", lambda *_: None)
    files = ["two.csv", "three.csv", "fussy.py"]
    (note,) = Results("store").export(include=files).notes
    assert "no experiment on record for 54 cells" in note
    shutil.unpack_archive("package.zip", "older")
    recorded = json.loads(Path("older/recorded.json").read_text())
    assert recorded["meanings"]["classifier"]["random-forest"]["n_estimators"] == 10
    assert recorded["reading"]["two"]["keys"]["group"] == "team"
    assert list(Path("older").glob("*.toml")) == []

    run("study.toml", "store")
    assert Results("store").export(include=files).notes == []
    shutil.unpack_archive("package.zip", "newer")
    run("newer/experiment.toml", "repeated")
    assert_same_store("repeated", "store")
