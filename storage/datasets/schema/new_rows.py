"""Further rows of a data set, read by the rules that it was read by. They need no target."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.datasets.provenance import FileLayout
from skewbench.storage.datasets.readers.cells import tidy, word
from skewbench.storage.datasets.readers.formats import read_table
from skewbench.storage.datasets.readers.frames import read_frame
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.readers.totals import without_totals
from skewbench.storage.datasets.schema.columns import read_columns
from skewbench.storage.datasets.schema.numbers import without_marks
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, counted, listed


class NewRows(NamedTuple):
    features: pd.DataFrame
    others: pd.DataFrame  # the columns that are neither a feature nor the target, as they came
    notes: list[str]


@dataclass(frozen=True)
class RowReader:
    features: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]
    target: str
    layout: FileLayout

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        provenance = dataset.provenance
        return cls(dataset.features, dataset.categories, provenance.target, provenance.layout)

    def _options(self, textual: Sequence[str] = ()) -> ReadOptions:
        return ReadOptions(
            categorical=[*self.categories, *textual],
            no_header=self.layout.unnamed_columns is not None,
            **self.layout.keys,
        )

    def read(self, source: Path | pd.DataFrame) -> NewRows:
        table = self._table(source)
        others = self._others(table)
        is_parsed = any(not pa.types.is_string(table.columns[i].type) for i in others)
        if is_parsed and not table.originals:
            # A large file's numbers lose their spelling, and the id 007 would become 7.
            names = [table.header[i] if table.has_header else str(i + 1) for i in others]
            table = self._table(source, names)
        features = self._features(table)
        return NewRows(features, _passed_on(table, others), [*table.notes, *self._unseen(features)])

    def features_of(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self._features(self._table(frame))

    def _table(self, source: Path | pd.DataFrame, textual: Sequence[str] = ()) -> RawTable:
        if isinstance(source, pd.DataFrame):
            table = read_frame("The DataFrame", source)
            table.has_header = not all(isinstance(name, int) for name in source.columns)
        else:
            table = read_table(source, self._options(textual))
        table.check_has_rows()
        if not table.has_header and self.layout.unnamed_columns:
            table = replace(table, header=self._numbered(table, self.layout.unnamed_columns))
        return without_totals(table) if isinstance(source, Path) else table

    def _numbered(self, table: RawTable, width: int) -> list[str]:
        """With no header, a column is known by its position, and the target's may be gone."""
        names = [str(position + 1) for position in range(width)]
        for layout in (names, [name for name in names if name != self.target]):
            if len(layout) == len(table.columns):
                return layout
        raise InputError(
            f"{table.origin} has {counted(len(table.columns), 'column')} and no header. It needs "
            f"the {width} columns of the training data, or all of them but the target."
        )

    def _others(self, table: RawTable) -> list[int]:
        known = set(map(plain, [*self.features, self.target]))
        return [
            i
            for i, name in enumerate(table.header)
            if plain(name) not in known and (name or table.words(i).levels)
        ]

    def _features(self, table: RawTable) -> pd.DataFrame:
        present = set(map(plain, table.header))
        if lacking := [f'"{name}"' for name in self.features if plain(name) not in present]:
            raise InputError(
                f"{table.origin} lacks {counted(len(lacking), 'feature')}: {listed(lacking, 40)}."
            )
        options = self._options()
        if marks := options.missing:
            table = replace(
                table, columns=[without_marks(column, marks) for column in table.columns]
            )
        exact = {}
        if len(present) == len(table.header):
            exact = {name: i for i, name in enumerate(table.header)}
        positions = {
            name: exact[name] if name in exact else table.find_one(name) for name in self.features
        }
        numeric = {i for name, i in positions.items() if name not in self.categories}
        as_numbers = replace(table, numeric=numeric, nominal=set(), textual=set())
        numbers = read_columns(as_numbers, numeric, ReadOptions(decimal=options.decimal))
        return pd.DataFrame(
            {
                name: numbers[i].values
                if i in numeric
                else _levels(table.columns[i], self.categories[name])
                for name, i in positions.items()
            }
        )

    def _unseen(self, features: pd.DataFrame) -> list[str]:
        notes = []
        for name, levels in self.categories.items():
            if new := [level for level in features[name].cat.categories if level not in levels]:
                unseen = listed(f'"{level}"' for level in new)
                notes.append(
                    f'in column "{name}", the model has not seen {unseen}, '
                    "and takes the commonest category"
                )
        return notes


def _passed_on(table: RawTable, positions: list[int]) -> pd.DataFrame:
    """These columns in the source's own types or, where it has none, as it spells them."""
    rows = pd.RangeIndex(len(table.columns[0]))
    if table.originals and positions:
        # Only totals are ever left out of a typed table, and they come last.
        columns = table.originals(positions).head(len(rows)).set_axis(rows)
    else:
        columns = pd.DataFrame({i: table.columns[i].to_pylist() for i in positions}, index=rows)
    return columns.set_axis([table.header[i] or "unnamed" for i in positions], axis=1)


def _folded(text: str) -> str:
    """A column of codes with a gap is often saved as 1.0, 2.0."""
    return re.sub(r"(?<=\d)[.,]0+$|\.$", "", text.casefold())


def _levels(column: pa.Array, known: Sequence[str]) -> pd.Categorical:
    """Each cell as the known level that it spells, or else as it is."""
    folded = {_folded(level): level for level in known}

    def level_of(value: object) -> str | None:
        if isinstance(value, str) and tidy(value) in known:  # even "NA", where that was declared
            return tidy(value)
        text = word(value)
        return text if text is None or text in known else folded.get(_folded(text), text)

    encoded = column.dictionary_encode(null_encoding="encode")
    levels = np.array(list(map(level_of, encoded.dictionary.to_pylist())), dtype=object)
    return pd.Categorical(levels[encoded.indices.to_numpy()])
