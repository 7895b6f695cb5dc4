"""A laid-out table as plain text, Markdown, LaTeX or HTML."""

import html
import shutil
import sys
import textwrap
from typing import Any

from rich.cells import cell_len

from skewbench.report.layout import Layout
from skewbench.report.text import for_latex, for_markdown, one_line, printable

ROWS_PER_PAGE = 36
# The most characters in a line that each size fits into an article's text width.
LATEX_SIZES = {r"\small": 58, r"\footnotesize": 72, r"\scriptsize": 86}


def wrapped(text: str) -> str:
    if not sys.stdout.isatty():
        return printable(text)
    width = min(shutil.get_terminal_size().columns, 110)
    return "\n".join(
        textwrap.fill(line, width, break_on_hyphens=False) for line in printable(text).split("\n")
    )


def text_table(layout: Layout) -> str:
    """No cell is ever cut to fit the terminal, since half a number reads as another number."""
    rows = [list(map(one_line, layout.header)), *layout.marked(one_line, "*%s")]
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
    return "\n".join(filter(None, [one_line(layout.title), *lines, *map(wrapped, layout.notes)]))


def markdown_table(layout: Layout) -> str:
    rule = ["---:" if right else "---" for right in layout.numeric]
    rows = [list(map(for_markdown, layout.header)), rule, *layout.marked(for_markdown, "**%s**")]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    title = layout.title and f"**{for_markdown(layout.title)}**"
    return "\n\n".join(filter(None, [title, table, for_markdown(" ".join(layout.notes))]))


def html_table(layout: Layout) -> str:
    def line(tag: str, cells: Any) -> str:
        kinds = (' class="number"' if right else "" for right in layout.numeric)
        return (
            "<tr>"
            + "".join(f"<{tag}{kind}>{text}</{tag}>" for text, kind in zip(cells, kinds))
            + "</tr>"
        )

    body = "".join(line("td", row) for row in layout.marked(html.escape, "<b>%s</b>"))
    return (
        f'<div class="table"><p class="title"><b>{html.escape(layout.title)}</b></p>'
        '<div class="scroll" tabindex="0"><table>'
        f"<thead>{line('th', map(html.escape, layout.header))}</thead>"
        f"<tbody>{body}</tbody></table></div>"
        f'<p class="note">{html.escape(" ".join(layout.notes))}</p></div>'
    )


def latex_table(layout: Layout) -> str:
    """Floats that need only booktabs. A table too long for a page goes on in another."""
    lines = [map(for_latex, layout.header), *layout.marked(for_latex, r"\textbf{%s}")]
    header, *rows = (" & ".join(cells) + r" \\" for cells in lines)
    width = sum(max(map(len, column)) + 1 for column in zip(layout.header, *layout.rows))
    size = next((size for size, most in LATEX_SIZES.items() if width <= most), r"\tiny")
    columns = "".join("r" if right else "l" for right in layout.numeric) or "l"
    floats = [r"% Needs \usepackage{booktabs}."]
    for start in range(0, max(len(rows), 1), ROWS_PER_PAGE):
        caption = " ".join(
            [f"{layout.title or 'Results'}{' (continued)' if start else ''}.", *layout.notes]
        )
        if start:
            floats.append(r"\clearpage")
        floats += [
            r"\begin{table}[htbp]",
            rf"\caption{{{for_latex(caption)}}}",
            rf"\centering{size}\setlength{{\tabcolsep}}{{3pt}}",
            rf"\begin{{tabular}}{{{columns}}}",
            r"\toprule",
            header,
            r"\midrule",
            *rows[start : start + ROWS_PER_PAGE],
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    return "\n".join(floats)
