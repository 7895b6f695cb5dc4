import os
import shutil
import signal
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from distributed import Client

import skewbench
from support import processes
from support.estimators import Debug
from support.processes import (
    COMMAND,
    background,
    cli,
    family,
    free_port,
    has_parts,
    listening,
    scheduler_command,
    slow_experiment,
    undisturbed,
    until,
    worker_command,
)
from support.tables import assert_same_store, modules


@pytest.fixture
def stack():
    with ExitStack() as held:
        yield held


@pytest.fixture
def scheduler(stack):
    port = free_port()
    process = stack.enter_context(
        background(*scheduler_command("127.0.0.1", port, "--scheduler-file", "scheduler.json"))
    )
    until(lambda: listening(port) and Path("scheduler.json").exists())
    process.address = f"tcp://127.0.0.1:{port}"
    return process


def said(text):
    return until(lambda: text in Path("run.log").read_text())


def outdated_numpy():
    Path("old/numpy-1.0.0.dist-info").mkdir(parents=True)
    Path("old/numpy-1.0.0.dist-info/METADATA").write_text("Name: numpy\nVersion: 1.0.0\n")
    return os.environ | {"PYTHONPATH": str(Path("old").resolve())}


@pytest.mark.full
def test_a_run_waits_for_workers_checks_latecomers_and_replaces_lost_ones(stack, scheduler):
    arguments = slow_experiment(0.3)
    run = stack.enter_context(
        background(
            *COMMAND, *arguments, "--store", "s", "--scheduler", "scheduler.json", log="run.log"
        )
    )
    said("Waiting for a worker: the scheduler has none")
    unfit = stack.enter_context(
        background(*worker_command(scheduler.address), env=outdated_numpy())
    )
    said("none has the right versions")
    first = stack.enter_context(background(*worker_command(scheduler.address)))
    until(lambda: has_parts("s"))
    left = family(first)
    first.kill()
    until(lambda: not processes.alive(left), 10)
    second = stack.enter_context(background(*worker_command(scheduler.address)))
    assert run.wait(120) == 0
    assert_same_store("s", undisturbed(arguments))
    assert family(unfit) == family(second) == []
    assert (
        "numpy 1.0.0 instead of"
        in cli(*arguments, "--store", "t", "--scheduler", scheduler.address, status=2).stderr
    )


@pytest.mark.full
def test_a_clients_cluster_is_left_running_and_clean(stack, scheduler):
    worker = stack.enter_context(
        background(*worker_command(scheduler.address, "127.0.0.1", "--memory-limit", "900MB"))
    )
    with Client(scheduler.address, set_as_default=False) as client:
        client.wait_for_workers(1)
        classifiers = {"fine": Debug(), "segfault": Debug("segfault"), "hoard": Debug("hoard")}
        cells = (
            skewbench.run(
                datasets=modules(), classifiers=classifiers, folds=2, client=client, quiet=True
            )
            .frame()
            .set_index("classifier")
        )
        assert cells["status"].to_dict() == {"fine": "ok", "hoard": "failed", "segfault": "failed"}
        assert cells.loc["hoard", "error"].str.contains("GiB of memory").all()
        until(
            lambda: (
                not client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))
                and not family(worker)
            ),
            10,
        )
        assert client.submit(os.getpid).result() == worker.pid


@pytest.mark.full
def test_ctrl_c_stops_native_code_on_a_shared_cluster_and_a_lost_scheduler_ends_the_run(
    stack, scheduler
):
    worker = stack.enter_context(background(*worker_command(scheduler.address)))
    modules().to_csv("ours.csv", index=False)
    hanging = f'{processes.DEBUG}(fault="hang", log="{Path("began").resolve()}")'
    with background(
        *COMMAND,
        "run",
        "--data",
        "ours.csv",
        "--classifier",
        hanging,
        "--scheduler",
        scheduler.address,
        log="run.log",
    ) as run:
        until(Path("began").exists)
        run.send_signal(signal.SIGINT)
        assert run.wait(30) == 130
        until(lambda: not family(worker), 10)
    arguments = slow_experiment(0.5)
    with background(
        *COMMAND, *arguments, "--store", "s", "--scheduler", scheduler.address, log="run.log"
    ) as run:
        until(lambda: has_parts("s"))
        scheduler.kill()
        assert run.wait(90) == 1
    assert said("Lost the Dask scheduler") and "Traceback" not in Path("run.log").read_text()
    assert_same_store(undisturbed(arguments, "s"), undisturbed(arguments))


