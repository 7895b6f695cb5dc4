"""An output is replaced whole or not at all, and never once it has been edited."""

import hashlib
import os
import shutil
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import skewbench
from skewbench import InputError
from skewbench.report.outputs import check_output, write_output
from support.processes import cli
from support.tables import modules, run

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX's limits, modes and links")
KINDS = ["html", "csv", "parquet", "zip", "pdf", "svg", "png"]
REPORT = Path("report.html")


def files():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def predict(out):
    keys = {"classifiers": "naive-bayes", "pipeline": "none", "quiet": True}
    return skewbench.predict(datasets=modules(), new=modules(20, 1), out=out, **keys)


def size_limit(most_bytes):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    store = tmp_path_factory.mktemp("replacing") / "store"
    return run(datasets=modules(), classifiers=["naive-bayes", "knn"], folds=2, store=store)


@pytest.mark.parametrize(
    "edit",
    [
        lambda lines: [f"{line},note" for line in lines],
        lambda lines: [*lines[:-1], lines[-1][:-1] + "7"],
        lambda lines: lines[:-1],
    ],
    ids=["added column", "changed cell", "deleted row"],
)
def test_edited_predictions_are_kept(edit):
    predict(out := Path("out.csv"))
    out.write_text("\n".join(edit(out.read_text().splitlines())) + "\n")
    before = files()
    with pytest.raises(InputError, match="has been edited since"):
        predict(out)
    assert files() == before


def test_an_edited_figure_is_kept(results):
    results.figure("box").write(out := Path("box.svg"))
    out.write_bytes(out.read_bytes().replace(b"</svg>", b"<text>Ours</text></svg>"))
    with pytest.raises(InputError, match="has been edited since"):
        results.figure("box").write(out)


def test_an_edited_report_is_kept(results):
    results.report(REPORT)
    REPORT.write_bytes(REPORT.read_bytes().replace(b"<h1>", b"<h1>Draft: "))
    with pytest.raises(InputError, match="has been edited since"):
        results.report(REPORT)


@pytest.mark.full
def test_a_package_with_an_added_file_is_kept(results):
    results.export("package.zip")
    with zipfile.ZipFile("package.zip", "a") as archive:
        archive.writestr("letter.txt", "Dear reviewers")
    with pytest.raises(InputError, match="has been edited since"):
        results.export("package.zip")


@pytest.mark.full
def test_one_edited_figure_keeps_the_report_and_its_whole_folder(results):
    results.report(REPORT, "auc", figures="figures")
    with open("figures/roc.svg", "a") as figure:
        figure.write("<!-- ours -->")
    before = files()
    with pytest.raises(InputError, match=r"roc\.svg has been edited"):
        results.report(REPORT, "mcc", figures="figures")
    assert files() == before


def test_an_edit_during_the_work_is_kept():
    write_output(REPORT, "html", b"first")
    check_output(REPORT, "html")
    REPORT.write_bytes(b"first, edited")
    with pytest.raises(InputError, match="has been edited since"):
        write_output(REPORT, "html", b"second")


@pytest.mark.parametrize("kind", KINDS)
def test_an_unedited_output_is_replaced_after_its_folder_has_moved(kind):
    write_output(Path(f"here/out.{kind}"), kind, b"first")
    shutil.move("here", "there")
    write_output(out := Path(f"there/out.{kind}"), kind, b"second")
    assert out.read_bytes() == b"second"


def test_the_receipt_holds_the_kind_and_the_sha256():
    write_output(REPORT, "html", b"abc")
    receipt = Path(".skewbench/report.html.receipt").read_text()
    assert receipt.split() == ["html", hashlib.sha256(b"abc").hexdigest()]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda receipt: receipt.write_bytes(b"\xff\0")])
def test_an_output_with_no_sound_receipt_is_refused_with_a_way_out(spoil):
    write_output(REPORT, "html", b"first")
    spoil(Path(".skewbench/report.html.receipt"))
    with pytest.raises(InputError, match=r"Earlier versions wrote no receipts\.\nName another"):
        check_output(REPORT, "html")


def test_a_file_that_has_the_new_content_already_is_adopted():
    REPORT.write_bytes(b"same")
    write_output(REPORT, "html", b"same")
    write_output(REPORT, "html", b"second")
    assert REPORT.read_bytes() == b"second"


