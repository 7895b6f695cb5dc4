"""The packaged studies, and the reproduction of two papers."""

import os
import tomllib
from importlib import import_module
from pathlib import Path
from typing import Any

from skewbench.analysis.tables import Findings
from skewbench.api.auditing import note_failures, own_view
from skewbench.api.running import default_store, run, split_keys
from skewbench.coordinator.progress import Progress
from skewbench.experiment.settings import Experiment
from skewbench.scores.scorers import named_metric
from skewbench.storage.errors import InputError, unknown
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

    Takes the keywords of `run`. The HTML report goes to `out`, by default report.html in the store.
    """
    from skewbench.report.page import write_study

    if study not in PAPERS:
        raise InputError(unknown("paper", study, PAPERS))
    paper, here = import_module(f"{__name__}.{study}"), Path(__file__).parent
    placement, keys = split_keys(keys)
    experiment = Experiment.load(here / f"{study}.toml", **keys)
    store = store or default_store(experiment)
    # In-fold, no balancing is the control.
    control = [] if any(entry.name == "none" for entry in experiment.balancers) else ["none"]
    plans = (
        experiment.replace(protocol=BALANCE_FIRST),
        experiment.replace(protocol=IN_FOLD, balancers=control + experiment.balancers),
    )
    runs = [run(plan, store, **placement) for plan in plans]
    views = [own_view(results, [named_metric(name) for name in paper.METRICS]) for results in runs]
    findings: Findings = paper.findings(
        *views, tomllib.loads((here / "published" / f"{study}.toml").read_text("utf-8"))
    )
    note_failures(findings, runs)
    files = runs[0].store.files
    written = write_study(
        paper.TITLE, findings, views, Path(out or Path(store if files.local else "", "report.html"))
    )
    Progress(quiet=placement.get("quiet", False)).say(f"Wrote {written}.")
    return findings
