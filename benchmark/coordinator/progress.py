"""What a run tells the user, on stderr."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from skewbench.analysis.tables import Findings
from skewbench.cluster.pool import Done
from skewbench.matrix.matrix import Matrix
from skewbench.report.text import tell
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.errors import counted, listed

LOG_SECONDS = 15
MOST_CAUSES = 10
FEW_FEATURES = 5


class Progress:
    def __init__(self, *, quiet: bool = False, live: bool = True, verbose: bool = False) -> None:
        """A `live` bar takes over the terminal, which a debugger needs for itself."""
        self.quiet, self.may_draw = quiet, live and not quiet and sys.stderr.isatty()
        self.verbose = verbose
        self.said: set[str] = set()
        self.live: Any = None

    def say(self, message: str) -> None:
        if not self.quiet:
            tell(message)

    def say_once(self, message: str) -> None:
        if message not in self.said:
            self.said.add(message)
            self.say(message)

    def describe(self, matrix: Matrix) -> None:
        previous = None
        for dataset in matrix.datasets.values():
            self.say(describe(dataset, previous, verbose=self.verbose))
            previous = dataset
        for note in matrix.notes:
            self.say(note)

    def conclude(self, status: Findings) -> None:
        for name, column, lead in (
            ("warnings", "warning", "Warning"),
            ("failures", "error", "Failed"),
        ):
            rows = (
                status[name][[column, "cells", "datasets"]].to_numpy()
                if name in status.tables
                else []
            )
            for cause, cells, datasets in rows[:MOST_CAUSES]:
                self.say(f"{lead} in {counted(cells, 'cell')} ({datasets}): {cause}")
            if len(rows) > MOST_CAUSES:
                self.say(f"`skewbench status` lists {len(rows) - MOST_CAUSES} more {name}.")
        if "failures" in status.tables:
            self.say(
                "`skewbench status` shows the tracebacks. "
                "With --workers 0, a debugger reaches the methods."
            )
        self.say(status.sentences[0])

    @contextmanager
    def bar(self, cost: float, cells: int) -> Iterator[None]:
        self.total_cost, self.total_cells = cost, cells
        self.cost, self.cells = 0.0, 0
        self.began = self.logged = time.monotonic()
        if not self.may_draw:
            yield
        else:
            from rich import progress
            from rich.console import Console

            columns = progress.BarColumn(), progress.TextColumn("{task.description}")
            with progress.Progress(
                *columns, console=Console(stderr=True), transient=True, refresh_per_second=2
            ) as self.live:
                self.live.add_task("starting workers", total=self.total_cost)
                yield
            self.live = None
        self.say(
            f"Computed {counted(self.total_cells, 'cell')} "
            f"in {time.monotonic() - self.began:.1f} s."
        )

    def advance(self, done: Done) -> None:
        if done.receipt.cannot_write:
            self.say_once(
                f"Results from {done.receipt.host} go through this process: "
                "it cannot write the store."
            )
        if done.receipt.printed:
            self.say_once("What the methods print is not shown. With --workers 0, it is.")
        self.cost, self.cells = self.cost + done.task.cost, self.cells + done.task.n_cells
        now = time.monotonic()
        # By estimated cost and not by cells, because the long tasks come first.
        minutes, seconds = divmod(
            round((now - self.began) * max(self.total_cost / self.cost - 1, 0)), 60
        )
        text = f"{self.cells:,} of {self.total_cells:,} cells, about {minutes}:{seconds:02} left"
        if self.live:
            self.live.update(self.live.task_ids[0], completed=self.cost, description=text)
        elif now - self.logged > LOG_SECONDS:
            self.logged = now
            self.say(text)


def describe(dataset: Dataset, previous: Dataset | None = None, *, verbose: bool = True) -> str:
    """What was taken as the target, the classes and the features."""
    sizes, provenance = dataset.class_sizes, dataset.provenance
    classes = f"{sizes[1]:,} positive ({provenance.target} {provenance.positive})"
    if dataset.is_multiclass:
        each = ", ".join(f"{name}: {size:,}" for name, size in zip(dataset.classes, sizes))
        classes = f"{len(sizes)} classes of {provenance.target} ({each})"
    rows, columns = counted(len(dataset.y), "row"), counted(len(dataset.features), "feature")
    lead = f"{dataset.name}: {rows}, {classes}, {columns}"
    if previous and (previous.features, _guesses(previous)) == (
        dataset.features,
        _guesses(dataset),
    ):
        return "\n  ".join([f"{lead}, as above", *_remarks(dataset)])
    features = listed(dataset.features, len(dataset.features) if verbose else FEW_FEATURES)
    return "\n  ".join([f"{lead}: {features}", *_guesses(dataset), *_remarks(dataset)])


def _remarks(dataset: Dataset) -> list[str]:
    majority = (
        "the positives are the majority, so balancers add negative rows or drop positive ones"
    )
    is_reversed = not dataset.is_multiclass and dataset.y.mean() > 0.5
    remarks = [*dataset.findings.notes, *filter(None, [dataset.findings.copies_note])]
    return [*remarks, majority] if is_reversed else remarks


def _guesses(dataset: Dataset) -> list[str]:
    """These lists are never cut short."""
    lines = []
    if dataset.categories:
        lines.append(f"categorical: {', '.join(dataset.categories)}")
    if dataset.size_column:
        lines.append(f"module size: {dataset.size_column}")
    return lines + [
        f"left out ({reason}): {', '.join(names)}"
        for reason, names in dataset.findings.left_out.items()
    ]
