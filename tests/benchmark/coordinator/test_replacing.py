"""Stored cells stay until their successors have succeeded, and the two are never shown mixed."""

import os
import re
import shlex
import shutil
import signal
from itertools import count
from pathlib import Path

import pandas as pd
import pytest

from skewbench import Results, RunError
from skewbench.storage.results.files import Files
from support.processes import COMMAND, background, cli, has_parts, until
from support.tables import KEY, assert_same_store, modules, run, stored

DATA = {"a": modules(60, 1), "b": modules(70, 2)}
KEYS = {"datasets": DATA, "classifiers": ["knn", "mine:Mine"], "folds": 3, "store": "s"}
GOOD, BETTER, TYPO = "X", "X + 1", "X if len(X) > 42 else Z"  # the typo shows on one data set alone


def write_plug_in(rows):
    Path("mine.py").write_text(
        "import time\nfrom pathlib import Path\nfrom sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB):\n"
        "    def fit(self, X, y):\n"
        "        with open('fits.log', 'a') as log: log.write('.')\n"
        "        exec(compile(''.join(map(Path.read_text, Path().glob('settings'))), '', 'exec'))\n"
        f"        return super().fit({rows}, y)\n"
    )


def fits():
    """Since the last call."""
    count = len(Path("fits.log").read_text())
    Path("fits.log").write_text("")
    return count


@pytest.fixture
def before():
    write_plug_in(GOOD)
    run(**KEYS)
    return shutil.copytree("s", "before")


def fresh(**keys):
    run(**KEYS | {"store": "fresh"} | keys)
    return "fresh"


@pytest.mark.parametrize(
    "asked", [{"replace": True}, {"recompute": "Mine"}, {"replace": True, "seed": 1}]
)
def test_a_typo_leaves_the_old_cells_as_they_were(before, asked):
    write_plug_in(TYPO)
    with pytest.raises(RunError, match=r"(?s)keeps its cells.*3 cells: classifier Mine: NameError"):
        run(**KEYS, **asked)
    assert_same_store("s", before)
    assert Results("s").summary().equals(Results(before).summary())
    assert "A replacement has not succeeded" in Results("s").status().sentences[1]
    assert "NameError" in Results("s/replacement").status().appendix[0]

    write_plug_in(BETTER)
    run(**KEYS, **asked)
    assert_same_store("s", fresh(seed=asked.get("seed")))
    assert not Path("s/replacement").exists()


def test_going_back_to_the_old_code_computes_nothing(before):
    write_plug_in(TYPO)
    with pytest.raises(RunError):
        run(**KEYS, replace=True)
    write_plug_in(GOOD)
    fits()
    run(**KEYS)
    assert fits() == 0
    assert not Path("s/replacement").exists()


def test_a_cell_that_failed_before_holds_back_no_replacement():
    write_plug_in(TYPO)
    run(**KEYS)
    write_plug_in(f"({TYPO}) + 1")
    fits()
    run(**KEYS, replace=True)
    assert fits() == 6
    assert_same_store("s", fresh())


def test_a_failure_in_adding_importances_replaces_no_result(before):
    Path("settings").write_text("1 / 0")
    with pytest.raises(
        RunError, match=r"(?s)6 stored cells failed when computed again.*ZeroDivisionError"
    ):
        run(**KEYS, importance=True)
    assert_same_store("s", before)


@pytest.mark.parametrize("cause", ["recompute", "replace", "lost predictions"])
def test_cells_that_are_computed_again_keep_their_importances(cause):
    write_plug_in(GOOD)
    run(**KEYS, importance=True)
    if cause == "lost predictions":
        shutil.rmtree("s/predictions")
    else:
        write_plug_in(BETTER)
    run(**KEYS, recompute="Mine" if cause == "recompute" else (), replace=cause == "replace")
    pd.testing.assert_frame_equal(
        stored("s", "importances"), stored(fresh(importance=True), "importances")
    )


@pytest.mark.full
def test_a_stop_at_any_write_never_mixes_old_and_new_and_the_same_command_finishes(
    before, monkeypatch
):
    write_plug_in(BETTER)
    old, new = (
        stored(store).query("classifier == 'Mine'").set_index(KEY)["brier"]
        for store in (before, fresh())
    )
    assert (old != new).all()
    seen = set()

    def stopping(real, turns, last):
        def call(*arguments):
            if "locks" not in str(arguments) and next(turns) == last:
                raise KeyboardInterrupt
            return real(*arguments)

        return call

    for last in count(0, 3):
        shutil.rmtree("s")
        shutil.copytree(before, "s")
        with monkeypatch.context() as patch:
            turns = count()
            patch.setattr(os, "replace", stopping(os.replace, turns, last))
            patch.setattr(Files, "remove", stopping(Files.remove, turns, last))
            try:
                run(**KEYS, replace=True)
                break
            except KeyboardInterrupt:
                pass
        shown = Results("s").frame().query("classifier == 'Mine'").set_index(KEY)["brier"]
        kinds = {"old" if value == old[cell] else "new" for cell, value in shown.items()}
        assert len(kinds) < 2
        seen |= kinds
        run(**KEYS, replace=True)
        assert_same_store("s", "fresh")
    assert seen == {"old", "new"}


@pytest.mark.full
@pytest.mark.parametrize("flag", [["--recompute", "Mine"], ["--recompute=Mine"]])
def test_the_command_that_ctrl_c_advises_keeps_the_progress(flag):
    for name, frame in DATA.items():
        frame.to_csv(f"{name}.csv", index=False)
    keys = {"datasets": "?.csv", "classifiers": "mine:Mine", "folds": 10}
    write_plug_in("X + len(Path('settings').read_text()[:9])")
    Path("settings").write_text("")
    run(**keys, store="s")
    shutil.copytree("s", "before")
    Path("settings").write_text("time.sleep(0.3)")
    words = [
        "run",
        "--data",
        "?.csv",
        "--classifier",
        "mine:Mine",
        *flag,
        "--store",
        "s",
        "--workers",
        "0",
    ]
    with background(*COMMAND, *words) as process:
        until(lambda: has_parts("s/replacement"))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert_same_store("s", "before")

    Path("settings").write_text("time.sleep(0)")
    fits()
    cli(*shlex.split(re.search(r"^  skewbench (.*)", Path("background.log").read_text(), re.M)[1]))
    assert 0 < fits() < 20
    run(**keys, store="fresh")
    assert_same_store("s", "fresh")


def test_asking_to_recompute_again_uses_no_cell_of_an_earlier_attempt(before):
    Path("settings").write_text("X += 5; assert len(X) > 42")
    with pytest.raises(RunError):
        run(**KEYS, recompute="Mine")
    Path("settings").write_text("X += 1")
    run(**KEYS, recompute="Mine")
    assert_same_store("s", fresh())
