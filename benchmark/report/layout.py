"""A table as people read it: rounded, with its conventions in words beneath."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import AGGREGATES
from skewbench.analysis.labels import capitalised, metric_label
from skewbench.analysis.tables import Style, style_of

LEAK = (
    "Protocol: balance-first. The data were balanced before splitting, so the test sets hold "
    "synthetic rows and relatives of training rows. These scores overstate what a method does on "
    "new data."
)
BLANK = "–"
HEADINGS = {
    "percent_better": "% better",
    "percent_better_or_equal": "% or equal",
    "cliffs_delta": "Cliff's delta",
}
# The report spells out what the commands keep as the names that programs read.
SPELLED = {
    "dataset": "Data set",
    "ci_low": "Interval from",
    "ci_high": "Interval to",
    "low": "Interval from",
    "high": "Interval to",
    "a": "Method A",
    "b": "Method B",
    "p": "p",
    "n": "n",
    "t": "t",
    "f": "F",
    "df": "df",
    "sd": "SD",
    "sd_over": "SD over",
    "chi2": "χ²",
}


@dataclass
class Layout:
    title: str
    header: list[str]
    rows: list[list[str]]
    numeric: list[bool]
    best: set[tuple[int, int]]  # row and column
    notes: list[str]

    def marked(self, escape: Callable[[str], str], mark: str) -> Iterator[list[str]]:
        """The rows with each cell escaped, and the best ones put in the template `mark`."""
        for r, row in enumerate(self.rows):
            yield [
                mark % escape(text) if (r, c) in self.best else escape(text)
                for c, text in enumerate(row)
            ]


def conventions(table: pd.DataFrame) -> list[str]:
    style = style_of(table)
    if style.verbatim or style.scoreless:
        return []
    protocols = set(table["protocol"]) if "protocol" in table else {style.protocol}
    notes = []
    if "balance-first" in protocols:
        notes.append(LEAK)
    elif "in-fold" in protocols:
        notes.append("Protocol: in-fold.")
    for name in dict.fromkeys(table.get("aggregate", ())):
        notes.append(f"Aggregate: {name}. {AGGREGATES[name]}")
    return notes


def lay_out(table: pd.DataFrame) -> Layout:
    title, style = table.attrs.get("title", ""), style_of(table)
    notes = [*table.attrs.get("notes", []), *conventions(table)]
    table = table.reset_index() if any(table.index.names) else table.copy()
    table.attrs = {}  # pandas copies them at every step
    if not style.verbatim:
        table = table.drop(columns=_unshown(table, style), errors="ignore")
    if style.centre and {"metric", style.centre, "n", "best"} <= set(table):
        return _by_metric(table, style.centre, title, notes)
    columns = [
        [_text(str(name), value, style) for value in column] for name, column in table.items()
    ]
    header = [
        str(name) if style.verbatim else HEADINGS.get(name, str(name)) for name in table.columns
    ]
    numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in table.dtypes]
    best = _best_in_rows(table, numeric, style.best_sign) if style.best_sign else set()
    return Layout(title, header, [list(row) for row in zip(*columns)], numeric, best, notes)


def _unshown(table: pd.DataFrame, style: Style) -> list[str]:
    """The hidden columns, and those whose one value the notes tell."""
    columns = list(style.hidden)
    if not style.scoreless:
        present = [name for name in ("protocol", "aggregate") if name in table]
        columns += [name for name in present if table[name].nunique() <= 1]
    return columns


def _best_in_rows(table: pd.DataFrame, numeric: list[bool], sign: int) -> set[tuple[int, int]]:
    merit = (sign * table.iloc[:, np.flatnonzero(numeric)]).round(12)
    rows, columns = np.nonzero(merit.eq(merit.max(axis=1), axis=0).to_numpy())
    return set(zip(rows.tolist(), np.flatnonzero(numeric)[columns].tolist()))


def spelled_out(table: pd.DataFrame) -> Layout:
    """With labels such as G-mean, for a reader who never saw the commands."""
    if "metric" not in table:
        layout, metrics = lay_out(table), set()
    else:
        labels = table["metric"].map(metric_label).map(capitalised)
        layout, metrics = lay_out(table.assign(metric=labels)), set(labels)
    layout.header = [name if name in metrics else _spelled(name) for name in layout.header]
    return layout


def _spelled(heading: str) -> str:
    # With a space, it may hold a user's name.
    words = heading if " " in heading else heading.replace("_", " ")
    return SPELLED.get(heading, capitalised(words))


def in_one_cell(values: Iterable[Any]) -> str:
    return ", ".join(
        f"[{in_one_cell(value)}]" if isinstance(value, np.ndarray) else str(value)
        for value in values
    )


def _text(column: str, value: Any, style: Style) -> str:
    if isinstance(value, np.ndarray | list):
        return in_one_cell(value)
    if pd.isna(value):
        return BLANK
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if style.verbatim:
        return f"{value:.6g}" if abs(value) < 1e6 else f"{value:.15g}"
    if (column == "p" or column.endswith("_p")) and value < 0.001:
        return "<0.001"
    return f"{value:z.1f}" if "percent" in column or column == "imbalance" else f"{value:z.3f}"


def _with_spread(row: Any, centre: str) -> str:
    if centre == "median":
        return f"{row['median']:z.3f} [{row['q1']:z.3f}, {row['q3']:z.3f}]"
    return f"{row['mean']:z.3f}" + ("" if pd.isna(row["sd"]) else f" ± {row['sd']:.3f}")


def _by_metric(table: pd.DataFrame, centre: str, title: str, notes: list[str]) -> Layout:
    keys = [name for name in table.columns[: table.columns.get_loc(centre)] if name != "metric"]
    metrics = list(dict.fromkeys(table["metric"]))
    rows: dict[tuple[str, ...], list[str]] = {}
    marked = []
    even = table["n"].nunique() == 1
    for row in table.to_dict("records"):
        key, column = tuple(row[name] for name in keys), metrics.index(row["metric"])
        text = _with_spread(row, centre)
        if not even:
            text += f" ({row['n']})"
        rows.setdefault(key, [BLANK] * len(metrics))[column] = text
        if row["best"]:
            marked.append((key, len(keys) + column))
    position = {key: i for i, key in enumerate(rows)}
    size = f"n = {table['n'].iloc[0]}" if even else "n is in brackets"
    return Layout(
        title,
        [*keys, *metrics],
        [[*map(str, key), *cells] for key, cells in rows.items()],
        [False] * len(keys) + [True] * len(metrics),
        {(position[key], column) for key, column in marked},
        [f"The best {centre} is marked; {size}.", *notes] if rows else notes,
    )
