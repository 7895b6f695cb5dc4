import os
import random
import resource
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import skewbench
from support.processes import (
    COMMAND,
    DEBUG,
    alive,
    background,
    cli,
    family,
    has_parts,
    slow_experiment,
    undisturbed,
    until,
)
from support.tables import assert_same_store, computed, modules, stored


@pytest.mark.full
def test_a_crash_a_kill_or_a_hang_costs_only_the_methods_own_cells(either_launcher):
    modules().to_csv("ours.csv", index=False)
    # A killed step is tried again. It lasts long enough to be seen, and each try must get the whole
    # timeout.
    seconds = {"segfault": 0, "scribble": 0, "killed": 0.25, "exit": 0, "hang": 0}
    faults = [
        f'{DEBUG}(name="{fault}", fault="{fault}", seconds={wait})'
        for fault, wait in seconds.items()
    ]
    classifiers = ['naive-bayes(name="before")', *faults, 'knn(name="after")']
    keys = {"datasets": "ours.csv", "folds": 2}
    flags = [word for classifier in classifiers for word in ("--classifier", classifier)]
    cli(
        "run",
        "--data",
        "ours.csv",
        *flags,
        "--folds",
        2,
        "--timeout",
        1.5,
        "--store",
        "s",
        status=1,
    )
    cells = skewbench.Results("s").frame().set_index("classifier")
    for name, status, cause in (
        ("segfault", "failed", "Segmentation"),
        ("killed", "failed", "memory"),
        ("exit", "failed", "status 3"),
        ("hang", "timeout", "1.5 s"),
    ):
        assert cells.loc[name, "status"].tolist() == [status] * 2
        assert cells.loc[name, "error"].str.contains(f"classifier {name}: .*{cause}").all()
    expected = computed(**keys, classifiers={"before": "naive-bayes", "after": "knn"})[0]
    assert sorted(cells.loc[["before", "after"], "brier"]) == sorted(expected["brier"])


@pytest.mark.full
@pytest.mark.parametrize("moment", ["starting", "computing"])
def test_ctrl_c_leaves_no_process_and_the_same_command_resumes(moment, either_launcher):
    arguments = slow_experiment(0.5)
    with background(*COMMAND, *arguments, "--store", "s", start_new_session=True) as process:
        until(lambda: has_parts("s") if moment == "computing" else Path("s/store.json").exists())
        started = family(process)
        forked = any("isolation.forking" in " ".join(child.cmdline()) for child in alive(started))
        addresses = [
            link.laddr.ip
            for member in (psutil.Process(process.pid), *started)
            for link in member.net_connections()
            if link.status == "LISTEN"
        ]
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
    until(lambda: not alive(started), 5)
    said = Path("background.log").read_text()
    assert "skewbench run slow.toml --store s" in said and "Traceback" not in said
    if moment == "computing":
        assert set(addresses) == {"127.0.0.1"}
        assert forked == (either_launcher == "fork")
        assert 0 < len(stored("s")) < 40
    assert_same_store(undisturbed(arguments, "s"), undisturbed(arguments))


@pytest.mark.full
def test_a_live_store_refuses_a_second_run_reads_as_partial_and_survives_kill_9(either_launcher):
    arguments = slow_experiment(0.6, repeats=6)
    with background(*COMMAND, *arguments, "--store", "s") as process:
        until(lambda: has_parts("s"))
        assert f"process {process.pid} on" in cli(*arguments, "--store", "s", status=2).stderr
        assert "The store is partial" in cli("summary", "s").stdout
        started = family(process)
        process.kill()
        until(lambda: not alive(started), 10)
    assert_same_store(undisturbed(arguments, "s"), undisturbed(arguments))


@pytest.mark.full
def test_a_run_outlives_its_workers_and_the_process_that_starts_them():
    arguments = slow_experiment(0.2)
    with background(*COMMAND, *arguments, "--store", "s") as process:
        until(lambda: has_parts("s"))
        nursery, *children = family(process)
        for child in children:
            child.kill()
        time.sleep(1)
        nursery.kill()
        assert process.wait(120) == 0
    assert_same_store("s", undisturbed(arguments))


@pytest.mark.full
def test_a_full_disk_stops_the_run_and_the_same_command_finishes_it():
    arguments = slow_experiment(0, repeats=12)
    undisturbed(arguments)
    # A task's rows fit, and a data set's merged ones do not.
    room = max(file.stat().st_size for file in Path("reference").rglob("*.parquet")) - 1000

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert (
        "cannot write the store"
        in cli(*arguments, "--store", "s", status=1, preexec_fn=small_disk).stderr
    )
    assert skewbench.Results("s").status()["cells"]["ok"][0] > 0
    assert_same_store(undisturbed(arguments, "s"), "reference")


@pytest.mark.full
def test_fifty_kills_at_random_moments_change_no_row():
    arguments = slow_experiment(0.06, datasets=60)
    chance, kills, merges_cut = random.Random(0), 0, 0

    def merged():
        return {(file.name, file.stat().st_mtime_ns) for file in Path("s").glob("predictions/*")}

    while kills < 50:
        with background(*COMMAND, *arguments, "--store", "s") as process:
            time.sleep(chance.uniform(0.3, 4))
            for _ in range(chance.randrange(3)):
                for victim in chance.sample(members := family(process), min(1, len(members))):
                    with suppress(psutil.NoSuchProcess):
                        victim.kill()
                        kills += 1
                time.sleep(chance.uniform(0, 0.5))
            if (
                chance.random() < 0.5
            ):  # a merge replaces the predictions first, so this lands inside one
                before = merged()
                while process.poll() is None and merged() == before:
                    time.sleep(0.0005)
                merges_cut += 1
            assert process.poll() is None, "the study ended before the kills did"
            process.kill()
            kills += 1
        if Path("s/store.json").exists():
            skewbench.Results("s").status()
    assert merges_cut > 5
    assert_same_store(undisturbed(arguments, "s"), undisturbed(arguments))


@pytest.mark.full
def test_kernels_compile_once_and_never_write_to_the_installation(tmp_path):
    modules().to_csv("ours.csv", index=False)
    environment = os.environ | {"SKEWBENCH_CACHE": str(tmp_path / "cache")}
    arguments = ["run", "--data", "ours.csv", "--classifier", "adaboost"]
    assert "Compiling" in cli(*arguments, "--store", "a", env=environment).stderr
    compiled = {file: file.stat().st_mtime_ns for file in Path("cache").rglob("*.nbc")}
    assert "Compiling" not in cli(*arguments, "--store", "b", env=environment).stderr
    assert compiled and compiled == {
        file: file.stat().st_mtime_ns for file in Path("cache").rglob("*.nbc")
    }
    assert not list(Path(skewbench.__file__).parent.rglob("*.nbc"))
