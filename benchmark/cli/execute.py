"""The commands that compute."""

import glob
import inspect
import logging
import os
import shlex
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Context, Exit, Option

import skewbench
from skewbench.cli import options as o
from skewbench.cli.options import FormatName, show
from skewbench.report.outputs import check_output
from skewbench.report.text import tell
from skewbench.storage.errors import RunError
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.preprocessing import PREPROCESSORS
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.transfers import TRANSFERS


def _names(flag: str, table: Any) -> Any:
    return Option(flag, metavar="NAME", help=f"{', '.join(table)}, or module:Class.")


Store = Annotated[
    str | None,
    Option(metavar="DIR", help="A folder or URL. Default: stores/ and the experiment's name."),
]
Data = Annotated[
    list[str] | None, Option("--data", metavar="DATA", help="A file, a glob, or COLLECTION[:NAME].")
]
Folds = Annotated[int | None, Option(help="Default: 10.")]
Repeats = Annotated[int | None, Option(help="Default: 1, and 100 for the bootstrap.")]
Seed = Annotated[int | None, Option(help="Default: 0.")]
Engine = Annotated[str | None, Option(help="For trees: compiled (the default) or sklearn.")]
Workers = Annotated[
    int | None,
    Option(help="Local processes. Default: one per core. 0 computes in this one, for debugging."),
]
Scheduler = Annotated[
    str | None,
    Option(
        "--scheduler",
        "--scheduler-file",
        metavar="ADDRESS",
        help="A Dask scheduler's address or file.",
    ),
]
Replace = Annotated[
    bool, Option("--replace", help="Recompute cells whose data or method has changed.")
]
Recompute = Annotated[
    list[str] | None,
    Option(metavar="METHOD", help="Recompute this method's cells, changed or not."),
]
Out = Annotated[Path | None, Option(help="The HTML report. Default: report.html in the store.")]


def experiment_command(
    context: Context,
    experiment: Annotated[
        str | None, Argument(help="A .toml file or a built-in study. Flags override it.")
    ] = None,
    store: Store = None,
    datasets: Data = None,
    balancers: Annotated[list[str] | None, _names("--balancer", BALANCERS | TRANSFERS)] = None,
    selectors: Annotated[list[str] | None, _names("--selector", SELECTORS)] = None,
    classifiers: Annotated[list[str] | None, _names("--classifier", CLASSIFIERS)] = None,
    preprocess: Annotated[list[str] | None, _names("--preprocess", PREPROCESSORS)] = None,
    gaps: Annotated[
        str | None, Option(help="Missing values: visible (the default) or only filled.")
    ] = None,
    order: Annotated[
        str | None, Option(help="balance-select (the default) or select-balance.")
    ] = None,
    scheme: Annotated[
        str | None,
        Option(
            help="kfold, holdout, grouped, bootstrap, 5x2, given, time, cross-version or cross-project."
        ),
    ] = None,
    folds: Folds = None,
    repeats: Repeats = None,
    test_size: Annotated[
        float | None,
        Option(help="The share that a holdout tests (0.3), or one split in time order."),
    ] = None,
    gap: Annotated[
        str | None,
        Option(metavar="SPAN", help="In time order, how long a label takes to arrive, as in 60d."),
    ] = None,
    window: Annotated[
        str | None,
        Option(metavar="SPAN", help="In time order, how far back training goes, as in 1y."),
    ] = None,
    group: Annotated[
        str | None, Option(metavar="COLUMN", help="Rows that share its value stay in one fold.")
    ] = None,
    fold_column: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Given folds: each row's fold, or train and test."),
    ] = None,
    test_data: Annotated[
        str | None, Option(metavar="FILE", help="Given test rows, for the training rows in --data.")
    ] = None,
    imbalance: Annotated[
        list[float] | None,
        Option(metavar="N", help="Thin the training minority to 1 : N. Repeat for a series."),
    ] = None,
    label_noise: Annotated[
        list[float] | None,
        Option(metavar="SHARE", help="Flip this share of the training labels. Likewise."),
    ] = None,
    seed: Seed = None,
    protocol: o.Protocol = None,
    engine: Engine = None,
    cost_ratio: o.CostRatio = None,
    importance: Annotated[
        bool | None, Option("--importance", help="Store each cell's permutation importances.")
    ] = None,
    target: o.Target = None,
    positive: o.Positive = None,
    ignore: o.Ignore = None,
    keep: o.Keep = None,
    categorical: o.Categorical = None,
    size: o.Size = None,
    time: o.Time = None,
    time_format: o.TimeFormat = None,
    project_column: Annotated[
        str | None,
        Option(metavar="COLUMN", help="Each row's project. Default: a column named project."),
    ] = None,
    duplicates: o.Duplicates = None,
    no_header: o.NoHeader = None,
    missing: o.Missing = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    cluster: Annotated[
        str | None, Option(help="slurm, pbs, sge or lsf, as set up under [cluster] in the file.")
    ] = None,
    timeout: Annotated[
        float | None, Option(metavar="SECONDS", help="The most that one step of a cell may take.")
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check everything and print the matrix's size.")
    ] = False,
    replace: Replace = False,
    recompute: Recompute = None,
    verbose: Annotated[bool, Option("--verbose", help="List every feature.")] = False,
    metric: o.Metrics = None,
    out: Annotated[Path | None, Option(help="Also write an HTML report to this file.")] = None,
    format: o.Format = FormatName.table,
) -> None:
    keys = _from_here(o.given(context.params, "dry_run", "metric", "out", "format"), experiment)
    if out is not None:
        check_output(out, "html", store)
    if workers == 0:
        logging.disable(logging.NOTSET)  # a method's own logs are wanted, and there is no Dask
        logging.getLogger("skewbench").disabled = True
    if dry_run:
        show(_size(keys | {"metrics": metric} if metric else keys), format)
    elif context.info_name == "audit":
        with _resumable():
            _finish(skewbench.audit(**keys, metric=metric, out=out), format)
    else:
        with _resumable():
            results = skewbench.run(**keys, metrics=metric or None)
        _summarise(results, metric, out, format)


