"""The packaged studies, and what they find."""

import os
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from skewbench.analysis.tables import Findings
from skewbench.api.auditing import note_failures
from skewbench.api.experiment import Experiment
from skewbench.api.running import RunOptions, default_store, runner
from skewbench.coordinator.progress import Progress
from skewbench.matrix.metrics import named_metrics
from skewbench.report.outputs import check_output
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, unknown
from skewbench.storage.results.files import Files
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, IN_FOLD

PAPERS = ("cir", "selection")  # their published figures are set beside ours
STUDIES = (*PAPERS, "rebalancing", "just-in-time")


def reproduce(
    study: str,
    store: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Findings:
    """Run a packaged study, and give its findings.

    Parameters
    ----------
    study : {"cir", "selection", "rebalancing", "just-in-time"}
        The first two run under both protocols, and are set beside the published figures.
    store : path or URL, optional
        As for `run`.
    out : path, optional
        The file for the HTML report, by default report.html in the store.
    **keys
        The other parameters of `run`.
    """
    from skewbench.report.page import write_study

    if study not in STUDIES:
        raise InputError(unknown("study", study, STUDIES))
    paper, here = import_module(f"{__name__}.{study.replace('-', '_')}"), Path(__file__).parent
    options, keys = RunOptions.split(keys)
    experiment = Experiment.load(here / f"{study}.toml", **keys)
    store = store or default_store(experiment)
    report = Path(out or Path(store if Files(store).local else "", "report.html"))
    check_output(report, "html", store)
    with runner(options) as active:
        runs = active.run(_both_protocols(experiment) if study in PAPERS else [experiment], store)
    views = [
        View(results.store, named_metrics(experiment.metrics or paper.METRICS)) for results in runs
    ]
    published = [
        tomllib.loads(file.read_text("utf-8")) for file in here.glob(f"published/{study}.toml")
    ]
    findings: Findings = paper.findings(*views, *published)
    note_failures(findings, runs)
    Progress(quiet=options.quiet).say(f"Wrote {write_study(paper.TITLE, findings, views, report)}.")
    return findings


def _both_protocols(experiment: Experiment) -> list[Experiment]:
    # In-fold, no balancing is the control.
    control = [] if any(entry.name == "none" for entry in experiment.balancers) else ["none"]
    return [
        experiment.replace(protocol=BALANCE_FIRST),
        experiment.replace(protocol=IN_FOLD, balancers=control + experiment.balancers),
    ]
