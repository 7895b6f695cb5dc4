"""Timing whole processes."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

PYTHON = sys.executable
CLI = [PYTHON, "-m", "skewbench"]
BALANCERS = ["none", "smote", "kmeans-smote", "cir"]
CLASSIFIERS = [
    "adaboost",
    "decision-tree",
    "extra-tree",
    "gradient-boosting",
    "knn",
    "logistic-regression",
    "naive-bayes",
    "random-forest",
]
HERE = Path(__file__).resolve().parent


def timed(*commands, fresh=None):
    """Run commands side by side.

    Gives the seconds, and the first one's peak MiB and CPU seconds.
    """
    if fresh:
        shutil.rmtree(fresh, ignore_errors=True)
    with tempfile.TemporaryFile() as log:
        began, peak, busy = time.perf_counter(), 0, 0
        running = [
            psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=log)
            for command in commands
        ]
        while any(process.poll() is None for process in running):
            if running[0].returncode is None:
                peak, busy = (
                    max(peak, running[0].memory_info().rss),
                    sum(running[0].cpu_times()[:2]),
                )
            time.sleep(0.02)
        seconds = time.perf_counter() - began
        log.seek(0)
        assert not any(process.returncode for process in running), log.read().decode()
    return seconds, peak / 2**20, busy


def race(name, slow, fast, rounds):
    pairs = [(slow()[0], fast()[0]) for _ in range(rounds)]
    medians = [statistics.median(side) for side in zip(*pairs)]
    ratios = sorted(round(a / b, 2) for a, b in pairs)
    print(
        f"{name}: {medians[0]:.1f} s against {medians[1]:.1f} s, median ratio "
        f"{statistics.median(ratios):.2f} of {ratios}",
        flush=True,
    )


def flags(flag, values):
    return [word for value in values for word in (flag, value)]


def study(data, folds, balancers=BALANCERS, classifiers=CLASSIFIERS):
    methods = [*flags("--balancer", balancers), *flags("--classifier", classifiers)]
    return [*CLI, "run", *flags("--data", data), *methods, "--folds", folds, "--store", "store"]


def generated(rows, features, seed=0, positives=0.15):
    random = np.random.default_rng(seed)
    X = random.normal(size=(rows, features)).round(6)
    risk = X[:, 0] + X[:, 1] * X[:, 2] + random.normal(size=rows)
    return (
        pd.DataFrame(X)
        .add_prefix("x")
        .assign(bug=(risk > np.quantile(risk, 1 - positives)).astype(int))
    )
