"""The commands that compute."""

import glob
import logging
import os
import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import skewbench
from skewbench.cli.flags import flag, set_by_user, with_flags
from skewbench.cli.printing import Format, FormatName, show
from skewbench.cli.run_flags import (
    BY_KEY,
    DRY_RUN,
    RECOMPUTE,
    REPLACE,
    SCHEDULER,
    STORE,
    VERBOSE,
    WHAT_TO_RUN,
    WHERE_TO_RUN,
    WORKERS,
)
from skewbench.cli.scope import Metrics
from skewbench.report.outputs import check_output
from skewbench.report.text import tell
from skewbench.storage.errors import RunError, SuccessorsFailed

ExperimentFile = Annotated[
    str | None, Argument(help="A .toml file or a built-in study. Flags override it.")
]


@with_flags(STORE, *WHAT_TO_RUN, *WHERE_TO_RUN, DRY_RUN, REPLACE, RECOMPUTE, VERBOSE)
def experiment_command(
    context: Context,
    experiment: ExperimentFile = None,
    *,
    metric: Metrics = None,
    out: Annotated[Path | None, Option(help="Also write an HTML report to this file.")] = None,
    format: Format = FormatName.table,
) -> None:
    keys = _from_here(set_by_user(context, "dry_run", "metric", "out", "format"), experiment)
    if out is not None:
        check_output(out, "html", keys.get("store"))
    if keys.get("workers") == 0:
        logging.disable(logging.NOTSET)  # a method's own logs are wanted, and there is no Dask
        logging.getLogger("skewbench").disabled = True
    if context.params["dry_run"]:
        show(_size(keys | {"metrics": metric} if metric else keys), format)
    elif context.info_name == "audit":
        with _resumable():
            _finish(skewbench.audit(**keys, metric=metric, out=out), format)
    else:
        with _resumable():
            results = skewbench.run(**keys, metrics=metric or None)
        _summarise(results, metric, out, format)


@with_flags(STORE, *WHAT_TO_RUN, *WHERE_TO_RUN, REPLACE, RECOMPUTE, VERBOSE)
def predict(
    context: Context,
    new: Annotated[Path, Option(metavar="FILE", help="The rows to score. They need no target.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .parquet file to write.")],
    pipeline: Annotated[
        str | None, Option(metavar="NAME", help="As in smote+knn. Default: the recommended one.")
    ] = None,
    dataset: Annotated[
        str | None, Option(metavar="NAME", help="The one to fit on, where there are several.")
    ] = None,
    metric: Annotated[
        str | None, Option(help="What the recommended one is best in. Default: auc.")
    ] = None,
    experiment: ExperimentFile = None,
) -> None:
    """Fit the recommended or named pipeline, and score a new file."""
    with _resumable():
        skewbench.predict(**_from_here(set_by_user(context), experiment))
    tell(f"Wrote {out}.")


@with_flags(
    STORE,
    flag("out", Path, "The HTML report. Default: report.html in the store."),
    *(BY_KEY[key] for key in ("datasets", "repeats", "seed", "engine")),
    WORKERS,
    SCHEDULER,
    REPLACE,
    RECOMPUTE,
)
def reproduce(
    context: Context,
    study: Annotated[str, Argument(help="cir, selection, rebalancing or just-in-time.")],
    *,
    format: Format = FormatName.table,
) -> None:
    """Run a packaged study, and print its findings: for cir and selection, beside the published
    ones."""
    with _resumable():
        keys = _from_here(set_by_user(context, "format"), study)
        _finish(skewbench.reproduce(**keys), format)


def _from_here(keys: dict[str, Any], file: str | None) -> dict[str, Any]:
    """Paths in flags start from the working folder, and not from the experiment file's."""
    if file and "test_data" in keys:
        keys["test_data"] = os.path.abspath(os.path.expanduser(keys["test_data"]))
    if file and "datasets" in keys:
        keys["datasets"] = [_absolute_if_files(data) for data in keys["datasets"]]
    return keys


def _absolute_if_files(data: str) -> str:
    from skewbench.storage.datasets.collections.catalogue import COLLECTIONS

    if data not in COLLECTIONS and (os.path.exists(data) or glob.glob(data, recursive=True)):
        return os.path.abspath(data)
    return data


def _size(keys: dict[str, Any]) -> Any:
    from skewbench.analysis.tables import SCORELESS, set_style
    from skewbench.api.running import RunOptions, as_experiment
    from skewbench.coordinator.progress import Progress
    from skewbench.matrix.matrix import Matrix

    _, overrides = RunOptions.split(keys)
    overrides.pop("store", None)
    file = overrides.pop("experiment", None)
    matrix = Matrix(as_experiment(file, overrides)).checked()
    Progress(verbose=True).describe(matrix)
    table = matrix.size()
    set_style(table, SCORELESS)
    return table


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        tell(f"\nInterrupted. {_how_to_resume(stop)}")
        raise Exit(130) from None
    except SuccessorsFailed:
        raise  # there is nothing to resume until the cause is mended
    except RunError as stop:
        raise RunError(f"{stop}\n{_how_to_resume(stop)}") from stop


def _how_to_resume(stop: BaseException) -> str:
    from skewbench.api.running import RECOMPUTING_GOES_ON

    words, command = sys.argv[1:], "the same command"
    if RECOMPUTING_GOES_ON in getattr(stop, "__notes__", ()):
        command = "it without --recompute, which would start over"
        words = [
            word
            for previous, word in zip(["", *words], words)
            if "--recompute" not in (previous, word.partition("=")[0])
        ]
    typed = f"skewbench {shlex.join(words)}"
    return f"Finished cells are in the store. To resume, run {command}:\n  {typed}"


def _finish(findings: Any, format: str) -> None:
    show(findings, format)
    if "failures" in findings.tables:
        raise Exit(1)


def _summarise(results: Any, metrics: list[str] | None, out: Path | None, format: str) -> None:
    from skewbench.analysis.summary import summary
    from skewbench.analysis.tables import Findings
    from skewbench.report.typesetting import wrapped
    from skewbench.scores.answer import Advice

    view = results.view(metrics, results.usual_metrics, {})
    factors = view.varying or ["classifier"]
    if len(factors) > 1 and len(view.families(view.pipelines)) == 1:
        factors = ["pipeline", *factors]
    tables = {factor: summary(view.comparisons(factor)) for factor in factors}
    show(Findings(tables=tables), format)
    advice = Advice(view, 0.05)
    if out:
        from skewbench.report.page import write_report

        tell(f"Wrote {write_report(view, out, advice=advice)}.")
    store = shlex.quote(results.store.location)
    if results.store.within(None).manifest().matrices != (results.store.extent,):
        tell(
            f"{store} also holds other runs' cells. "
            "The commands below take them all, or a part by --where."
        )
    tell(f"Next: skewbench recommend {store}, skewbench stats {store}, or skewbench report {store}")
    answered = advice.answer()
    if answered.sentences:
        for paragraph in [*answered.sentences, " ".join(answered.notes)]:
            tell(f"\n{wrapped(paragraph)}".rstrip())
    if "failures" in results.outcome.tables:
        raise Exit(1)
