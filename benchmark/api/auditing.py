"""`skewbench.audit`: run both protocols, and measure what balancing before the split does."""

import os
from pathlib import Path
from typing import Any

import pandas as pd

from skewbench.analysis import leakage
from skewbench.analysis.comparison import Comparison, notes_of
from skewbench.analysis.tables import SCORELESS, Findings, labelled, titled
from skewbench.api.auditing_time import add_time_findings
from skewbench.api.experiment import Experiment
from skewbench.api.results import Results
from skewbench.api.running import Runner, RunOptions, as_experiment, default_store, runner
from skewbench.api.scope import Metrics, as_list
from skewbench.matrix import classes
from skewbench.matrix.matrix import Matrix
from skewbench.matrix.metrics import named_metrics
from skewbench.report.formats import Shown
from skewbench.report.outputs import check_output
from skewbench.scores.view import View
from skewbench.storage.datasets.dataset import Role
from skewbench.storage.errors import InputError, listed
from skewbench.tasks.pipeline.plan import BALANCE_FIRST, IN_FOLD

ALPHA = 0.05
FOLDS, CHANCE, IN_ORDER, PERMUTED = "shuffled-folds", "shuffled", "time-order", "shuffled-times"
NOTES = [
    "Inflation is how much better balance-first looks than in-fold, with its 95% confidence "
    "interval.",
    "real_rows_only scores the balance-first models on real test rows alone. from_synthetic_rows "
    "is what the synthetic test rows add to that. from_relatives is the rest: training on "
    "relatives of the test rows, selecting features on them and, for an undersampler, the missing "
    "majority test rows.",
]


def note_failures(findings: Findings, runs: list[Results]) -> None:
    for status in (results.outcome for results in runs):
        if "failures" in status.tables:
            failures = status["failures"]
            if "failures" in findings.tables:
                failures = pd.concat([findings["failures"], failures])
            findings.tables["failures"] = titled(failures, "Failures", style=SCORELESS)


