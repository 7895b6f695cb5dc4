import pstats
import re
import subprocess
import sys
from pathlib import Path

import pytest

from skewbench import Results
from support.processes import COMMAND, cli
from support.tables import modules

SOURCE = """import logging, os, sys
from sklearn.naive_bayes import GaussianNB
print("chatter on import")

def look_up(settings):
    return settings["k"]

class Mine(GaussianNB):
    def fit(self, X, y):
        {}
        return super().fit(X, y)
"""
WORDS = ["run", "--data", "ours.csv", "--classifier", "mine:Mine", "--folds", "2", "--store", "s"]


def method_that(statement):
    modules().to_csv("ours.csv", index=False)
    Path("mine.py").write_text(SOURCE.format(statement))


@pytest.mark.full
@pytest.mark.parametrize(
    ("statement", "shown"),
    [
        ("look_up({})", ['File "mine.py", line 6, in look_up', "KeyError: 'k'"]),
        ("import ctypes; ctypes.string_at(0)", ['File "mine.py", line 10 in fit', "Segmentation"]),
    ],
)
def test_status_shows_a_failures_traceback_until_it_is_mended(statement, shown):
    method_that(statement)
    cli(*WORDS, status=1)
    said = cli("status", "s").stdout
    assert [part for part in shown if part not in said] == []
    method_that("pass")
    cli(*WORDS, "--workers", 0)
    assert Results("s").frame("tracebacks").empty


@pytest.mark.full
def test_a_methods_prints_and_logs_do_not_bury_the_runs():
    method_that(
        "print('noise'); logging.error('noise'); os.write(1, b'noise'); os.write(2, b'noise')"
    )
    done = cli(*WORDS)
    assert "noise" not in done.stdout + done.stderr and "chatter" not in done.stdout
    assert done.stderr.count("What the methods print is not shown") == 1


@pytest.mark.full
def test_with_no_workers_a_debugger_and_a_profiler_reach_the_method():
    method_that("logging.error('logged'); breakpoint()")
    done = cli(*WORDS, "--workers", 0, input="p X.shape\nquit\n", status=130)
    assert "(60, 5)" in done.stdout and "logged" in done.stderr
    method_that("pass")
    profiled = [
        sys.executable,
        "-m",
        "cProfile",
        "-o",
        "profile",
        *COMMAND[1:],
        *WORDS,
        "--workers",
        "0",
    ]
    subprocess.run(profiled, check=True, capture_output=True)
    assert any(
        file.endswith("mine.py") and name == "fit"
        for file, _, name in pstats.Stats("profile").stats
    )


def test_a_traceback_starts_at_the_methods_first_frame():
    method_that("(lambda: 1 / 0)()")
    cli(*WORDS, "--workers", 0, status=1)
    frames = re.findall(
        r'File "(.*)", line \d+, in (.*)', Results("s").frame("tracebacks")["traceback"][0]
    )
    assert frames == [("mine.py", "fit"), ("mine.py", "<lambda>")]