def _with_flags_of_run(command: Callable[..., None]) -> Callable[..., None]:
    own = dict(inspect.signature(command).parameters)
    shared = inspect.signature(experiment_command).parameters
    flags = [one for name, one in shared.items() if name not in (*own, "dry_run", "format")]
    named = [
        one.replace(kind=one.KEYWORD_ONLY)
        for one in [*own.values(), *flags]
        if one.kind != one.VAR_KEYWORD
    ]
    command.__signature__ = inspect.Signature(named)  # type: ignore[attr-defined]
    return command


@_with_flags_of_run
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
    **flags: Any,
) -> None:
    """Fit the recommended or named pipeline, and score a new file."""
    with _resumable():
        skewbench.predict(**_from_here(o.given(context.params), flags["experiment"]))
    tell(f"Wrote {out}.")


def reproduce(
    context: Context,
    study: Annotated[str, Argument(help="cir, selection, rebalancing or just-in-time.")],
    store: Store = None,
    out: Out = None,
    datasets: Data = None,
    repeats: Repeats = None,
    seed: Seed = None,
    engine: Engine = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    replace: Replace = False,
    recompute: Recompute = None,
    format: o.Format = FormatName.table,
) -> None:
    """Run a packaged study, and print its findings: for cir and selection, beside the published ones."""
    with _resumable():
        _finish(skewbench.reproduce(**_from_here(o.given(context.params, "format"), study)), format)


def _from_here(keys: dict[str, Any], file: str | None) -> dict[str, Any]:
    """Paths in flags start from the working folder, and not from the experiment file's."""
    if file and "test_data" in keys:
        keys["test_data"] = os.path.abspath(os.path.expanduser(keys["test_data"]))
    if file and "datasets" in keys:
        from skewbench.storage.datasets.collections.catalogue import COLLECTIONS

        keys["datasets"] = [
            os.path.abspath(one)
            if one not in COLLECTIONS and (os.path.exists(one) or glob.glob(one, recursive=True))
            else one
            for one in keys["datasets"]
        ]
    return keys


def _size(keys: dict[str, Any]) -> Any:
    from skewbench.api.running import RunOptions, as_experiment
    from skewbench.coordinator.progress import Progress
    from skewbench.matrix.matrix import Matrix

    own = RunOptions.split(keys)[1]
    own.pop("store", None)
    matrix = Matrix(as_experiment(own.pop("experiment", None), own)).checked()
    Progress(verbose=True).describe(matrix)
    table = matrix.size()
    table.attrs["scoreless"] = True
    return table


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        tell(f"\nInterrupted. {_how_to_resume(stop)}")
        raise Exit(130) from None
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
    return f"Finished cells are in the store. To resume, run {command}:\n  skewbench {shlex.join(words)}"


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
    if out:
        tell(f"Wrote {results.report(out, metrics)}.")
    store = shlex.quote(results.store.location)
    if results.store.within(None).manifest().matrices != (results.store.extent,):
        tell(
            f"{store} also holds other runs' cells. The commands below take them all, or a part by --where."
        )
    tell(f"Next: skewbench recommend {store}, skewbench stats {store}, or skewbench report {store}")
    answered = Advice(view, 0.05).answer()
    for paragraph in [*answered.sentences, " ".join(answered.notes)] if answered.sentences else ():
        tell(f"\n{wrapped(paragraph)}".rstrip())
    if "failures" in results.outcome.tables:
        raise Exit(1)
