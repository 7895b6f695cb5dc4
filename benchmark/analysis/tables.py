"""What the analysis hands back."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


def titled(
    frame: pd.DataFrame, title: str, notes: Iterable[str] = (), **attrs: Any
) -> pd.DataFrame:
    frame = frame.reset_index(drop=True)
    frame.attrs = {"title": title, "notes": list(dict.fromkeys(notes)), **attrs}
    return frame


def labelled(frame: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    """The frame with a column for each label: those that tell rows apart first, conventions last."""
    last = {name: labels[name] for name in ("protocol", "aggregate") if name in labels}
    first = {name: value for name, value in labels.items() if name not in last}
    return frame.assign(**first, **last)[[*first, *frame.columns, *last]]


@dataclass
class Findings:
    """Sentences, and the tables behind them."""

    sentences: list[str] = field(default_factory=list)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    appendix: list[str] = field(
        default_factory=list
    )  # for people: programs find the same in the tables
    figures: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: list["Findings"]) -> "Findings":
        """Of findings that have the same tables."""
        tables = {
            name: titled(pd.concat([one[name] for one in parts]), **table.attrs)
            for name, table in parts[0].tables.items()
        }
        notes = dict.fromkeys(note for one in parts for note in one.notes)
        return cls([sentence for one in parts for sentence in one.sentences], tables, list(notes))

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self.tables[name]
