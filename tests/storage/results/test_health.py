"""A store's real state is named, `run` mends it, and nothing of the user's is touched."""

import getpass
import os
import shutil
import signal
import socket
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

import skewbench
from skewbench import InputError, Results
from support.processes import (
    COMMAND,
    background,
    cli,
    has_parts,
    slow_experiment,
    undisturbed,
    until,
)
from support.tables import assert_same_store, modules, run

KEYS = {"classifiers": "naive-bayes", "balancers": ["none", "rus"], "folds": 5}
FOLDERS = [
    "scratch",
    "locks",
    "incoming",
    "results",
    "predictions",
    "tracebacks",
    "datasets",
    "runs",
    "damaged",
]


@pytest.fixture
def ours():
    for seed, name in enumerate("ab"):
        modules(seed=seed).to_csv(f"{name}.csv", index=False)
    run(datasets="?.csv", store="s", **KEYS)
    return shutil.copytree("s", "reference")


def contents(folder):
    return {file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()}


@pytest.mark.parametrize("folder", ["scratch", "locks"])
def test_a_folder_that_only_looks_like_a_new_store_is_left_alone(folder):
    for name in (".git", folder):
        Path(name).mkdir()
    modules().to_csv(f"{folder}/ours.csv", index=False)
    before = contents(".")
    with pytest.raises(InputError, match="holds other files"):
        run(datasets=f"{folder}/ours.csv", store=".", **KEYS)
    assert contents(".") == before


def test_a_users_files_survive_in_every_folder_of_a_store(ours):
    planted = {}
    for folder in FOLDERS:
        Path("s", folder).mkdir(exist_ok=True)
        for name in ("ours.csv", "mine.parquet", "notes.json", "a.b.c.results.parquet", "0" * 32):
            planted[file := Path("s", folder, name)] = b"mine"
            file.write_bytes(b"mine")
            os.utime(file, (0, 0))
    run(datasets="?.csv", store="s", **KEYS, seed=1, repeats=2, replace=True)
    assert planted.items() <= contents("s").items()
    status = Results("s").status()
    assert (
        status.sentences[0].startswith("40 of 40 cells done")
        and "left alone" in status.sentences[1]
    )
    assert Results("s").query("select count(*) from results").iloc[0, 0] == 40


@pytest.mark.parametrize("loss", ["the file", "some rows"])
def test_lost_predictions_are_named_and_recomputed(ours, loss):
    file = min(Path("s/predictions").iterdir())
    rows = pd.read_parquet(file)
    file.unlink() if loss == "the file" else pq.write_table(pq.read_table(file)[:-1], file)
    cells, name = 10 if loss == "the file" else 1, rows["dataset"][0]
    said = cli("status", "s", status=1).stdout
    assert f"{20 - cells} of 20 cells done" in said and file.name in said
    assert name not in Results("s").scores("sklearn.metrics:log_loss").index

    run(datasets=f"{'ba'['ab'.index(name)]}.csv", store="s", **KEYS)
    assert len(pd.read_parquet("s/results")) == 20, "results that were not recomputed were dropped"
    mended = run(datasets="?.csv", store="s", **KEYS).frame()
    assert (~mended["run"].isin(pd.read_parquet(f"{ours}/results")["run"])).sum() == cells
    assert_same_store("s", ours)


@pytest.mark.parametrize("table", ["results", "predictions", "datasets"])
@pytest.mark.parametrize(
    "pattern", ["{} (1)", "{} 2", "Copy of {}", "{} (conflicted copy)", "{} - Copy"]
)
def test_a_stray_copy_is_ignored_named_and_set_aside(ours, table, pattern):
    file = min(Path("s", table).iterdir())
    stray = shutil.copy(file, file.with_stem(pattern.format(file.stem)))
    pd.testing.assert_frame_equal(Results("s").summary(), Results(ours).summary())
    assert not any("missing" in note for note in Results("s").summary().attrs["notes"])
    assert Results("s").status()["faults"]["file"].tolist() == [f"{table}/{stray.name}"]
    run(datasets="?.csv", store="s", **KEYS)
    assert_same_store("s", ours)
    assert list(contents("s/damaged").values()) == [file.read_bytes()]


def test_a_lost_manifest_is_named(ours):
    Path("s/store.json").unlink()
    for call in (lambda: Results("s"), lambda: run(datasets="a.csv", store="s")):
        with pytest.raises(InputError, match=r"results but no store\.json"):
            call()


@pytest.mark.full
def test_a_store_that_is_renamed_during_a_run_resumes_under_its_new_name():
    arguments = slow_experiment(0.5, repeats=2)
    with background(*COMMAND, *arguments, "--store", "s") as process:
        until(lambda: has_parts("s"))
        Path("s").rename("moved")
        assert process.wait(60) == 1
    assert "was moved" in Path("background.log").read_text() and not Path("s").exists()
    assert "No run is writing" in Results("moved").status().sentences[1]
    assert_same_store(undisturbed(arguments, "moved"), undisturbed(arguments))


@pytest.mark.full
def test_a_copy_of_a_live_store_is_not_running():
    arguments = slow_experiment(0.5, repeats=2)
    with background(*COMMAND, *arguments, "--store", "s") as process:
        until(lambda: has_parts("s"))
        process.send_signal(signal.SIGSTOP)
        shutil.copytree("s", "copy", ignore=shutil.ignore_patterns("scratch"))
        assert f"writing to the store: process {process.pid}" in Results("s").status().sentences[1]
        assert "No run is writing" in Results("copy").status().sentences[1]
        assert_same_store(undisturbed(arguments, "copy"), undisturbed(arguments))


def test_a_store_shows_no_folder_and_no_host(tmp_path, monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "lab-node7")
    folder = tmp_path / "my secret work"
    folder.mkdir()
    modules().to_csv(folder / "ours.csv", index=False)
    (folder / "reader.py").write_text(
        "import socket, warnings\nfrom sklearn.naive_bayes import GaussianNB\n"
        "class Reader(GaussianNB):\n"
        "    def __init__(self, file=None): self.file, self.priors, self.var_smoothing = "
        "file, None, 0\n"
        "    def fit(self, X, y):\n"
        "        warnings.warn(f'{socket.gethostname()} reads {self.file!r}')\n"
        "        open(self.file).close()\n"
        "        return super().fit(X, y)\n"
    )
    readers = [
        {"use": f"{folder}/reader.py:Reader", "name": name, "file": str(folder / name)}
        for name in ("ours.csv", "absent.csv")
    ]
    results = run(datasets=folder / "ours.csv", classifiers=readers, folds=2, store=folder / "s")
    with pd.option_context("display.max_colwidth", None):
        text = "".join(
            results.frame(table).to_csv() for table in ("results", "tracebacks", "datasets", "runs")
        )
    text += (folder / "s/store.json").read_text() + results.report("report.html").read_text()
    assert [
        word
        for word in ("secret", str(tmp_path.parent), f"-{getpass.getuser()}", "node7")
        if word in text
    ] == []
    assert results.frame("datasets")["source"].tolist() == ["ours.csv"]
    assert "'absent.csv'" in results.status()["failures"]["error"][0]

    readers[0]["file"] = str(tmp_path / "ours.csv")
    with pytest.raises(InputError, match="file was"):
        skewbench.run(
            datasets=folder / "ours.csv", classifiers=readers, folds=2, store=folder / "s"
        )
