"""One zip for a paper's reviewers."""

import io
import json
import shlex
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd
import tomli_w
from jinja2 import Environment, FileSystemLoader

from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats
from skewbench.analysis.summary import summary
from skewbench.analysis.tables import Findings
from skewbench.report.formats import render
from skewbench.report.inclusion import Inclusion
from skewbench.report.outputs import write_output
from skewbench.report.page import write_report
from skewbench.scores.repetition import RECORDED, Repetition
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, listed
from skewbench.storage.results.anonymous_copy import copy_anonymously, remove_rows
from skewbench.storage.results.origins import refuse_foreign_rows
from skewbench.storage.results.store import Store

TABLE_FORMATS = {"csv": "csv", "tex": "latex"}


def write_package(
    store: Store, view_of: Callable[[Store, str], View], out: Path, include: Sequence[Path]
) -> list[str]:
    """Everything is made from an anonymous copy of the store. Returns what a reviewer will lack."""
    refuse_foreign_rows(store)
    repetition = Repetition(store)
    included = Inclusion(include, repetition.files)
    private = [
        name
        for name, source in repetition.sources.items()
        if source.files.keys() & included.lacking
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        holds_all = not included.lacking and not repetition.doubts
        copy = copy_anonymously(store, folder / "results", with_warnings=holds_all)
        _write_findings(copy, view_of, folder)
        remove_rows(copy, private)
        contents = {"README.txt": _read_me(repetition, copy, included.lacking, private).encode()}
        contents |= {name: text.encode() for name, text in _texts(repetition, copy).items()}
        contents |= {name: file.read_bytes() for name, file in _files_in(folder).items()}
    if clashes := contents.keys() & included.needed.keys():
        raise InputError(
            f"The package has a {min(clashes)} of its own. Rename that file, and run again."
        )
    others = included.paths_of_others([*contents, *repetition.files, "repeated"])
    contents |= {name: file.read_bytes() for name, file in (included.needed | others).items()}
    write_output(out, "zip", _zipped(contents))
    notes = [f"{name} is not in the package. --include adds a file." for name in included.lacking]
    if private:
        notes.append(
            f"The predictions for {listed(private)} are left out too: they hold its labels."
        )
    notes += [
        f"{file} is in the package as {path}." for path, file in others.items() if path != file.name
    ]
    return notes + repetition.doubts


def _write_findings(store: Store, view_of: Callable[[Store, str], View], folder: Path) -> None:
    for protocol in (protocols := store.manifest().protocols):
        path = folder / (protocol if len(protocols) > 1 else "")
        view = view_of(store, protocol)
        write_report(view, path / "report.html", None, None, None, 0.05, path / "figures")
        _write_tables(view, path / "tables")


def _texts(repetition: Repetition, store: Store) -> dict[str, str]:
    texts = {name: tomli_w.dumps(keys) for name, keys in repetition.experiments.items()}
    if repetition.unrecorded:
        texts[RECORDED] = json.dumps(repetition.unrecorded, indent=1)
    return texts | {
        "data.csv": render(repetition.data, "csv"),
        "requirements.txt": _requirements(store),
    }


def _files_in(folder: Path) -> dict[str, Path]:
    return {
        file.relative_to(folder).as_posix(): file
        for file in sorted(folder.rglob("*"))
        if file.is_file() and not file.parent.name.startswith(".")
    }


def _write_tables(view: View, folder: Path) -> None:
    folder.mkdir(parents=True)
    first = list(view.metrics)[:1]
    for factor in [*view.varying, "pipeline"] if len(view.varying) > 1 else [view.axes(None)[0]]:
        comparisons = view.comparisons(factor)
        results: dict[str, Findings | pd.DataFrame] = {
            "summary": summary(comparisons),
            "scores": comparisons[0].wide(),
            "tests": stats(view.comparisons(factor, metrics=first), None, StatsOptions()),
        }
        for name, result in results.items():
            for ending, format in TABLE_FORMATS.items():
                (folder / f"{factor}-{name}.{ending}").write_text(render(result, format), "utf-8")


def _versions(store: Store) -> dict[str, str]:
    runs = store.small_table("runs").to_pylist()
    return {name: version for run in runs for name, version in json.loads(run["versions"]).items()}


def _requirements(store: Store) -> str:
    # skewbench is not on PyPI, where pip would find a stranger's package of that name, or none.
    others = {
        name: version
        for name, version in _versions(store).items()
        if name.lower() not in ("python", "skewbench")
    }
    return "".join(f"{name}=={version}\n" for name, version in sorted(others.items()))


def _read_me(repetition: Repetition, store: Store, lacking: list[str], private: list[str]) -> str:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), trim_blocks=True, keep_trailing_newline=True
    )
    return templates.get_template("package.txt").render(
        versions=_versions(store),
        commands=[
            f"skewbench run {shlex.quote(name)} --store repeated" for name in repetition.experiments
        ],
        cost_ratio=store.manifest().cost_ratio,
        lacking=lacking,
        private=private,
        doubts=repetition.doubts,
    )


def _zipped(contents: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(name)  # with neither an owner nor a date
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
