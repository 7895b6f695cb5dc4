"""Rows that a store did not make never count as its own."""

import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from skewbench import InputError, Results
from support.tables import assert_same_store, modules, run, stored, tickets

DATA = {"a": modules(seed=1), "three": tickets()}
KEYS = {"datasets": DATA, "classifiers": ["svm", "mine:Mine"], "folds": 3, "importance": True}


def write_plug_in(step):
    Path("mine.py").write_text(
        "from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB):\n"
        f"    def fit(self, X, y): return super().fit(X[::{step}], y[::{step}])\n"
    )


def copy_in(source, *folders):
    for folder in folders:
        shutil.copytree(f"{source}/{folder}", f"s/{folder}", dirs_exist_ok=True)


@pytest.fixture(params=["another seed", "other code"])
def two_stores(request):
    write_plug_in(2 if request.param == "other code" else 1)
    run(**KEYS, store="other", seed=int(request.param == "another seed"))
    write_plug_in(1)
    run(**KEYS, store="s")
    shutil.copytree("s", "reference")


@pytest.mark.parametrize(
    "folders",
    [["results", "predictions"], ["results", "predictions", "runs"], ["results"], ["predictions"]],
)
def test_files_from_another_store_are_named_set_aside_and_computed_again(two_stores, folders):
    copy_in("other", *folders)
    status = Results("s").status()
    assert status.sentences[0] == "0 of 12 cells done, 0 failed, 0 timed out, 12 missing."
    assert status["faults"]["fault"].str.contains("did not make").sum() >= 2
    run(**KEYS, store="s")
    assert_same_store("s", "reference")
    set_aside = {file.read_bytes() for file in Path("s/damaged").iterdir()}
    assert {file.read_bytes() for file in Path("other", folders[0]).iterdir()} <= set_aside


@pytest.mark.parametrize("folder", ["results", "predictions", "importances"])
def test_no_table_or_package_is_made_from_them(two_stores, folder):
    copy_in("other", folder)
    results = Results("s")
    for analysis in (
        results.summary,
        results.export,
        results.frame,
        lambda: results.query("from runs"),
    ):
        with pytest.raises(InputError, match="rows that it did not make"):
            analysis()


def test_a_stores_own_importances_outlast_foreign_results(two_stores):
    copy_in("other", "results", "predictions")
    run(**KEYS | {"importance": False}, store="s")
    pd.testing.assert_frame_equal(stored("s", "importances"), stored("reference", "importances"))


@pytest.mark.parametrize("folder", ["results", "predictions"])
def test_files_of_earlier_releases_are_told_by_their_runs_and_scores(two_stores, folder):
    copy_in("other", folder)
    for file in Path("s").glob("*/in-fold-*.parquet"):
        pq.write_table(pq.read_table(file).replace_schema_metadata(None), file)
    assert (Results("s").status()["faults"]["file"].str.startswith(folder)).sum() >= 2
    run(**KEYS, store="s")
    assert_same_store("s", "reference")


def test_a_backup_from_before_a_replacement_is_not_the_stores_any_more():
    write_plug_in(2)
    run(**KEYS, store="s")
    shutil.copytree("s", "backup")
    write_plug_in(1)
    run(**KEYS, store="s", replace=True)
    copy_in("backup", "results", "predictions")
    assert len(Results("s").status()["faults"]) == 4


@pytest.mark.parametrize("loss", ["removed", "damaged"])
def test_a_store_that_lost_the_rows_of_its_runs_keeps_its_results(loss):
    write_plug_in(1)
    before = run(**KEYS, store="s").frame()
    for file in Path("s/runs").iterdir():
        file.unlink() if loss == "removed" else file.write_bytes(b"broken")
    for repeats in (2, 3):
        run(**KEYS, store="s", repeats=repeats)
    pd.testing.assert_frame_equal(
        Results("s").frame().query("repeat == 0").reset_index(drop=True), before
    )
