"""The command line: a thin layer over the Python API."""

import gc
import logging
import signal
import sys
from functools import partial

import typer

from skewbench.cli import analyse, data, execute
from skewbench.report.text import tell
from skewbench.storage.errors import InputError, RunError

plain_app = partial(
    typer.Typer, rich_markup_mode=None, no_args_is_help=True, pretty_exceptions_enable=False
)

app = plain_app(
    help=(
        "Benchmark balancers, selectors and classifiers on imbalanced data. "
        "Start with: skewbench run quickstart"
    ),
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
data_app = plain_app(help="List, inspect and download data sets.")

for name, about in (
    ("run", "Compute the cells that the store lacks, and print a summary."),
    ("audit", "Run both protocols and measure what balancing first inflates."),
):
    app.command(name, help=about)(execute.experiment_command)
for command in (
    analyse.recommend,
    execute.predict,
    execute.reproduce,
    analyse.status,
    analyse.summary,
    analyse.scores,
    analyse.compare,
    analyse.gains,
    analyse.classes,
    analyse.stats,
    analyse.importance,
    analyse.report,
    analyse.figure,
    analyse.export,
    analyse.query,
    data.init,
):
    app.command()(command)
app.command("list")(data.list_names)
app.add_typer(data_app, name="data")
data_app.command("list")(data.list_collections)
data_app.command()(data.inspect)
data_app.command()(data.fetch)


@app.callback(invoke_without_command=True)
def _options(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("skewbench"))
        raise typer.Exit


def main() -> None:
    # A batch system's or a shell's `kill` stops a run as tidily as Ctrl-C does.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    # Our notes come with the tables, and Dask's troubles in our own words.
    logging.disable(logging.ERROR)
    gc.set_threshold(50_000)  # imports make many objects and no garbage
    try:
        app()
    except (InputError, RunError) as error:
        tell(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        gc.freeze()  # spares the interpreter's exit a pass over them
