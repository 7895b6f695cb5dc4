"""A table as people read it: rounded, with its conventions in words beneath."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skewbench.analysis.aggregation import AGGREGATES
from skewbench.analysis.labels import capitalised, metric_label

LEAK = (
    "Protocol: balance-first. The data were balanced before splitting, so the test sets hold synthetic rows "
    "and relatives of training rows. These scores overstate what a method does on new data."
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
    if table.attrs.get("verbatim") or table.attrs.get("scoreless"):
        return []
    protocols = set(table["protocol"]) if "protocol" in table else {table.attrs.get("protocol")}
    notes = (
        [LEAK]
        if "balance-first" in protocols
        else ["Protocol: in-fold."]
        if "in-fold" in protocols
        else []
    )
    return notes + [
        f"Aggregate: {name}. {AGGREGATES[name]}"
        for name in dict.fromkeys(table.get("aggregate", ()))
    ]


def lay_out(table: pd.DataFrame) -> Layout:
    attrs = table.attrs
    notes = [*attrs.get("notes", []), *conventions(table)]
    table = table.reset_index() if any(table.index.names) else table.copy()
    table.attrs = {}  # pandas copies them at every step
    if not attrs.get("verbatim"):
        said = [
            name
            for name in ("protocol", "aggregate")
            if name in table and table[name].nunique() <= 1 and not attrs.get("scoreless")
        ]
        table = table.drop(columns=[*said, *attrs.get("hidden", [])], errors="ignore")
    if {"metric", attrs.get("layout"), "n", "best"} <= set(table):
        return _by_metric(table, attrs["layout"], attrs["title"], notes)
    columns = [
        [_text(str(name), value, attrs) for value in column] for name, column in table.items()
    ]
    header = [
        str(name) if attrs.get("verbatim") else HEADINGS.get(name, str(name))
        for name in table.columns
    ]
    numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in table.dtypes]
    best = _best_in_rows(table, numeric, attrs["best"]) if "best" in attrs else set()
    return Layout(
        attrs.get("title", ""), header, [list(row) for row in zip(*columns)], numeric, best, notes
    )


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
    words = (
        heading if " " in heading else heading.replace("_", " ")
    )  # with a space, it may hold a user's name
    return SPELLED.get(heading, capitalised(words))


def in_one_cell(values: Iterable[Any]) -> str:
    return ", ".join(
        f"[{in_one_cell(one)}]" if isinstance(one, np.ndarray) else str(one) for one in values
    )


def _text(column: str, value: Any, attrs: dict[Any, Any]) -> str:
    if isinstance(value, np.ndarray | list):
        return in_one_cell(value)
    if pd.isna(value):
        return BLANK
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return str(value)
    if attrs.get("verbatim"):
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
        rows.setdefault(key, [BLANK] * len(metrics))[column] = _with_spread(row, centre) + (
            "" if even else f" ({row['n']})"
        )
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
