"""A cluster that skewbench opens logs nothing, even as its last connections close."""

import io
import logging
import os
from pathlib import Path

import pytest
from distributed import SpecCluster

from skewbench.cluster.isolation.interpreters import Interpreters
from skewbench.cluster.jobqueue import queue_cluster
from skewbench.cluster.local import local_cluster

LOGGER = logging.getLogger("distributed")


@pytest.fixture
def log(monkeypatch):
    """Dask's log, where a connection always complains just after its cluster has closed."""
    close = SpecCluster.__exit__

    def close_and_complain(self, *error):
        close(self, *error)
        LOGGER.error("a late connection")

    monkeypatch.setattr(SpecCluster, "__exit__", close_and_complain)
    stream = io.StringIO()
    monkeypatch.setattr(LOGGER, "handlers", [logging.StreamHandler(stream)])
    return stream


@pytest.fixture
def queue_options(tmp_path, monkeypatch):
    """No job is submitted, so `sbatch` need only exist."""
    Path(tmp_path, "sbatch").touch(mode=0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    return {
        "cores": 1,
        "memory": "1GB",
        "scheduler_options": {"host": "127.0.0.1"},
        "shared_temp_directory": str(tmp_path),
    }


def test_a_local_cluster_is_silent_until_it_is_gone(log):
    with local_cluster(Interpreters(), 1):
        pass
    LOGGER.error("afterwards")
    assert log.getvalue() == "afterwards\n"


def test_a_batch_cluster_is_silent_until_it_is_gone(log, queue_options):
    with queue_cluster("slurm", 0, 1, queue_options):
        pass
    LOGGER.error("afterwards")
    assert log.getvalue() == "afterwards\n"


@pytest.mark.parametrize("level", [False, "error"])
def test_a_user_may_ask_for_a_batch_clusters_logs(log, queue_options, level):
    with queue_cluster("slurm", 0, 1, queue_options | {"silence_logs": level}):
        LOGGER.error("meanwhile")
    assert "meanwhile" in log.getvalue()
