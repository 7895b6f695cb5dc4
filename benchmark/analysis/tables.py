"""What the analysis hands back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import pandas as pd

STYLE = "skewbench.style"  # its key in a table's `attrs`, beside the documented title and notes


class Style(NamedTuple):
    """How a table is laid out. A tuple of plain values, for `to_parquet` writes `attrs` as JSON."""

    verbatim: bool = False  # a query's answer: its own headings, and numbers to six digits
    scoreless: bool = False  # so no note explains its protocol, which stays a column
    hidden: tuple[str, ...] = ()  # the columns that only programs get
    centre: Literal["mean", "median"] | None = None  # of a summary: each metric gets a column
    best_sign: int | None = None  # marks each row's best: 1 for the largest, -1 for the smallest
    protocol: str | None = None  # where no column tells it


PLAIN = Style()
SCORELESS = Style(scoreless=True)


def style_of(table: pd.DataFrame) -> Style:
    """A table that was read back from Parquet holds its style as a list."""
    return Style(*table.attrs.get(STYLE, PLAIN))


def set_style(table: pd.DataFrame, style: Style) -> None:
    table.attrs[STYLE] = style


def titled(
    frame: pd.DataFrame, title: str, notes: Iterable[str] = (), style: Style = PLAIN
) -> pd.DataFrame:
    frame = frame.reset_index(drop=True)
    frame.attrs = {"title": title, "notes": list(dict.fromkeys(notes)), STYLE: style}
    return frame


def labelled(frame: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    """With a column for each label: those that tell rows apart first, and conventions last."""
    last = {name: labels[name] for name in ("protocol", "aggregate") if name in labels}
    first = {name: value for name, value in labels.items() if name not in last}
    return frame.assign(**first, **last)[[*first, *frame.columns, *last]]


@dataclass
class Findings:
    """Sentences, and the tables behind them."""

    sentences: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    appendix: list[str] = field(default_factory=list)  # for people: programs have the tables
    figures: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: list["Findings"]) -> "Findings":
        """Of findings that have the same tables."""
        tables = {}
        for name, first in parts[0].tables.items():
            rows = pd.concat([part[name] for part in parts])
            tables[name] = titled(rows, first.attrs["title"], first.attrs["notes"], style_of(first))
        sentences = [sentence for part in parts for sentence in part.sentences]
        notes = dict.fromkeys(note for part in parts for note in part.notes)
        return cls(sentences, tables, list(notes))

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]
