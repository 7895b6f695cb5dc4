"""A table as people read it: rounded, with its conventions in words beneath."""

from collections.abc import Callable, Iterator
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
            yield [mark % escape(text) if (r, c) in self.best else escape(text) for c, text in enumerate(row)]


def conventions(table: pd.DataFrame) -> list[str]:
    if table.attrs.get("verbatim") or table.attrs.get("scoreless"):
        return []
    protocols = set(table["protocol"]) if "protocol" in table else {table.attrs.get("protocol")}
    notes = (
        [LEAK] if "balance-first" in protocols else ["Protocol: in-fold."] if "in-fold" in protocols else []
    )
    return notes + [
        f"Aggregate: {name}. {AGGREGATES[name]}" for name in dict.fromkeys(table.get("aggregate", ()))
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
    if attrs.get("layout") == "mean ± sd" and {"metric", "mean", "sd", "n", "best"} <= set(table):
        return _mean_and_sd(table, attrs["title"], notes)
    columns = [[_text(str(name), value, attrs) for value in column] for name, column in table.items()]
    header = [str(name) if attrs.get("verbatim") else HEADINGS.get(name, str(name)) for name in table.columns]
    numeric = [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in table.dtypes]
    return Layout(attrs.get("title", ""), header, [list(row) for row in zip(*columns)], numeric, set(), notes)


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


def _text(column: str, value: Any, attrs: dict[Any, Any]) -> str:
    if isinstance(value, np.ndarray | list):
        return ", ".join(map(str, value))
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


def _mean_and_sd(table: pd.DataFrame, title: str, notes: list[str]) -> Layout:
    keys = [name for name in table.columns[: table.columns.get_loc("mean")] if name != "metric"]
    metrics = list(dict.fromkeys(table["metric"]))
    rows: dict[tuple[str, ...], list[str]] = {}
    marked = []
    even = table["n"].nunique() == 1
    for key, metric, mean, sd, n, best in zip(
        map(tuple, table[keys].to_numpy()), *(table[c] for c in ("metric", "mean", "sd", "n", "best"))
    ):
        text = f"{mean:z.3f}" + ("" if pd.isna(sd) else f" ± {sd:.3f}") + ("" if even else f" ({n})")
        rows.setdefault(key, [BLANK] * len(metrics))[metrics.index(metric)] = text
        if best:
            marked.append((key, len(keys) + metrics.index(metric)))
    position = {key: i for i, key in enumerate(rows)}
    size = f"n = {table['n'].iloc[0]}" if even else "n is in brackets"
    return Layout(
        title,
        [*keys, *metrics],
        [[*map(str, key), *cells] for key, cells in rows.items()],
        [False] * len(keys) + [True] * len(metrics),
        {(position[key], column) for key, column in marked},
        [f"The best mean is marked; {size}.", *notes] if rows else notes,
    )
