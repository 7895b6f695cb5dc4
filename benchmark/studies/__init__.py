"""The packaged studies, and the reproduction of two papers."""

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
from skewbench.tasks.plan import BALANCE_FIRST, IN_FOLD

PAPERS = ("cir", "selection")


def reproduce(
    study: str,
    store: str | os.PathLike[str] | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Findings:
    """Run a paper's study under both protocols, and set the results beside the published ones.

    Parameters
    ----------
    study : {"cir", "selection"}
    store : path or URL, optional
        As for `run`.
    out : path, optional
        The file for the HTML report, by default report.html in the store.
    **keys
        The other parameters of `run`.
    """
    from skewbench.report.page import write_study

    if study not in PAPERS:
        raise InputError(unknown("paper", study, PAPERS))
    paper, here = import_module(f"{__name__}.{study}"), Path(__file__).parent
    options, keys = RunOptions.split(keys)
    experiment = Experiment.load(here / f"{study}.toml", **keys)
    store = store or default_store(experiment)
    report = Path(out or Path(store if Files(store).local else "", "report.html"))
    check_output(report, "html", store)
    # In-fold, no balancing is the control.
    control = [] if any(entry.name == "none" for entry in experiment.balancers) else ["none"]
    plans = (
        experiment.replace(protocol=BALANCE_FIRST),
        experiment.replace(protocol=IN_FOLD, balancers=control + experiment.balancers),
    )
    with runner(options) as active:
        runs = active.run(plans, store)
    views = [View(results.store, named_metrics(paper.METRICS)) for results in runs]
    findings: Findings = paper.findings(
        *views, tomllib.loads((here / "published" / f"{study}.toml").read_text("utf-8"))
    )
    note_failures(findings, runs)
    Progress(quiet=options.quiet).say(f"Wrote {write_study(paper.TITLE, findings, views, report)}.")
    return findings
