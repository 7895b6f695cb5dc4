"""Inputs within the stated limits fit an ordinary machine."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from skewbench import Experiment, InputError
from support.processes import COMMAND, background, has_parts, until
from support.tables import modules, run

GIB = 2**30
# In a process of its own, since a child's peak starts from its parent's.
MEASURE = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, "
    "stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
)


def peak(*command):
    return int(
        subprocess.run(
            [sys.executable, "-c", MEASURE, *command], stdout=subprocess.PIPE, check=True
        ).stdout
    )


@pytest.mark.full
def test_a_very_wide_table_takes_at_most_twice_the_memory_of_pandas():
    values = np.c_[np.random.default_rng(0).normal(size=(60, 99_000)), [0, 0, 1] * 20]
    header = ",".join([*(f"g{i}" for i in range(99_000)), "bug"])
    np.savetxt("wide.csv", values, "%.4f", ",", header=header, comments="")
    ours = peak(*COMMAND, "run", "--data", "wide.csv", "--dry-run")
    assert ours < 2 * peak(sys.executable, "-c", "import pandas; pandas.read_csv('wide.csv')")


@pytest.mark.full
@pytest.mark.parametrize("aggregate", ["pooled", "pooled-scores"])
def test_a_users_metric_on_20_million_predictions_takes_under_a_gibibyte(aggregate):
    run(datasets=modules(100_000), classifiers="naive-bayes", store="s")
    manifest = json.loads(Path("s/store.json").read_text())
    manifest["matrices"][0]["repeats"] = 200
    Path("s/store.json").write_text(json.dumps(manifest))
    for file in [*Path("s/results").iterdir(), *Path("s/predictions").iterdir()]:
        rows = pq.read_table(file)
        with pq.ParquetWriter(file, rows.schema) as out:
            for repeat in range(200):
                out.write(
                    rows.set_column(5, "repeat", pa.array(np.full(len(rows), repeat, np.int32)))
                )
    Path("costs.py").write_text("def alarms(y_true, y_pred): return y_pred.mean()")
    assert (
        peak(*COMMAND, "summary", "s", "--metric", "costs:alarms", "--aggregate", aggregate) < GIB
    )


@pytest.mark.full
@pytest.mark.parametrize(("variants", "repeats"), [(1, 4_900_000), (700, 7000)])
def test_49_million_cells_start_in_under_a_gibibyte(variants, repeats):
    modules().to_csv("ours.csv", index=False)
    methods = f"naive-bayes(var_smoothing={list(range(1, variants + 1))})"
    words = [
        "run",
        "--data",
        "ours.csv",
        "--classifier",
        methods,
        "--repeats",
        repeats,
        "--store",
        "s",
    ]
    with background(*COMMAND, *words) as process:
        until(lambda: has_parts("s") or psutil.Process(process.pid).memory_info().rss > GIB)
        status = Path(f"/proc/{process.pid}/status").read_text()
    assert int(status.partition("VmHWM:")[2].split()[0]) * 1024 < GIB
    assert "49,000,000 to compute" in Path("background.log").read_text()


def test_a_category_with_very_many_levels_is_refused_before_any_work():
    frame = modules(40_000).assign(shop=np.arange(40_000) % 15_000)
    with pytest.raises(InputError, match=r'(?s)"shop" has 15,000 categories.*--ignore.*--group'):
        Experiment(frame, categorical="shop").dry_run()
    few = frame.assign(shop=pd.Categorical(frame["shop"] % 400))
    assert Experiment(few, categorical="shop").dry_run()["cells"][0] == 120
