import os
from pathlib import Path

import pytest

from skewbench import Results
from support.processes import DEBUG, cli
from support.tables import modules

WITHOUT_POSIX = Path(__file__).parents[2] / "support/without_posix/sitecustomize.py"
# As in a Windows console, the stream fails once its descriptor stands for something else.
CONSOLE = """
import io, os, sys

class Console(io.FileIO):
    first = os.fstat(2)

    def write(self, content):
        if not os.path.samestat(os.fstat(2), self.first):
            raise OSError(6, "The handle is invalid")
        return super().write(content)

sys.stderr = sys.__stderr__ = io.TextIOWrapper(Console(2, "w", closefd=False), line_buffering=True)
"""


@pytest.mark.full
@pytest.mark.parametrize("launcher", ["fork", "no fork"])
def test_a_method_may_print_where_the_stream_is_tied_to_a_console(launcher, monkeypatch):
    hiding = WITHOUT_POSIX.read_text() if launcher == "no fork" else ""
    Path("console").mkdir()
    Path("console/sitecustomize.py").write_text(hiding + CONSOLE)
    monkeypatch.setenv("PYTHONPATH", str(Path("console").resolve()), prepend=os.pathsep)
    modules().to_csv("ours.csv", index=False)
    method = ["--classifier", f'{DEBUG}(fault="print")']
    cli("run", "--data", "ours.csv", *method, "--folds", 2, "--workers", 1, "--store", "s")
    assert Results("s").frame()["status"].tolist() == ["ok", "ok"]
