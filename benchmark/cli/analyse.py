"""The commands that read a store."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import skewbench
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.cli import options as o
from skewbench.cli.options import FormatName, scope_of, show
from skewbench.report.outputs import check_output, figure_kind
from skewbench.report.text import tell


def status(store: o.StoreArgument, format: o.Format = FormatName.table) -> None:
    """Done, failed and missing cells, with causes and tracebacks, and faults of the store's files."""
    results = skewbench.Results(store)
    results.store.verify()
    show(findings := results.status(), format)
    if "faults" in findings.tables:
        raise Exit(1)


def summary(
    context: Context,
    store: o.Scores,
    median: Annotated[bool, Option("--median", help="Give medians with their quartiles.")] = False,
    metric: o.Metrics = None,
    factor: o.Factor = None,
    by: o.By = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    lower_is_better: o.Lower = False,
    format: o.Format = FormatName.table,
) -> None:
    """Mean ± SD across data sets or, with --by dataset, across folds."""
    show(skewbench.Results(store).summary(**scope_of(context.params)), format)


def scores(
    context: Context,
    store: o.Scores,
    metric: o.OneMetric = None,
    factor: o.Factor = None,
    by: o.By = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    lower_is_better: o.Lower = False,
    format: o.Format = FormatName.table,
) -> None:
    """One wide table of data sets × methods, with each data set's best marked."""
    show(skewbench.Results(store).scores(**scope_of(context.params)), format)


def gains(
    context: Context,
    store: o.StoreArgument,
    baseline: Annotated[str, Option(help="The method to gain over.")] = "none",
    metric: o.Metrics = None,
    factor: o.Factor = None,
    by: o.By = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    format: o.Format = FormatName.table,
) -> None:
    """Each method's gain, against the data sets' imbalance and events per variable."""
    show(skewbench.Results(store).gains(**scope_of(context.params)), format)


def classes(
    context: Context,
    store: o.StoreArgument,
    factor: o.Factor = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    format: o.Format = FormatName.table,
) -> None:
    """Each class's recall, and the confusion matrices."""
    show(skewbench.Results(store).classes(**scope_of(context.params)), format)


def compare(
    context: Context,
    store: o.Scores,
    baseline: Annotated[str, Option(help="The method to compare the others with.")],
    tolerance: Annotated[float, Option(help="Scores this close count as equal.")] = 1e-9,
    metric: o.Metrics = None,
    by: o.By = None,
    factor: o.Factor = None,
    alpha: o.Alpha = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    lower_is_better: o.Lower = False,
    format: o.Format = FormatName.table,
) -> None:
    """On how many data sets each method is better than a baseline, equal, or worse."""
    show(skewbench.Results(store).compare(**scope_of(context.params)), format)


def stats(
    context: Context,
    store: o.Scores,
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
    metric: o.Metrics = None,
    by: o.By = None,
    factor: o.Factor = None,
    alpha: o.Alpha = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    lower_is_better: o.Lower = False,
    format: o.Format = FormatName.table,
) -> None:
    """Test whether the methods differ, and which."""
    show(skewbench.Results(store).stats(**scope_of(context.params)), format)


def recommend(
    context: Context,
    store: o.StoreArgument,
    metric: o.Metrics = None,
    alpha: o.Alpha = None,
    where: o.Where = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    format: o.Format = FormatName.table,
) -> None:
    """The best pipeline on each data set and overall, with its score corrected for being the best."""
    show(skewbench.Results(store).recommend(**scope_of(context.params)), format)


def importance(
    context: Context,
    store: o.StoreArgument,
    baseline: Annotated[
        str | None, Option(help="The balancer to set ranks against. Default: none.")
    ] = None,
    out: Annotated[
        Path | None, Option(help="Also draw them in this .pdf, .svg or .png file.")
    ] = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    format: o.Format = FormatName.table,
) -> None:
    """The features by permutation importance, after run --importance."""
    if out:
        check_output(out, figure_kind(out))
    results, scope = skewbench.Results(store), scope_of(context.params, "baseline", "out")
    show(results.importance(baseline, **scope), format)
    if out:
        results.figure("importance", **scope).write(out)
        tell(f"Wrote {out}.")


def report(
    context: Context,
    store: o.StoreArgument,
    out: Annotated[Path, Option(help="The HTML file to write.")] = Path("report.html"),
    figures: Annotated[
        Path | None, Option(help="A folder for each figure as PDF, SVG and PNG.")
    ] = None,
    baseline: Annotated[
        str | None, Option(help="The method to count against. Default: none, or the first.")
    ] = None,
    metric: o.Metrics = None,
    by: o.By = None,
    factor: o.Factor = None,
    alpha: o.Alpha = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
) -> None:
    """Write one self-contained HTML report. Its figures show the first metric."""
    tell(f"Wrote {skewbench.Results(store).report(**scope_of(context.params))}.")


def figure(
    context: Context,
    store: o.Scores,
    kind: Annotated[
        str,
        Argument(
            help=(
                "differences, critical-difference, scott-knott, gain, box, bars, heat-map, roc, "
                "precision-recall, calibration, decision-curve, threshold, confusion, class-recall, series, "
                "importance, features or cost."
            )
        ),
    ],
    out: Annotated[Path, Option(help="A .pdf, .svg or .png file.")],
    metric: o.OneMetric = None,
    baseline: Annotated[str | None, Option(help="For differences and gain. Default: none.")] = None,
    by: o.By = None,
    factor: o.Factor = None,
    alpha: o.Alpha = None,
    where: o.Where = None,
    protocol: o.Protocol = None,
    aggregate: o.Aggregate = None,
    cost_ratio: o.CostRatio = None,
    lower_is_better: o.Lower = False,
) -> None:
    """Write one of the report's figures."""
    check_output(out, figure_kind(out))
    drawn = skewbench.Results(store).figure(**scope_of(context.params, "out"))
    drawn.write(out)
    tell(f"Wrote {out}. {drawn.caption}")


def export(
    store: o.StoreArgument,
    out: Annotated[Path, Option(help="The zip file to write.")] = Path("package.zip"),
    metric: o.Metrics = None,
    include: Annotated[
        list[Path] | None, Option(metavar="FILE", help="A data or code file of yours to add.")
    ] = None,
) -> None:
    """Write one zip for a paper's reviewers: the experiment, results, tables and figures."""
    written = skewbench.Results(store).export(out, metric, include=include or ())
    tell("\n".join([*written.sentences, *written.notes]))


def query(
    store: o.StoreArgument,
    sql: Annotated[str, Argument(metavar="SQL")],
    format: o.Format = FormatName.table,
) -> None:
    """Run one SELECT on the tables results, predictions, importances, tracebacks, datasets and runs."""
    show(skewbench.Results(store).query(sql), format)
