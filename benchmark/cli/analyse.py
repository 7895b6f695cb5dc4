"""The commands that read a store."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import skewbench
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.cli.flags import flag, with_flags
from skewbench.cli.printing import Format, FormatName, show
from skewbench.cli.scope import (
    ALPHA,
    BY,
    FACTOR,
    HOW_TO_SCORE,
    LOWER_IS_BETTER,
    METRICS,
    SINGLE_METRIC,
    WHERE,
    WHICH_CELLS,
    Metrics,
    scope_of,
)
from skewbench.report.outputs import check_output, figure_kind
from skewbench.report.text import tell

Store = Annotated[str, Argument(metavar="STORE", help="A result store's folder or URL.")]
StoreOrScores = Annotated[
    str, Argument(metavar="STORE", help="A result store, or a CSV of data sets × methods.")
]


def status(store: Store, format: Format = FormatName.table) -> None:
    """Done, failed and missing cells, with causes and tracebacks, and faults of the store's
    files."""
    results = skewbench.Results(store)
    results.store.verify()
    findings = results.status()
    show(findings, format)
    if "faults" in findings.tables:
        raise Exit(1)


@with_flags(METRICS, FACTOR, BY, *WHICH_CELLS, *HOW_TO_SCORE, LOWER_IS_BETTER)
def summary(
    context: Context,
    store: StoreOrScores,
    median: Annotated[bool, Option("--median", help="Give medians with their quartiles.")] = False,
    *,
    format: Format = FormatName.table,
) -> None:
    """Mean ± SD across data sets or, with --by dataset, across folds."""
    show(skewbench.Results(store).summary(**scope_of(context)), format)


@with_flags(SINGLE_METRIC, FACTOR, BY, *WHICH_CELLS, *HOW_TO_SCORE, LOWER_IS_BETTER)
def scores(context: Context, store: StoreOrScores, *, format: Format = FormatName.table) -> None:
    """One wide table of data sets × methods, with each data set's best marked."""
    show(skewbench.Results(store).scores(**scope_of(context)), format)


@with_flags(METRICS, FACTOR, BY, *WHICH_CELLS, *HOW_TO_SCORE)
def gains(
    context: Context,
    store: Store,
    baseline: Annotated[str, Option(help="The method to gain over.")] = "none",
    *,
    format: Format = FormatName.table,
) -> None:
    """Each method's gain, against the data sets' imbalance and events per variable."""
    show(skewbench.Results(store).gains(**scope_of(context)), format)


@with_flags(FACTOR, *WHICH_CELLS)
def classes(context: Context, store: Store, *, format: Format = FormatName.table) -> None:
    """Each class's recall, and the confusion matrices."""
    show(skewbench.Results(store).classes(**scope_of(context)), format)


@with_flags(METRICS, BY, FACTOR, ALPHA, *WHICH_CELLS, *HOW_TO_SCORE, LOWER_IS_BETTER)
def compare(
    context: Context,
    store: StoreOrScores,
    baseline: Annotated[str, Option(help="The method to compare the others with.")],
    tolerance: Annotated[float, Option(help="Scores this close count as equal.")] = 1e-9,
    *,
    format: Format = FormatName.table,
) -> None:
    """On how many data sets each method is better than a baseline, equal, or worse."""
    show(skewbench.Results(store).compare(**scope_of(context)), format)


@with_flags(METRICS, BY, FACTOR, ALPHA, *WHICH_CELLS, *HOW_TO_SCORE, LOWER_IS_BETTER)
def stats(
    context: Context,
    store: StoreOrScores,
    test: Annotated[
        str | None, Option(help=f"{', '.join(TESTS)}. Default: the sound one for the design.")
    ] = None,
    control: Annotated[
        str | None, Option("--control", "--baseline", help="The method to test the others against.")
    ] = None,
    rope: Annotated[
        float | None,
        Option(help="For bayes: differences this small are of no practical matter. Default: 0.01."),
    ] = None,
    *,
    format: Format = FormatName.table,
) -> None:
    """Test whether the methods differ, and which."""
    show(skewbench.Results(store).stats(**scope_of(context)), format)


@with_flags(METRICS, ALPHA, WHERE, *HOW_TO_SCORE)
def recommend(context: Context, store: Store, *, format: Format = FormatName.table) -> None:
    """The best pipeline on each data set and overall, with its score corrected for being the
    best."""
    show(skewbench.Results(store).recommend(**scope_of(context)), format)


@with_flags(*WHICH_CELLS)
def importance(
    context: Context,
    store: Store,
    baseline: Annotated[
        str | None, Option(help="The balancer to set ranks against. Default: none.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Also draw them in this .pdf, .svg or .png file.")
    ] = None,
    *,
    format: Format = FormatName.table,
) -> None:
    """The features by permutation importance, after run --importance."""
    if out:
        check_output(out, figure_kind(out))
    results = skewbench.Results(store)
    scope = scope_of(context, "baseline", "out")
    show(results.importance(baseline, **scope), format)
    if out:
        results.figure("importance", **scope).write(out)
        tell(f"Wrote {out}.")


@with_flags(METRICS, BY, FACTOR, ALPHA, *WHICH_CELLS, *HOW_TO_SCORE)
def report(
    context: Context,
    store: Store,
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
    figures: Annotated[
        Path | None, Option(help="A folder for each figure as PDF, SVG and PNG.")
    ] = None,
    baseline: Annotated[
        str | None, Option(help="The method to count against. Default: none, or the first.")
    ] = None,
) -> None:
    """Write one self-contained HTML report. Its figures show the first metric."""
    tell(f"Wrote {skewbench.Results(store).report(**scope_of(context))}.")


@with_flags(
    SINGLE_METRIC,
    flag("baseline", str, "For differences and gain. Default: none."),
    BY,
    FACTOR,
    ALPHA,
    *WHICH_CELLS,
    *HOW_TO_SCORE,
    LOWER_IS_BETTER,
)
def figure(
    context: Context,
    store: StoreOrScores,
    kind: Annotated[
        str,
        Argument(
            help=(
                "differences, critical-difference, scott-knott, gain, box, bars, heat-map, roc, "
                "precision-recall, calibration, decision-curve, threshold, confusion, "
                "class-recall, series, importance, features or cost."
            )
        ),
    ],
    out: Annotated[Path, Option(help="A .pdf, .svg or .png file.")],
) -> None:
    """Write one of the report's figures."""
    check_output(out, figure_kind(out))
    drawn = skewbench.Results(store).figure(**scope_of(context, "out"))
    drawn.write(out)
    tell(f"Wrote {out}. {drawn.caption}")


def export(
    store: Store,
    out: Annotated[Path, Option(help="The zip file to write.")] = Path("package.zip"),
    metric: Metrics = None,
    include: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A data or code file of yours to add.")
    ] = None,
) -> None:
    """Write one zip for a paper's reviewers: the experiment, results, tables and figures."""
    written = skewbench.Results(store).export(out, metric, include=include or ())
    tell("\n".join([*written.sentences, *written.notes]))


def query(
    store: Store,
    sql: Annotated[str, Argument(metavar="SQL")],
    format: Format = FormatName.table,
) -> None:
    """Run one SELECT on the tables results, predictions, importances, tracebacks, datasets and
    runs."""
    show(skewbench.Results(store).query(sql), format)