@pytest.fixture
def hosts():
    """Addresses and command prefixes of three hosts: network namespaces on a bridge, or else
    loopback.
    """
    tag = f"sb{os.getpid()}"

    def ip(words, check=True):
        return subprocess.run(["ip", *words.split()], check=check, capture_output=True).returncode

    if ip(f"netns add {tag}", check=False):
        yield [("127.0.0.1", [])] * 4
        return
    try:
        ip(f"-n {tag} link add bridge type bridge")
        ip(f"-n {tag} link set dev bridge up")
        for i in range(4):
            ip(f"netns add {tag}-{i}")
            ip(f"-n {tag} link add port{i} type veth peer name wire netns {tag}-{i}")
            ip(f"-n {tag} link set port{i} master bridge up")
            for words in (
                f"addr add 192.0.2.{i + 1}/24 dev wire",
                "link set wire up",
                "link set lo up",
            ):
                ip(f"-n {tag}-{i} {words}")
        yield [(f"192.0.2.{i + 1}", ["ip", "netns", "exec", f"{tag}-{i}"]) for i in range(4)]
    finally:
        for name in (tag, *(f"{tag}-{i}" for i in range(4))):
            ip(f"netns delete {name}", check=False)


@pytest.mark.full
def test_workers_with_private_disks_on_other_hosts_give_the_local_results(hosts, stack, tmp_path):
    shutil.copy(processes.DEBUG.rpartition(":")[0], "plug.py")
    arguments = slow_experiment(0.3)
    Path("slow.toml").write_text(
        Path("slow.toml").read_text().replace(processes.DEBUG, "plug:Debug")
    )
    (_, at_home), (host, at_scheduler), *workers = hosts
    port = free_port()
    stack.enter_context(background(*at_scheduler, *scheduler_command(host, port)))
    # An empty disk over this folder hides the data, the plug-in and the store.
    private = [
        "unshare",
        "--mount",
        "sh",
        "-c",
        'mount -t tmpfs none "$0" && mkdir "$0/s" && cd "$0" && exec "$@"',
        tmp_path,
    ]
    started = [
        stack.enter_context(
            background(*at, *private, *worker_command(f"tcp://{host}:{port}", address))
        )
        for address, at in workers
    ]
    until(lambda: Path("background.log").read_text().count("Registered to") == 2)
    subprocess.run(
        [*at_home, *COMMAND, *arguments, "--store", "s", "--scheduler", f"tcp://{host}:{port}"],
        check=True,
        timeout=200,
    )
    assert_same_store("s", undisturbed(arguments))
    assert [os.listdir(f"/proc/{worker.pid}/root{tmp_path}/s") for worker in started] == [[], []]


@pytest.mark.full
def test_tls_comes_from_dasks_configuration(stack):
    subprocess.run(
        [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "rsa:2048",
            "-nodes",
            "-subj",
            "/CN=test",
            "-keyout",
            "key.pem",
            "-out",
            "cert.pem",
        ],
        check=True,
        capture_output=True,
    )
    settings = {"CA_FILE": "cert.pem"} | {
        f"{role}__{kind.upper()}": f"{kind}.pem"
        for role in ("SCHEDULER", "WORKER", "CLIENT")
        for kind in ("cert", "key")
    }
    environment = os.environ | {
        f"DASK_DISTRIBUTED__COMM__TLS__{key}": file for key, file in settings.items()
    }
    environment["DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION"] = "True"
    port = free_port()
    stack.enter_context(
        background(*scheduler_command("127.0.0.1", port, "--protocol", "tls"), env=environment)
    )
    stack.enter_context(
        background(
            *worker_command(f"tls://127.0.0.1:{port}", "127.0.0.1", "--protocol", "tls"),
            env=environment,
        )
    )
    until(lambda: listening(port))
    arguments = slow_experiment(0)
    cli(*arguments, "--store", "s", "--scheduler", f"tls://127.0.0.1:{port}", env=environment)
    cli(*arguments, "--store", "local", env=environment)
    assert_same_store("s", "local")


@pytest.mark.full
def test_a_store_on_s3_runs_resumes_and_is_analysed():
    import fsspec

    assert os.environ["AWS_ENDPOINT_URL"].startswith("http://127.0.0.1:")
    fs, store = fsspec.filesystem("s3", use_listings_cache=False), f"s3://bucket{os.getpid()}/study"
    fs.mkdir(store.rpartition("/")[0])
    arguments = slow_experiment(0.5, repeats=3)
    with background(*COMMAND, *arguments, "--store", store) as run:
        until(lambda: fs.glob(f"{store}/incoming/*.results.parquet"))
        assert f"process {run.pid} on" in cli(*arguments, "--store", store, status=2).stderr
    assert_same_store(undisturbed(arguments, store), undisturbed(arguments))
    remote, local = skewbench.Results(store), skewbench.Results("reference")
    pd.testing.assert_frame_equal(remote.summary(), local.summary())
    assert remote.query("select count(*) from predictions").equals(
        local.query("select count(*) from predictions")
    )
    assert remote.report("report.html").exists()