def audit(
    experiment: Experiment | str | os.PathLike[str] | None = None,
    store: str | os.PathLike[str] | None = None,
    *,
    metric: Metrics = None,
    out: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Findings:
    """Run both protocols, on real and on shuffled labels, and measure what balancing first
    inflates.

    Where the rows have a time, it also measures what shuffled folds inflate.

    Parameters
    ----------
    experiment : Experiment, path or str, optional
        As for `run`.
    store : path or URL, optional
        As for `run`. Shuffled-label results go to the store `shuffled` inside it, and likewise the
        others.
    metric : str, callable or list, optional
        By default AUC, G-mean, MCC and F1.
    out : path, optional
        A file for an HTML report.
    **keys
        The other parameters of `run`.
    """
    options, keys = RunOptions.split(keys)
    with runner(options) as active:
        resolved = as_experiment(experiment, keys)
        store = os.fspath(store or default_store(resolved))
        metrics = named_metrics(
            as_list(metric) or ("auc", "gmean", "mcc", "f1"), resolved.cost_ratio
        )
        if out is not None:
            check_output(Path(out), "html", store)
        designs = _designs(active, resolved)
        for matrix in (matrix for matrices in designs.values() for matrix in matrices):
            classes.refuse(classes.of_metrics(metrics), matrix.checked().multiclass)
        by_store = {_location(name, designs, store): matrices for name, matrices in designs.items()}
        done = dict(zip(designs, active.compute_in(by_store)))
    runs = [*done[FOLDS], *done[CHANCE]]
    views = [View(results.store, metrics) for results in runs]
    views.append(View(runs[1].store, metrics, real_rows_only=True))
    honest, leaky, chance_honest, chance_leaky, real = (
        view.comparisons("balancer") for view in views
    )

    def table(title: str, parts: list[pd.DataFrame], notes: list[str]) -> pd.DataFrame:
        named = [
            labelled(part, {"metric": comparison.labels["metric"], "aggregate": "pooled"})
            for part, comparison in zip(parts, honest)
        ]
        return titled(pd.concat(named), title, notes)

    ranked = "pipeline" if len(resolved.balancers) == 1 else "balancer"
    rankings = list(
        map(leakage.rankings, views[0].comparisons(ranked), views[1].comparisons(ranked))
    )
    findings = Shown(notes=notes_of(honest + leaky))
    findings.tables = {
        "inflation": table(
            "Inflation by balance-first",
            [leakage.inflation(*three, ALPHA) for three in zip(honest, leaky, real)],
            NOTES,
        ),
        "ranking": table("Ranking by mean score (1 is best)", rankings, []),
        "shuffled": table(
            "Scores on shuffled labels",
            list(map(leakage.side_by_side, chance_honest, chance_leaky)),
            ["Chance is an AUC of 0.5 and an MCC of 0."],
        ),
    }
    findings.sentences = _sentences(findings, honest[0], ranked)
    if IN_ORDER in done:
        timed = [View(done[name][0].store, metrics) for name in (IN_ORDER, FOLDS, PERMUTED)]
        add_time_findings(findings, timed, ALPHA)
    note_failures(findings, [results for in_store in done.values() for results in in_store])
    if out is not None:
        from skewbench.report.page import write_study

        write_study(f"Audit of {resolved.name}", findings, views[:2], Path(out))
    return findings


def _designs(active: Runner, experiment: Experiment) -> dict[str, list[Matrix]]:
    """By the name of their store. The first is the experiment's own design."""
    if experiment.validation.scheme_name != "time":
        # What that protocol refuses needs no data to be told.
        experiment.replace(protocol=BALANCE_FIRST)
    asked = active.matrix(experiment.replace(protocol=IN_FOLD, shuffle_labels=False))
    in_time = Role.TIME in asked.scheme.needed_roles
    folds = asked.experiment
    if in_time:
        shuffled = "holdout" if folds.validation.test_size else "kfold"
        folds = folds.replace(scheme=shuffled, shuffle_times=False)
    first, chance = folds.replace(protocol=BALANCE_FIRST), folds.replace(shuffle_labels=True)
    designs = {
        FOLDS: [active.matrix(folds) if in_time else asked, active.matrix(first)],
        CHANCE: [active.matrix(chance), active.matrix(first.replace(shuffle_labels=True))],
    }
    if not in_time and len(asked.timed) < len(asked.datasets):
        return designs
    ordered = asked.experiment.replace(scheme="time")
    try:
        timed = {
            IN_ORDER: [asked if in_time else active.matrix(ordered)],
            PERMUTED: [active.matrix(ordered.replace(shuffle_times=True))],
        }
    except InputError as error:
        if in_time:
            raise
        asked.notes.append(f"Time order cannot be audited. {error}")
        return designs
    return timed | designs if in_time else designs | timed


def _location(name: str, designs: dict[str, list[Matrix]], store: str) -> str:
    return store if name == next(iter(designs)) else f"{store.rstrip('/')}/{name}"


def _sentences(findings: Findings, first: Comparison, ranked: str) -> list[str]:
    metric = first.labels["metric"]
    sentences = []
    for row in findings["inflation"].query("metric == @metric").itertuples():
        if abs(row.inflation) > 1e-9:
            interval = (
                f" (95% CI {row.ci_low:+.3f} to {row.ci_high:+.3f})" if pd.notna(row.ci_low) else ""
            )
            sentences.append(
                f"With {row.balancer}, {metric} is {row.in_fold:.3f} in-fold and "
                f"{row.balance_first:.3f} under balance-first: an inflation of "
                f"{row.inflation:+.3f}{interval}."
            )
    changed = findings["ranking"].groupby("metric", sort=False)["changed"].any()
    verdict = (
        f"changes for {listed(changed.index[changed])}"
        if changed.any()
        else "is the same under both protocols"
    )
    sentences.append(f"The ranking of {ranked}s {verdict}.")
    if len(chance := findings["shuffled"].query("metric == @metric")):
        scores = (
            f"{row.balancer} {row.in_fold:.3f} and {row.balance_first:.3f}"
            for row in chance.itertuples()
        )
        sentences.append(
            f"On shuffled labels, {metric} in-fold and under balance-first is: {listed(scores)}."
        )
    return sentences
