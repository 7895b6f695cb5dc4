"""What skewbench takes from its dependencies beyond their documented interfaces.

Each pays its way.
"""

import ast
import inspect
import logging
import re
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pytest
from distributed import Client, Scheduler, Security, SpecCluster, get_worker
from distributed.utils import silence_logging_cmgr
from imblearn.base import BaseSampler
from imblearn.over_sampling import KMeansSMOTE
from sklearn.feature_selection import SelectorMixin
from sklearn.linear_model import LogisticRegression

from skewbench.cluster.closed import MILLISECONDS, ClosedScheduler, ClosedWorker
from skewbench.tasks.classifiers.trees.prefetching import fetch_ahead
from skewbench.tasks.compiled.kernels import kernel_part

ROOT = Path(__file__).resolve().parents[1]
SOURCE_FOLDERS = ("benchmark", "cluster", "storage", "tasks")
DOCUMENTED_BY_PYTHON = {"_asdict", "_exit", "_fields", "_make", "_replace"}


def private_names_taken(sources):
    """Those that are imported from elsewhere, or read as attributes and never defined."""
    imported, read, defined = set(), set(), set(DOCUMENTED_BY_PYTHON)
    for node in (node for source in sources for node in ast.walk(ast.parse(source))):
        match node:
            case ast.ImportFrom(module=module, level=0) if not module.startswith("skewbench"):
                imported |= {*module.split("."), *(alias.name for alias in node.names)}
            case ast.Import():
                imported |= {part for alias in node.names for part in alias.name.split(".")}
            case ast.Attribute(attr=name, ctx=ast.Load()):
                read.add(name)
            case ast.Attribute(attr=name) | ast.FunctionDef(name=name):
                defined.add(name)
            case ast.Name(id=name, ctx=ast.Store()):
                defined.add(name)
    return {name for name in imported | (read - defined) if re.match(r"_[^_]", name)}


def test_every_private_name_that_the_source_takes_is_mentioned_here():
    files = [file for folder in SOURCE_FOLDERS for file in (ROOT / folder).rglob("*.py")]
    taken = private_names_taken(file.read_text("utf-8") for file in files)
    assert taken - set(re.findall(r"\w+", Path(__file__).read_text("utf-8"))) == set()


@pytest.mark.parametrize(
    "source",
    ["from a import _b", "from a._b import c", "import a._b", "def f():\n import a\n a._b()"],
)
def test_the_search_finds_each_way_to_take_a_private_name(source):
    assert private_names_taken([source]) == {"_b"}


def test_numba_compiles_without_its_runtime():
    """Reference counting on each array argument would slow the tree grower."""

    @kernel_part
    def allocating():
        return np.zeros(3).sum()

    with pytest.raises(Exception, match="NRT"):
        numba.njit(lambda: allocating())()


def test_numba_counts_trailing_zeros():
    """One instruction, with which the grower walks its bitset."""
    from numba.cpython.unsafe.numbers import trailing_zeros

    assert numba.njit(lambda bits: trailing_zeros(bits))(np.uint64(2**40 + 2**41)) == 40


def test_llvm_takes_a_hint_to_prefetch():
    """It halves a forest's time on a table that the cache cannot hold."""
    fetch = numba.njit(lambda ranks, rows: fetch_ahead(ranks, rows, 0, 1))
    fetch(np.zeros((50, 2), np.uint16), np.arange(50, dtype=np.uint32))
    assert "llvm.prefetch" in fetch.inspect_llvm(fetch.signatures[0])


def test_scikit_learn_checks_parameters_without_a_fit():
    """That is how a bad value stops a run before any work."""
    from sklearn.utils._param_validation import HasMethods, Interval, RealNotInt, StrOptions

    assert Interval(RealNotInt, 0, 1, closed="right").is_satisfied_by(1.0)
    assert StrOptions({"sqrt"}).is_satisfied_by("sqrt") and HasMethods("fit").is_satisfied_by(
        KMeansSMOTE()
    )
    with pytest.raises(ValueError, match="'C' parameter"):
        LogisticRegression(C=-1)._validate_params()


def test_scikit_learn_reads_the_constraints_that_an_estimator_declares():
    class Strict(LogisticRegression):
        _parameter_constraints = {"C": [None]}

    with pytest.raises(ValueError, match="must be None"):
        Strict()._validate_params()


def test_scikit_learn_checks_weights():
    """Our classifiers then take and refuse the same weights as its own, in the same words."""
    from sklearn.utils.validation import _check_sample_weight

    check = partial(_check_sample_weight, X=np.eye(2), dtype=np.float64, ensure_non_negative=True)
    assert check(3).tolist() == [3.0, 3.0]
    with pytest.raises(ValueError, match="Negative"):
        check([1, -1])


def test_scikit_learn_asks_a_selector_for_its_mask():
    assert SelectorMixin.__abstractmethods__ == {"_get_support_mask"}


def test_imbalanced_learn_asks_a_sampler_for_its_rows():
    assert BaseSampler.__abstractmethods__ == {"_fit_resample"}


@pytest.mark.full
def test_lightgbm_lists_its_parameters_with_their_aliases():
    """It takes any keyword in silence, so only this list tells a misspelt one."""
    from lightgbm.basic import _ConfigAliases

    assert {"learning_rate", "eta"} <= set(_ConfigAliases._get_all_param_aliases()["learning_rate"])


def test_k_means_smote_sets_up_its_clusterer_without_a_fit():
    """The number of clusters tells beforehand whether there are rows enough."""
    sampler = KMeansSMOTE(kmeans_estimator=3)
    sampler._validate_estimator()
    assert sampler.kmeans_estimator_.n_clusters == 3


def test_k_means_smote_asks_for_each_clusters_sparsity():
    """It alone tells identical rows from other causes of the library's errors."""
    assert KMeansSMOTE()._find_cluster_sparsity(np.ones((3, 2))) == 0
    assert "self._find_cluster_sparsity(" in inspect.getsource(KMeansSMOTE._fit_resample)


def test_dask_silences_its_logs_for_a_while(capsys):
    """A closing cluster would otherwise print a traceback now and then, after a good run."""
    logger = logging.getLogger("chatty")
    logger.addHandler(logging.StreamHandler())
    with silence_logging_cmgr(logging.CRITICAL, "chatty"):
        logger.error("during")
    logger.error("after")
    assert capsys.readouterr().err == "after\n"


def test_dask_tells_a_task_its_state_and_lets_its_servers_be_closed():
    """A task must see that it was cancelled, and no option removes Dask's HTTP port."""

    def own_state():
        worker = get_worker()
        return worker.state.tasks[
            worker.get_current_task()
        ].state, worker.memory_manager.memory_limit

    place = {"host": "127.0.0.1", "protocol": "tls", "security": Security.temporary()}
    servers = {
        "scheduler": {"cls": ClosedScheduler, "options": place | {"port": 0}},
        "workers": {
            0: {"cls": ClosedWorker, "options": place | {"nthreads": 1, "memory_limit": 2**36}}
        },
    }
    with (
        SpecCluster(**servers, security=place["security"]) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        state, limit = client.submit(own_state).result()
        assert state == "executing" and limit > 0
        for server in (cluster.scheduler, cluster.workers[0]):
            assert (
                not hasattr(server, "http_server")
                and MILLISECONDS.keys() <= server.periodic_callbacks.keys()
            )
    assert "start_http_server" in inspect.getsource(Scheduler.__init__)
