import functools
import http.server
import os
import threading
from pathlib import Path

import pytest
from threadpoolctl import threadpool_limits

import skewbench
from support.tables import modules

SHARED = Path(__file__).resolve().parents[2] / "shared"
FULL = bool(os.environ.get("SKEWBENCH_FULL_TESTS"))


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "full: slow or in need of services; SKEWBENCH_FULL_TESTS=1 runs it"
    )


def pytest_collection_finish():
    # The jobs fill the cores, where a numerical library's idle threads would only spin.
    threadpool_limits(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("full") and not FULL:
        pytest.skip("part of the full run: see .ci/run")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if FULL and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = (
            "failed",
            f"The full run allows no skip: {report.longrepr}",
        )
    return report


@pytest.fixture(scope="session", autouse=True)
def mirror(tmp_path_factory):
    """A folder served on loopback, which stands in for the download host in every test."""
    folder = tmp_path_factory.mktemp("mirror")
    handler = type(
        "Quiet", (http.server.SimpleHTTPRequestHandler,), {"log_message": lambda *_: None}
    )
    with (
        http.server.ThreadingHTTPServer(
            ("127.0.0.1", 0), functools.partial(handler, directory=folder)
        ) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        patch.setenv("SKEWBENCH_MIRROR", f"http://127.0.0.1:{server.server_port}")
        patch.setenv("SKEWBENCH_DATA", str(SHARED / "data"))
        yield folder
        server.shutdown()


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the reference material in ../shared")
    return SHARED


@pytest.fixture(params=["fork", "no fork"])
def either_launcher(request, monkeypatch):
    """The command line as on Linux, and with the calls that Windows lacks out of its reach."""
    if request.param == "no fork":
        monkeypatch.setenv(
            "PYTHONPATH", str(Path(__file__).parent / "support/without_posix"), prepend=os.pathsep
        )
    return request.param


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def study(tmp_path_factory):
    """A finished run on six generated data sets, for tests that only read."""
    return skewbench.run(
        datasets={f"set{i}": modules(90 + 10 * i, seed=i) for i in range(6)},
        balancers=["none", "smote", "rus"],
        selectors=["none", "info-gain"],
        classifiers=["naive-bayes", "decision-tree", "svm"],
        folds=4,
        repeats=2,
        store=tmp_path_factory.mktemp("study") / "store",
        quiet=True,
    )
