"""An output may take the place of an earlier one, and of nothing else."""

import shutil
from pathlib import Path

import pytest
from matplotlib.figure import Figure

import skewbench
from skewbench import InputError
from support.processes import cli
from support.tables import modules, run


@pytest.fixture
def small():
    modules().to_csv("ours.csv", index=False)
    return run(datasets="ours.csv", classifiers=["naive-bayes", "knn"], folds=2, store="s")


@pytest.mark.full
def test_a_report_replaces_only_a_report(small):
    Path("page.html").write_text("<!doctype html><p>My own page")
    Path("link.html").symlink_to("ours.csv")
    Path("empty").touch()
    for name in (
        "ours.csv",
        "s/store.json",
        min(Path("s/results").iterdir()),
        "page.html",
        "link.html",
    ):
        before = Path(name).read_bytes()
        with pytest.raises(InputError, match=r"no report that skewbench wrote|among the files"):
            small.report(name)
        assert Path(name).read_bytes() == before
    with pytest.raises(InputError, match="among the files"):
        small.report("s/results/new.html")
    first = small.report("empty", "auc").read_text()
    assert small.report("empty", "mcc").read_text() != first


@pytest.mark.parametrize("ending", ["pdf", "svg", "png"])
def test_a_figure_replaces_only_a_figure(small, ending):
    Figure().savefig(theirs := Path(f"theirs.{ending}"))
    before = theirs.read_bytes()
    assert "no figure that skewbench" in cli("figure", "s", "box", "--out", theirs, status=2).stderr
    assert theirs.read_bytes() == before
    small.figure("box").write(ours := Path(f"ours.{ending}"))
    small.figure("bars").write(ours)
    assert ours.read_bytes() == small.figure("bars").encoded(ending)
    with pytest.raises(InputError, match="no report"):
        small.report(ours)


@pytest.mark.full
def test_a_folder_of_figures_is_checked_before_any_is_written(small):
    Path("figures").mkdir()
    shutil.copy("ours.csv", "figures/roc.svg")
    with pytest.raises(InputError, match=r"roc\.svg exists"):
        small.report(figures="figures")
    assert [file.name for file in Path("figures").iterdir()] == ["roc.svg"]


@pytest.mark.parametrize("verb", ["run", "audit"])
@pytest.mark.parametrize("out", ["ours.csv", "new/store.json"])
def test_a_run_refuses_its_output_before_any_work(verb, out):
    modules().to_csv("ours.csv", index=False)
    cli(verb, "--data", "ours.csv", "--store", "new", "--out", out, status=2)
    with pytest.raises(InputError, match=out):
        skewbench.reproduce("selection", "new", out=out, datasets="ours.csv")
    assert [file.name for file in Path().iterdir()] == ["ours.csv"]
