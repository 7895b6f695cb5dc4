"""Printing a result in the format that was asked for."""

import sys
from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from skewbench.report.text import tell


class FormatName(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


Format = Annotated[FormatName, Option("--format", help="How to print tables.")]


def show(result: Any, format: str) -> None:
    from skewbench.report.formats import FOR_PROGRAMS, Shown, render

    sys.stdout.write(render(result, format))
    sys.stdout.flush()
    if format in FOR_PROGRAMS:
        for remark in Shown.of(result).remarks():
            tell(remark)
