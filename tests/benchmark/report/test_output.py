import csv
import io
import itertools
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import matplotlib.image
import numpy as np
import pandas as pd
import pytest
from markdown_it import MarkdownIt

import skewbench
from skewbench import Results, render
from skewbench.report.gallery import FIGURES
from support.tables import modules, run

NAMES = [
    "a_b & <i>50%",
    "=1+1",
    "it's",
    "$x^2$ {y}",
    r"_u|v\w*",
    "[1] ~#--",
    "<script>alert(1)</script>",
]


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    frames = {name: modules(80, i).rename(columns={"age": name}) for i, name in enumerate(NAMES)}
    classifiers = dict(zip(NAMES, itertools.cycle(["naive-bayes", "knn", "decision-tree"])))
    return skewbench.run(
        datasets=frames,
        selectors=["none", "relief"],
        classifiers=classifiers,
        folds=3,
        importance=True,
        store=tmp_path_factory.mktemp("odd") / "it's [a] store",
        quiet=True,
    )


def test_names_stay_text_in_csv_markdown_and_sql(odd):
    table = odd.summary("auc", factor="classifier")
    cells = [row["classifier"] for row in csv.DictReader(io.StringIO(render(table, "csv")))]
    assert cells == ["'=1+1" if name == "=1+1" else name for name in NAMES]
    assert render(odd.scores(factor="classifier"), "csv").count("'=1+1") == 2
    html = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(render(table, "markdown"))
    )
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert [row[0].text for row in page.iterfind(".//tbody/tr")] == NAMES
    assert sorted(odd.query("select distinct dataset from predictions")["dataset"]) == sorted(NAMES)
    assert len(odd.summary("auc", where={"dataset": NAMES[4:6]}, by="dataset")) == 4


def text_of(figure):
    return "".join(ElementTree.fromstring(figure.encoded("svg", live_text=True)).itertext())


@pytest.mark.parametrize("kind", FIGURES)
def test_every_figure_shows_names_as_they_are(odd, kind):
    if kind == "series":
        classifiers = dict.fromkeys(NAMES, "naive-bayes")
        odd = run(datasets=modules(), classifiers=classifiers, label_noise=[0, 0.1], folds=2)
    # It shows three methods.
    parts = [NAMES[:3], NAMES[3:6], NAMES[6:]] if kind == "confusion" else [None]
    wheres = [part and {"classifier": part, "dataset": NAMES[0]} for part in parts]
    factor = "classifier" if "factor" in FIGURES[kind].keys else None
    text = "".join(text_of(odd.figure(kind, factor=factor, where=where)) for where in wheres)
    assert [name for name in NAMES if name not in text] == []


@pytest.mark.parametrize("case", ["all differ", "none differ", *range(8)])
@pytest.mark.parametrize("alpha", [0.01, 0.1])
def test_bars_join_exactly_the_methods_that_the_test_leaves_together(case, alpha):
    step = {"all differ": 50, "none differ": 0}.get(case, 0.3)
    random = np.random.default_rng(case if isinstance(case, int) else 0)
    scores = (
        np.tile(np.eye(6), (5, 1))
        if not step
        else random.normal(size=(150 if step == 50 else 30, 6)) + step * np.arange(6)
    )
    results = Results(pd.DataFrame(scores, columns=list("abcdef")))
    found = results.stats("friedman", alpha=alpha)
    ranks = found["ranks"].set_index("method")["mean_rank"]
    spans = [
        line.get_xdata()
        for line in results.figure("critical-difference", alpha=alpha).axes[0].lines
        if line.get_gid() == "bar"
    ]
    for pair in found["nemenyi"].itertuples():
        assert (
            any(
                min(span) <= min(ranks[[pair.a, pair.b]])
                and max(ranks[[pair.a, pair.b]]) <= max(span)
                for span in spans
            )
            != pair.significant
        )
    assert len(spans) in {"all differ": [0], "none differ": [1]}.get(case, range(2, 6))


def test_a_figure_that_is_saved_from_python_is_whole(study):
    figure = study.figure("critical-difference", factor="pipeline")
    figure.savefig("whole.png")
    edges = matplotlib.image.imread("whole.png")[:, [0, -1], :3]
    assert edges.min() == 1 and figure.get_tightbbox().width > figure.get_figwidth()


def test_the_differences_are_those_of_compare_and_the_heat_map_is_centred(study):
    table, axes = study.compare("none", "mcc"), study.figure("differences", "mcc").axes[0]
    spans = [line[:, 0] for line in axes.collections[0].get_segments()]
    np.testing.assert_allclose(spans, table[["ci_low", "ci_high"]])
    colours = study.figure("heat-map").axes[0].images[0].get_array()
    np.testing.assert_allclose(colours.mean(axis=1), 0, atol=1e-12)


@pytest.mark.full
def test_the_report_leads_with_the_answer_and_exports_its_figures(study):
    page = study.report("out/report.html", figures="figures").read_text()
    assert (
        page.index(study.answer().sentences[0])
        < page.index('<img alt="differences"')
        < page.index("<table")
    )
    text = re.sub("<[^>]*>", " ", page)
    assert "G-mean" in text and not re.search(r"\b(auc|gmean|mcc|ci_low)\b", text)
    assert "seed 0" in page and "scikit-learn" in page
    for ending, start in (("pdf", b"%PDF"), ("png", b"\x89PNG"), ("svg", b"<?xml")):
        assert Path(f"figures/balancer-critical-difference.{ending}").read_bytes().startswith(start)


@pytest.mark.full
def test_the_latex_compiles_and_shows_names_as_they_are(odd):
    parts = [
        odd.summary(factor="classifier"),
        odd.compare("it's"),
        odd.stats(factor="classifier"),
        odd.status(),
        skewbench.collections(),
    ]
    body = "\\clearpage\n".join(render(part, "latex") for part in parts)
    Path("t.tex").write_text(
        "\\documentclass{article}\\usepackage{booktabs}\\begin{document}\n"
        + body
        + "\\end{document}"
    )
    subprocess.run(
        ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "t.tex"],
        check=True,
        capture_output=True,
    )
    text = subprocess.run(
        ["pdftotext", "t.pdf", "-"], check=True, capture_output=True, text=True
    ).stdout
    assert all(part in text for part in ("& <i>50%", "=1+1", "{y}", "<script>alert(1)</script>"))


@pytest.mark.full
@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_opens_offline_without_errors(odd, width):
    from playwright.sync_api import sync_playwright

    address = odd.report("report.html").resolve().as_uri()
    requests, errors = [], []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-quic"]
        ).new_page(viewport={"width": width, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda problem: errors.append(problem))
        page.goto(address)
        assert (errors, [url for url in requests if not url.startswith("data:")]) == ([], [address])
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (
            page.evaluate("[...document.images].filter(image => image.naturalWidth).length")
            == page.locator("figure").count()
            > 10
        )
        first = page.locator("figure").first.bounding_box()
        assert first["x"] + first["width"] <= width and (
            width < 1000 or first["y"] + first["height"] <= 800
        )
        assert page.locator("i, script").count() == 0
        assert all(name in page.inner_text("body") for name in NAMES)
