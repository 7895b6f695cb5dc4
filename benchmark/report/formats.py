"""Tables and findings as text, CSV, JSON, Markdown, LaTeX and HTML."""

import html
import json
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from rich.cells import cell_len

from skewbench.analysis.tables import Findings
from skewbench.report.layout import LEAK, Layout, conventions, lay_out
from skewbench.report.text import for_latex, for_markdown, for_spreadsheet, one_line, printable
from skewbench.storage.errors import InputError, unknown


@dataclass(repr=False)
class Shown(Findings):
    """Findings that display themselves in a terminal and in a notebook."""

    protocol: str | None = None

    @classmethod
    def of(cls, result: Findings | pd.DataFrame) -> Self:
        return cls(tables={"table": result}) if isinstance(result, pd.DataFrame) else cls(**vars(result))

    def __repr__(self) -> str:
        return render(self)

    def _repr_html_(self) -> str:
        return render(self, "html")

    def remarks(self) -> list[str]:
        """What CSV and JSON have no place for."""
        own = (note for table in self.tables.values() for note in table.attrs.get("notes", []))
        leak = [LEAK] * any(LEAK in conventions(table) for table in self.tables.values())
        return list(dict.fromkeys([*self.sentences, *own, *self.notes, *leak]))


def render(result: Findings | pd.DataFrame, format: str = "table") -> str:
    """Any table or findings of skewbench's as table, csv, json, markdown, latex or html."""
    shown = Shown.of(result)
    if format in FOR_PROGRAMS:
        return FOR_PROGRAMS[format](shown)
    if format not in FOR_PEOPLE:
        raise InputError(unknown("format", format, [*FOR_PEOPLE, *FOR_PROGRAMS]))
    table_of, paragraph_of = FOR_PEOPLE[format]
    # A LaTeX table is pasted alone, so there each one carries every note.
    layouts = [lay_out(table) for table in shown.tables.values()]
    if format == "latex":
        layouts = [replace(one, notes=list(dict.fromkeys([*shown.notes, *one.notes]))) for one in layouts]
    notes = [*shown.notes, *([LEAK] if shown.protocol == "balance-first" else [])]
    said: set[str] = set()
    for layout in layouts[::-1]:
        if format != "latex":
            layout.notes = [note for note in layout.notes if note not in said or note == LEAK]
        said.update(layout.notes)
    blocks = [*map(paragraph_of, shown.sentences), *map(table_of, layouts)]
    return "\n\n".join(blocks + [paragraph_of(note) for note in notes if note not in said]) + "\n"


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    protocol = table.attrs.get("protocol")
    table = table.reset_index() if any(table.index.names) else table
    return table.assign(protocol=protocol) if protocol else table


def _csv(shown: Shown) -> str:
    tables = {name: _flat(table) for name, table in shown.tables.items()}
    if len(tables) == 1:
        table = next(iter(tables.values())).copy()
    else:  # one rectangle, so that any CSV reader takes it
        parts = {name: table.astype(object) for name, table in tables.items()} or {
            "findings": pd.DataFrame({"finding": shown.sentences})
        }
        table = pd.concat(parts, names=["table"]).reset_index(level=0)
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            values = (
                ", ".join(map(str, one)) if isinstance(one, np.ndarray) else one
                for one in table.iloc[:, position]
            )
            table.isetitem(
                position, np.fromiter(map(for_spreadsheet, values), dtype=object, count=len(table))
            )
    return str(table.rename(columns=for_spreadsheet).to_csv(index=False, lineterminator="\n"))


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
        return {key: _plain(one) for key, one in value.items()}
    if isinstance(value, list | np.ndarray):
        return [_plain(one) for one in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if pd.isna(value) or value in (np.inf, -np.inf) else value


def _marked(layout: Layout, escape: Callable[[str], str], mark: str) -> Iterator[list[str]]:
    for r, row in enumerate(layout.rows):
        yield [mark % escape(text) if (r, c) in layout.best else escape(text) for c, text in enumerate(row)]


def _wrapped(text: str) -> str:
    if not sys.stdout.isatty():
        return printable(text)
    width = min(shutil.get_terminal_size().columns, 110)
    return "\n".join(
        textwrap.fill(line, width, break_on_hyphens=False) for line in printable(text).split("\n")
    )


def _text_table(layout: Layout) -> str:
    """No cell is ever cut to fit the terminal, since half a number reads as another number."""
    rows = [list(map(one_line, layout.header)), *_marked(layout, one_line, "*%s")]
    widths = [max(map(cell_len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [
        "  ".join(
            pad + text if right else text + pad
            for text, width, right in zip(row, widths, layout.numeric)
            for pad in [" " * (width - cell_len(text))]
        ).rstrip()
        for row in rows
    ]
    return "\n".join(filter(None, [one_line(layout.title), *lines, *map(_wrapped, layout.notes)]))


def _markdown_table(layout: Layout) -> str:
    rule = ["---:" if right else "---" for right in layout.numeric]
    rows = [list(map(for_markdown, layout.header)), rule, *_marked(layout, for_markdown, "**%s**")]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join(
        filter(
            None,
            [
                layout.title and f"**{for_markdown(layout.title)}**",
                table,
                for_markdown(" ".join(layout.notes)),
            ],
        )
    )


def _latex_table(layout: Layout) -> str:
    header, *rows = (
        " & ".join(row) + r" \\"
        for row in [map(for_latex, layout.header), *_marked(layout, for_latex, r"\textbf{%s}")]
    )
    columns = "".join("r" if right else "l" for right in layout.numeric) or "l"
    caption = for_latex(" ".join([f"{layout.title or 'Results'}.", *layout.notes]))
    opening = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}[htbp]",
        r"\centering\small",
        rf"\caption{{{caption}}}",
    ]
    return "\n".join(
        [
            *opening,
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def html_table(layout: Layout) -> str:
    def line(tag: str, cells: Any) -> str:
        kinds = (' class="number"' if right else "" for right in layout.numeric)
        return "<tr>" + "".join(f"<{tag}{kind}>{text}</{tag}>" for text, kind in zip(cells, kinds)) + "</tr>"

    body = "".join(line("td", row) for row in _marked(layout, html.escape, "<b>%s</b>"))
    return (
        f'<div class="table"><p class="title"><b>{html.escape(layout.title)}</b></p><div class="scroll" '
        'tabindex="0"><table>'
        f"<thead>{line('th', map(html.escape, layout.header))}</thead><tbody>{body}</tbody></table></div>"
        f'<p class="note">{html.escape(" ".join(layout.notes))}</p></div>'
    )


FOR_PROGRAMS = {"csv": _csv, "json": _json}
FOR_PEOPLE: dict[str, tuple[Callable[[Layout], str], Callable[[str], str]]] = {
    "table": (_text_table, _wrapped),
    "markdown": (_markdown_table, for_markdown),
    "latex": (_latex_table, for_latex),
    "html": (html_table, lambda text: f"<p>{html.escape(text)}</p>"),
}
