"""The docs' `sh` and `python` blocks run as written.

A block that opens with `# NAME.ext` is a file.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import skewbench
from support.marks import quick_only
from support.tables import modules

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


WITH_EXAMPLES = [page for page in PAGES if {"sh", "python"} & dict(blocks(page)).keys()]


@pytest.mark.parametrize("page", quick_only(WITH_EXAMPLES, PAGES[0]), ids=lambda page: page.name)
def test_examples_run(page, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("SKEWBENCH_DATA")
    modules().to_csv("ours.csv", index=False)
    runners = {"sh": ["bash", "-ec"], "python": [sys.executable, "-c"]}
    for language, code in blocks(page):
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code[named.end() :])
        elif language in runners:
            done = subprocess.run([*runners[language], code], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr


def test_every_built_in_name_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert [
        name for name in skewbench.methods()["name"] if not re.search(rf"[` ]{name}[`\s]", text)
    ] == []


def test_links_lead_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
                assert anchor in [
                    heading.lower().replace(" ", "-").replace("`", "") for heading in headings
                ], (
                    page.name,
                    anchor,
                )
