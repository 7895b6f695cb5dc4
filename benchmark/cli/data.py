"""The commands that come before an experiment."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import skewbench
from skewbench.cli import options as o
from skewbench.cli.options import FormatName, show
from skewbench.report.outputs import write_new
from skewbench.report.text import tell


def list_names(
    kind: Annotated[str | None, Argument(help="Only this kind, such as balancers.")] = None,
    format: o.Format = FormatName.table,
) -> None:
    """The built-in balancers, selectors, classifiers, metrics, tests and studies."""
    show(skewbench.methods(kind), format)


def init(
    file: Annotated[Path, Argument()] = Path("experiment.toml"),
    study: Annotated[str | None, Option("--from", help="Copy this built-in study instead.")] = None,
) -> None:
    """Write a commented experiment file."""
    from skewbench.experiment.toml_file import STUDIES, find_experiment

    template = find_experiment(study) if study else STUDIES / "template.txt"
    write_new(file, template.read_bytes())
    tell(f"Wrote {file}. Edit it, then: skewbench run {shlex.quote(str(file))}")


def list_collections(
    collection: Annotated[str | None, Argument(help="List this one's data sets.")] = None,
    format: o.Format = FormatName.table,
) -> None:
    """The public collections, with their credits."""
    show(skewbench.collections(collection), format)


def inspect(
    context: Context,
    datasets: Annotated[
        list[str], Argument(metavar="DATA...", help="Files, globs or collections.")
    ],
    format: o.Format = FormatName.table,
    target: o.Target = None,
    positive: o.Positive = None,
    ignore: o.Ignore = None,
    keep: o.Keep = None,
    categorical: o.Categorical = None,
    size: o.Size = None,
    time: o.Time = None,
    time_format: o.TimeFormat = None,
    duplicates: o.Duplicates = None,
    no_header: o.NoHeader = None,
    missing: o.Missing = None,
    decimal: o.Decimal = None,
    encoding: o.Encoding = None,
    sheet: o.Sheet = None,
) -> None:
    """Size, imbalance, gaps, duplicates and suspicious columns."""
    show(skewbench.inspect(**o.given(context.params, "format")), format)


def fetch(collections: Annotated[list[str], Argument(metavar="COLLECTION[:NAME]...")]) -> None:
    """Download collections into the cache, and print their files."""
    print(*skewbench.fetch(*collections), sep="\n")
