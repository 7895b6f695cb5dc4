"""The commands that come before an experiment."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import skewbench
from skewbench.cli.flags import flags_for, set_by_user, with_flags
from skewbench.cli.printing import Format, FormatName, show
from skewbench.report.outputs import write_new
from skewbench.report.text import tell
from skewbench.storage.datasets.read_keys import FOR_INSPECTING


def list_names(
    kind: Annotated[str | None, Argument(help="Only this kind, such as balancers.")] = None,
    format: Format = FormatName.table,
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
    format: Format = FormatName.table,
) -> None:
    """The public collections, with their credits."""
    show(skewbench.collections(collection), format)


@with_flags(*flags_for(FOR_INSPECTING).values())
def inspect(
    context: Context,
    datasets: Annotated[
        list[str], Argument(metavar="DATA...", help="Files, globs or collections.")
    ],
    format: Format = FormatName.table,
) -> None:
    """Size, imbalance, gaps, duplicates and suspicious columns."""
    show(skewbench.inspect(**set_by_user(context, "format")), format)


def fetch(collections: Annotated[list[str], Argument(metavar="COLLECTION[:NAME]...")]) -> None:
    """Download collections into the cache, and print their files."""
    print(*skewbench.fetch(*collections), sep="\n")
