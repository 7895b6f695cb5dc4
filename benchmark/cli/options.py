"""The options that several commands share, and printing a result."""

import sys
from enum import StrEnum
from typing import Annotated, Any

from typer import Argument, Option

from skewbench.report.text import tell
from skewbench.storage.errors import InputError


class FormatName(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"
    markdown = "markdown"
    latex = "latex"


def _reading(help: str, metavar: str = "COLUMN") -> Any:
    return Option(help=help, metavar=metavar)


Format = Annotated[FormatName, Option("--format", help="How to print tables.")]
StoreArgument = Annotated[str, Argument(metavar="STORE", help="A result store's folder or URL.")]
Scores = Annotated[
    str, Argument(metavar="STORE", help="A result store, or a CSV of data sets × methods.")
]
Metrics = Annotated[
    list[str] | None, Option("--metric", help="A name from `skewbench list`, or module:function.")
]
# A list, so that a second one is refused and does not take the first one's place.
OneMetric = Annotated[list[str] | None, Option("--metric", help="Only one. Default: auc.")]
Factor = Annotated[
    str | None,
    Option(help="balancer, selector, classifier or pipeline. Default: the first that varies."),
]
By = Annotated[
    str | None, Option(help="Compare within each dataset, balancer, selector or classifier.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="AXIS=NAME", help="Keep (=) or leave out (!=) names; * is a wildcard."),
]
Protocol = Annotated[str | None, Option(help="in-fold (the default) or balance-first.")]
Aggregate = Annotated[
    str | None,
    Option(help="How folds become a score: pooled (the default), fold-mean or pooled-scores."),
]
CostRatio = Annotated[
    float | None, Option(metavar="N", help="How many false alarms a miss is worth.")
]
Alpha = Annotated[float | None, Option(help="The significance level. Default: 0.05.")]
Lower = Annotated[bool, Option("--lower-is-better", help="For a CSV of scores.")]

Target = Annotated[str | None, _reading("The column to predict.")]
Positive = Annotated[
    list[str] | None, _reading("A class to set against the rest. Several count together.", "VALUE")
]
Ignore = Annotated[list[str] | None, _reading("A column that is no feature.")]
Keep = Annotated[
    list[str] | None, _reading("A feature that would be left out as an identifier or a leak.")
]
Categorical = Annotated[list[str] | None, _reading("A column whose numbers are categories.")]
Size = Annotated[
    str | None, _reading("The module size, for effort-aware metrics. It may be a sum: la+ld.")
]
Time = Annotated[str | None, _reading("When each row happened.")]
TimeFormat = Annotated[
    str | None, _reading("How its dates are written, such as %d/%m/%Y.", "FORMAT")
]
Duplicates = Annotated[
    str | None, _reading("Equal rows: apart (the default), keep, drop or group.", "HOW")
]
NoHeader = Annotated[
    bool | None,
    Option("--no-header/--header", help="Whether the first row is data, where that is unclear."),
]
Missing = Annotated[
    list[str] | None, _reading("A further mark for a missing value, such as -999.", "MARK")
]
Decimal = Annotated[str | None, _reading("The decimal mark, where a file does not tell.", "MARK")]
Encoding = Annotated[
    str | None, _reading("The text encoding, if not UTF-8, UTF-16 or Windows-1252.", "NAME")
]
Sheet = Annotated[str | None, _reading("The sheet of a workbook.", "NAME")]


def scope_of(params: dict[str, Any], *without: str) -> dict[str, Any]:
    """The options that the user set, as the keywords of `Results`."""
    scope = given(params, "store", "format", "where", *without)
    for condition in params.get("where") or ():
        axis, sign, name = condition.partition("=")
        if not sign:
            raise InputError(
                f'--where takes AXIS=NAME or AXIS!=NAME, as in classifier=knn, not "{condition}".'
            )
        if axis == "protocol":
            if scope.setdefault("protocol", name) != name:
                raise InputError(f"Protocols are never mixed. Give {scope['protocol']} or {name}.")
        else:
            kind = "exclude" if axis.endswith("!") else "where"
            scope.setdefault(kind, {}).setdefault(axis.rstrip("! "), []).append(name.strip())
    return scope


def show(result: Any, format: str) -> None:
    from skewbench.report.formats import FOR_PROGRAMS, Shown, render

    sys.stdout.write(render(result, format))
    sys.stdout.flush()
    for remark in Shown.of(result).remarks() if format in FOR_PROGRAMS else ():
        tell(remark)


def given(params: dict[str, Any], *without: str) -> dict[str, Any]:
    """The options that the user set, so that the rest fall to the experiment file."""
    unset: tuple[Any, ...] = (None, (), [])
    chosen = {
        name: value for name, value in params.items() if name not in without and value not in unset
    }
    return {
        name: list(value) if isinstance(value, tuple) else value for name, value in chosen.items()
    }
