"""Tables and findings as text, CSV, JSON, Markdown, LaTeX and HTML."""

import html
import json
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from skewbench.analysis.tables import Findings, style_of
from skewbench.report.layout import LEAK, Layout, conventions, in_one_cell, lay_out
from skewbench.report.text import for_latex, for_markdown, is_formula
from skewbench.report.typesetting import (
    html_table,
    latex_table,
    markdown_table,
    text_table,
    wrapped,
)
from skewbench.storage.errors import InputError, unknown


@dataclass(repr=False)
class Shown(Findings):
    """Findings that display themselves in a terminal and in a notebook."""

    protocol: str | None = None

    @classmethod
    def of(cls, result: Findings | pd.DataFrame) -> Self:
        if isinstance(result, pd.DataFrame):
            return cls(tables={"table": result})
        return cls(**vars(result))

    def __repr__(self) -> str:
        return render(self)

    def _repr_html_(self) -> str:
        return render(self, "html")

    def remarks(self) -> list[str]:
        """What CSV and JSON have no place for."""
        tables = self.tables.values()
        table_notes = [note for table in tables for note in table.attrs.get("notes", [])]
        remarks = [*self.sentences, *table_notes, *self.notes]
        if any(LEAK in conventions(table) for table in tables):
            remarks.append(LEAK)
        return list(dict.fromkeys(remarks))


def render(result: Findings | pd.DataFrame, format: str = "table") -> str:
    """A result as text.

    Parameters
    ----------
    result : DataFrame or findings
        Whatever an analysis returned.
    format : {"table", "csv", "json", "markdown", "latex", "html"}
    """
    shown = Shown.of(result)
    if format in FOR_PROGRAMS:
        return FOR_PROGRAMS[format](shown)
    if format not in FOR_PEOPLE:
        raise InputError(unknown("format", format, [*FOR_PEOPLE, *FOR_PROGRAMS]))
    table_of, paragraph_of = FOR_PEOPLE[format]
    # A LaTeX table is pasted alone, so there each one carries every note.
    layouts = [lay_out(table) for table in shown.tables.values()]
    if format == "latex":
        for layout in layouts:
            layout.notes = list(dict.fromkeys([*shown.notes, *layout.notes]))
    notes = [*shown.notes, *shown.appendix]
    if shown.protocol == "balance-first":
        notes.append(LEAK)
    said: set[str] = set()
    for layout in layouts[::-1]:
        if format != "latex":
            layout.notes = [note for note in layout.notes if note not in said or note == LEAK]
        said.update(layout.notes)
    blocks = [*map(paragraph_of, shown.sentences), *map(table_of, layouts)]
    return "\n\n".join(blocks + [paragraph_of(note) for note in notes if note not in said]) + "\n"


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    protocol = style_of(table).protocol
    table = table.reset_index() if any(table.index.names) else table
    return table.assign(protocol=protocol) if protocol else table


def _csv(shown: Shown) -> str:
    tables = {name: _flat(table) for name, table in shown.tables.items()}
    if len(tables) == 1:
        table = next(iter(tables.values()))
    else:  # one rectangle, so that any CSV reader takes it
        parts = {name: table.astype(object) for name, table in tables.items()}
        parts = parts or {"findings": pd.DataFrame({"finding": shown.sentences})}
        table = pd.concat(parts, names=["table"]).reset_index(level=0)
    return guarded_csv(table)[0]


def guarded_csv(table: pd.DataFrame) -> tuple[str, Counter[str]]:
    """The text, and for each column how many cells got an apostrophe so as to be no formula."""
    guarded: Counter[str] = Counter()

    def guard(value: object, column: object) -> object:
        value = in_one_cell(value) if isinstance(value, np.ndarray) else value
        if not is_formula(value):
            return value
        guarded[str(column)] += 1
        return f"'{value}"

    safe = table.rename(columns=lambda name: guard(name, name))
    for position, (name, column) in enumerate(table.items()):
        if not pd.api.types.is_numeric_dtype(column.dtype):
            cells = (guard(value, name) for value in column)
            safe.isetitem(position, np.fromiter(cells, dtype=object, count=len(table)))
    # Python quotes a cell with a carriage return only if lines end in one. Unquoted, the rest of
    # the cell would start a row. So they end in one first, which is then dropped outside quotes.
    parts = safe.to_csv(index=False, lineterminator="\r\n").split('"')
    parts[::2] = [part.replace("\r\n", "\n") for part in parts[::2]]
    return '"'.join(parts), guarded


def _json(shown: Shown) -> str:
    records = {name: _flat(table).to_dict("records") for name, table in shown.tables.items()}
    document = (
        records["table"]
        if list(records) == ["table"]
        else {"findings": shown.sentences, **records, "notes": shown.notes}
    )
    return json.dumps(_plain(document), indent=1, ensure_ascii=False, default=str) + "\n"


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if pd.isna(value) or value in (np.inf, -np.inf) else value


FOR_PROGRAMS = {"csv": _csv, "json": _json}
FOR_PEOPLE: dict[str, tuple[Callable[[Layout], str], Callable[[str], str]]] = {
    "table": (text_table, wrapped),
    "markdown": (markdown_table, for_markdown),
    "latex": (latex_table, for_latex),
    "html": (html_table, lambda text: f"<p>{html.escape(text)}</p>"),
}
