"""No cluster that skewbench starts lets a stranger in."""

import copy
import os
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import dask
import psutil
import pytest

from support.processes import (
    COMMAND,
    alive,
    background,
    has_parts,
    slow_experiment,
    undisturbed,
    until,
)
from support.tables import assert_same_store, modules, run

STRANGER = """
import sys, distributed
keys = {"security": distributed.Security.temporary()} if sys.argv[1].startswith("tls") else {}
distributed.Client(sys.argv[1], timeout=2, **keys)
print("admitted")
"""


def assert_refuses_strangers(processes):
    links = [
        link for member in processes for link in member.net_connections() if link.status == "LISTEN"
    ]
    assert {link.laddr.ip for link in links} == {"127.0.0.1"}
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    for (
        link
    ) in links:  # each port speaks TLS, so none serves plain HTTP, and each wants a certificate
        greeted = anyone.wrap_socket(socket.create_connection(link.laddr, 10))
        with greeted, pytest.raises(ssl.SSLError, match="CERTIFICATE_REQUIRED"):
            greeted.recv(1)
    for protocol in ("tcp", "tls"):
        address = f"{protocol}://127.0.0.1:{links[0].laddr.port}"
        tried = subprocess.run(
            [sys.executable, "-c", STRANGER, address], capture_output=True, text=True
        )
        assert "admitted" not in tried.stdout and "distributed" in tried.stderr
    assert not [
        member
        for member in processes
        if "PRIVATE KEY" in " ".join([*member.cmdline(), *member.environ().values()])
    ]


@pytest.mark.full
@pytest.mark.parametrize("place", ["local", pytest.param("slurm", marks=pytest.mark.full)])
@pytest.mark.xdist_group("slurm")
def test_a_client_without_the_keys_is_refused(place):
    queue = '[cluster]\ncores = 2\nmemory = "2GB"\nmax_jobs = 1\ninterface = "lo"\n'
    arguments = slow_experiment(1, repeats=6, extra=queue)
    where = ["--cluster", "slurm"] * (place == "slurm")
    with background(*COMMAND, *arguments, "--store", "s", *where) as process:
        until(lambda: has_parts("s"))
        here = [psutil.Process(process.pid)] + [
            candidate
            for candidate in psutil.process_iter(["cwd", "name"])
            if candidate.info["cwd"] == os.getcwd()
            and "python" in candidate.info["name"]
            and candidate.pid != os.getpid()
        ]
        assert_refuses_strangers(alive(here))
        keys = [
            file
            for file in Path().rglob("*")
            if file.is_file() and b"PRIVATE KEY" in file.read_bytes()
        ]
        assert [(file.stat().st_mode | file.parent.stat().st_mode) & 0o77 for file in keys] == [
            0
        ] * len(where[:1])
        Path("hurry").touch()
        assert process.wait(120) == 0
    assert not any(file.exists() for file in keys)
    assert_same_store("s", undisturbed(arguments))


def test_the_callers_dask_configuration_is_never_touched():
    import distributed  # noqa: F401 - importing it adds its defaults

    with dask.config.set({"distributed.comm.require-encryption": True}):
        before, statuses = copy.deepcopy(dask.config.config), []

        def study(store):
            results = run(
                datasets=modules(), classifiers="naive-bayes", folds=2, store=store, workers=1
            )
            statuses.extend(results.frame()["status"])

        threads = [threading.Thread(target=study, args=[store]) for store in "ab"]
        list(map(threading.Thread.start, threads))
        changed = False
        while any(thread.is_alive() for thread in threads):
            changed |= dask.config.config != before
            threads[0].join(0.01), threads[1].join(0.01)
        assert not changed and dask.config.config == before and statuses == ["ok"] * 4
