import os
import re
import subprocess
import sys
from pathlib import Path

import dask
import pytest

import skewbench
from skewbench.cluster.jobqueue import queue_cluster
from skewbench.cluster.site import Workload
from support.processes import (
    COMMAND,
    DEBUG,
    background,
    cli,
    free_port,
    has_parts,
    slow_experiment,
    undisturbed,
    until,
)
from support.tables import assert_same_store

pytestmark = [pytest.mark.full, pytest.mark.xdist_group("slurm")]
QUEUE = '[cluster]\nkind = "slurm"\nmemory = "2GB"\ninterface = "lo"\n'


def stand_in(command, script):
    Path("bin").mkdir(exist_ok=True)
    Path("bin", command).write_text(f"#!/bin/sh\n{script}\n")
    Path("bin", command).chmod(0o755)
    return f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}"


def jobs():
    return subprocess.run(
        ["squeue", "--noheader", "--format=%i"], capture_output=True, text=True
    ).stdout.split()


def logged_slurm():
    """An environment in which each submission and cancellation is noted, and then carried out."""
    for command in ("sbatch", "scancel"):
        path = stand_in(
            command,
            f'echo {command} "$@" >> {Path("calls").resolve()}; exec /usr/bin/{command} "$@"',
        )
    return os.environ | {"PATH": path}


def test_a_job_that_reaches_its_walltime_is_replaced():
    arguments = slow_experiment(
        1, repeats=10, extra=f'{QUEUE}cores = 2\nmax_jobs = 1\nwalltime = "00:10:00"\n'
    )
    with background(*COMMAND, *arguments, "--store", "s", env=logged_slurm()) as process:
        until(lambda: has_parts("s"))
        (first,) = jobs()
        # The shortest walltime is a minute, so the job's end is brought forward.
        subprocess.run(["scontrol", "update", f"JobId={first}", "EndTime=now+1seconds"], check=True)
        until(lambda: set(jobs()) - {first}, 120)
        Path("hurry").touch()
        assert process.wait(120) == 0
    assert "DUE TO TIME LIMIT" in Path(f"slurm-{first}.out").read_text()
    assert Path("calls").read_text().count("sbatch") == 2
    until(lambda: not jobs())
    assert_same_store("s", undisturbed(arguments))


def test_scaling_down_cancels_no_busy_job():
    arguments = slow_experiment(0, extra=f"{QUEUE}cores = 2\nprocesses = 2\nmax_jobs = 2\n")
    # One cell outlasts all the others, so the run needs only one of the two processes of one job.
    log = Path("fits").resolve()
    slow = f'{{ use = "{DEBUG}", name = "slow", seconds = 20, only_rows = 66, log = "{log}", '
    slow += f'unless = "{Path("hurry").resolve()}" }}, '
    text = (
        Path("slow.toml")
        .read_text()
        .replace('"decision-tree", ', slow)
        .replace("folds = 5", "folds = 3")
    )
    Path("slow.toml").write_text(text.replace('["none", "smote"]', '["none"]'))
    Path("set0.csv").write_text(
        "".join(Path("set0.csv").read_text().splitlines(keepends=True)[:101])
    )
    cli(*arguments, "--store", "s", env=logged_slurm())
    assert len(Path("fits").read_text().split()) == 6, "a fit was started twice"
    assert (
        re.findall(r"^\w+", Path("calls").read_text(), re.MULTILINE)
        == ["sbatch"] * 2 + ["scancel"] * 2
    )
    until(lambda: not jobs())
    assert_same_store("s", undisturbed(arguments))


@pytest.mark.parametrize(
    ("keys", "said"),
    [('queue = "absent"', "could not be submitted"), ('python = "false"', "ended before a worker")],
)
def test_jobs_that_cannot_run_end_the_run(keys, said):
    arguments = slow_experiment(0, extra=f"{QUEUE}cores = 1\nmax_jobs = 1\n{keys}\n")
    assert said in cli(*arguments, status=1).stderr


@pytest.mark.parametrize(
    ("kind", "submit", "cancel", "directive"),
    [
        ("slurm", "sbatch", "scancel", "#SBATCH"),
        ("pbs", "qsub", "qdel", "#PBS"),
        ("sge", "qsub", "qdel", "#$"),
        ("lsf", "bsub", "bkill", "#BSUB"),
    ],
)
def test_each_example_submits_a_closed_job_with_the_sites_options(
    kind, submit, cancel, directive, monkeypatch
):
    import dask_jobqueue  # noqa: F401 - importing it adds its defaults

    stand_in(submit, 'cat "$@" > script; echo 4711')
    monkeypatch.setenv("PATH", stand_in(cancel, 'echo "$@" > cancelled'))
    Path("key ring").mkdir()
    queue, port = (
        skewbench.Experiment.load(
            Path(__file__).parents[2] / f"cluster/examples/{kind}.toml"
        ).cluster,
        free_port(),
    )
    site_wide = {
        "scheduler-options": {
            "host": "127.0.0.1",
            "port": port,
            "dashboard_address": "127.0.0.1:0",
        },
        "worker-extra-args": ["--lifetime", "1h"],
        "shared-temp-directory": "key ring",
    }
    with (
        dask.config.set({f"jobqueue.{kind}.{key}": value for key, value in site_wide.items()}),
        queue_cluster(queue.kind, 0, 1, queue.model_extra) as site,
    ):
        site.upkeep(Workload(waiting=1))
        assert not site.client.scheduler_info()["services"]
    script = Path("script").read_text()
    expected = [
        directive,
        sys.executable,
        f"tls://127.0.0.1:{port}",
        "--lifetime 1h",
        "ClosedWorker",
        "--tls-key '",
    ]
    assert [part for part in expected if part not in script] == [] and "PRIVATE" not in script
    assert Path("cancelled").read_text() == "4711\n" and not os.listdir("key ring")
