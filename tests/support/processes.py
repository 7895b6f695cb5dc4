"""Running the command line, and the servers that tests start."""

import contextlib
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from support.tables import modules

COMMAND = [sys.executable, "-m", "skewbench"]
DEBUG = f"{Path(__file__).with_name('estimators.py')}:Debug"


def cli(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=900, **options
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def slow_experiment(seconds=0.1, datasets=2, repeats=1, extra=""):
    """Write an experiment whose time goes in sleeping, and give the arguments that run it."""
    for i in range(datasets):
        modules(seed=i).to_csv(f"set{i}.csv", index=False)
    Path("slow.toml").write_text(
        f'datasets = ["set*.csv"]\nbalancers = ["none", "smote"]\n'
        f'classifiers = ["decision-tree", {{ use = "{DEBUG}", seconds = {seconds}, unless = '
        f'"{Path("hurry").resolve()}" }}]\n'
        f"[validation]\nfolds = 5\nrepeats = {repeats}\n{extra}"
    )
    return ["run", "slow.toml"]


def undisturbed(arguments, store="reference"):
    Path("hurry").touch()
    cli(*arguments, "--store", store, "--workers", 2)
    Path("hurry").unlink()
    return store


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return found


def has_parts(store):
    return [*Path(store).glob("incoming/*.results.parquet"), *Path(store).glob("results/*")]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listening(port, host="127.0.0.1"):
    with contextlib.suppress(OSError), socket.create_connection((host, port), 1):
        return True
    return False


def family(process):
    try:
        return psutil.Process(process.pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def alive(processes):
    living = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


@contextlib.contextmanager
def background(*command, log="background.log", **options):
    with open(log, "a") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=file, **options)
    try:
        yield process
    finally:
        for member in family(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        process.kill()
        process.wait()


def dask(*arguments):
    return [sys.executable, "-m", "dask", *arguments]


def scheduler_command(host, port, *more):
    return dask(
        "scheduler",
        "--host",
        host,
        "--port",
        port,
        "--no-dashboard",
        "--dashboard-address",
        f"{host}:0",
        *more,
    )


def worker_command(address, host="127.0.0.1", *more):
    quiet = ["--no-nanny", "--no-dashboard", "--dashboard-address", f"{host}:0"]
    return dask("worker", address, "--host", host, "--nthreads", 1, *quiet, *more)