@posix
@pytest.mark.parametrize("out", ["out.csv", "out.parquet", "new/folder/out.csv"])
def test_a_file_size_limit_leaves_all_as_it_was(out):
    modules(2000).to_csv("ours.csv", index=False)
    predict("out.csv")
    flags = ["--data", "ours.csv", "--new", "ours.csv", "--classifier", "naive-bayes"]
    flags += ["--balancer", "none", "--pipeline", "none", "--out", out]
    before = files()
    said = cli("predict", *flags, status=2, preexec_fn=size_limit(8192)).stderr
    assert f"Cannot write {out}: File too large" in said
    assert files() == before


@posix
def test_init_leaves_no_part_of_a_file():
    cli("init", status=2, preexec_fn=size_limit(100))
    assert files() == {}


CRASH = """
import itertools, os, pathlib, sys
from skewbench.report.outputs import write_output

steps = itertools.count(1)

def crashing(call):
    return lambda *arguments: os._exit(9) if next(steps) == int(sys.argv[1]) else call(*arguments)

os.fsync, os.replace = crashing(os.fsync), crashing(os.replace)
write_output(pathlib.Path("report.html"), "html", b"second")
"""


@pytest.mark.parametrize("step", range(1, 7))
def test_a_crash_at_any_step_leaves_a_whole_output_that_can_be_replaced(step):
    write_output(REPORT, "html", b"first")
    crashed = subprocess.run([sys.executable, "-c", CRASH, str(step)], check=False)
    assert crashed.returncode == 9 or os.name != "posix"  # Windows cannot sync a folder
    assert REPORT.read_bytes() in (b"first", b"second")
    write_output(REPORT, "html", b"third")


def hold_open(monkeypatch, attempts):
    """As Windows answers while another program has the report open."""
    replace, refusals = os.replace, iter(range(attempts))

    def refusing(source, target):
        if Path(target).name == REPORT.name and next(refusals, None) is not None:
            error = PermissionError(13, "The file is in use")
            error.winerror = 32
            raise error
        replace(source, target)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr("time.sleep", lambda seconds: None)


def test_a_file_that_is_briefly_in_use_is_waited_for(monkeypatch):
    write_output(REPORT, "html", b"first")
    hold_open(monkeypatch, 3)
    write_output(REPORT, "html", b"second")
    assert REPORT.read_bytes() == b"second"


def test_a_first_output_that_cannot_take_its_name_leaves_nothing(monkeypatch):
    hold_open(monkeypatch, 100)
    with pytest.raises(InputError, match="in use"):
        write_output(REPORT, "html", b"first")
    assert files() == {}


@posix
def test_a_link_stays_and_its_target_is_replaced():
    write_output(target := Path("elsewhere/target.html"), "html", b"first")
    REPORT.symlink_to(target)
    write_output(REPORT, "html", b"second")
    assert REPORT.is_symlink()
    assert target.read_bytes() == b"second"
    check_output(target, "html")


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(mode):
    write_output(REPORT, "html", b"first")
    REPORT.chmod(mode)
    write_output(REPORT, "html", b"second")
    assert stat.S_IMODE(REPORT.stat().st_mode) == mode


def test_a_write_protected_file_is_refused_before_any_work(monkeypatch):
    write_output(REPORT, "html", b"first")
    REPORT.chmod(0o444)
    # As for any user but root.
    monkeypatch.setattr(os, "access", lambda path, _: os.stat(path).st_mode & stat.S_IWUSR)
    with pytest.raises(InputError, match="read-only"):
        check_output(REPORT, "html")


@posix
def test_whoever_may_write_in_a_shared_folder_may_add_receipts():
    Path().chmod(0o1777)
    write_output(REPORT, "html", b"first")
    assert stat.S_IMODE(Path(".skewbench").stat().st_mode) == 0o1777


@posix
def test_a_pipe_gets_the_content_and_no_receipt():
    os.mkfifo(REPORT)
    with ThreadPoolExecutor() as pool:
        received = pool.submit(REPORT.read_bytes)
        write_output(REPORT, "html", b"first")
    assert received.result() == b"first"
    assert list(Path().iterdir()) == [REPORT]
