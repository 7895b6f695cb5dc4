"""What it takes to repeat a store's cells: its recorded experiments, and the user's files."""

import json
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from skewbench.storage.datasets.collections.catalogue import COLLECTIONS
from skewbench.storage.errors import counted
from skewbench.storage.results.keys import KEY
from skewbench.storage.results.manifest import by_axis
from skewbench.storage.results.naming import RESULTS
from skewbench.storage.results.records import Fragment, Keys, Record, current_records
from skewbench.storage.results.store import Store

FileHashes = dict[str, str | None]  # by their path in a package, with their SHA-256
RECORDED = "recorded.json"


class Repetition:
    def __init__(self, store: Store) -> None:
        self.experiments: dict[str, Keys] = {}  # by path
        self.files: FileHashes = {}
        self.doubts: list[str] = []
        self.sources: dict[str, Fragment] = {}  # by data set
        self.unrecorded: dict[str, Any] | None = None  # what is known of cells with no experiment
        self._described = store.small_table("datasets").to_pylist()
        records = current_records(store)
        for number, record in enumerate(records, 1):
            self._add(record, f"experiment-{number}" if len(records) > 1 else "experiment")
        if cells := _cells_outside(records, store):
            self._add_unrecorded(store, cells)
        self.doubts = list(dict.fromkeys(self.doubts))

    def _add(self, record: Record, stem: str) -> None:
        experiment = record.whole()
        # Its paths start from its folder, so it gets one where an earlier has other such files.
        clashes = any(self.files.get(path, sha) != sha for path, sha in experiment.files.items())
        folder = f"{stem}/" if clashes else ""
        self.experiments[f"{folder}{stem}.toml"] = experiment.keys
        self.files |= _inside(folder, experiment.files)
        self.doubts += experiment.doubts
        for name in record.extent.dataset:
            source = record.sources[record.needs[name][0]]
            self.sources[name] = Fragment(source.keys, _inside(folder, source.files))

    def _add_unrecorded(self, store: Store, cells: int) -> None:
        manifest = store.manifest()
        reading = {
            row["dataset"]: json.loads(row.get("given") or "null") for row in self._described
        }
        self.unrecorded = {
            "matrices": [extent.to_json() for extent in manifest.matrices],
            "meanings": by_axis(manifest.meanings),
            "reading": reading,
        }
        for row in self._described:
            if row["dataset"] not in self.sources:
                self.sources[row["dataset"]] = source = _older_source(row, reading[row["dataset"]])
                self.files = source.files | self.files
        unknown = "each run's cost ratio, and the form in which each method was given"
        if None in reading.values():
            unknown = f"how the data were read, {unknown}"
        self.doubts.append(
            f"The store has no experiment on record for {counted(cells, 'cell')}, "
            "so no experiment file "
            f"repeats them. {RECORDED} has their settings and parameters. Unknown are {unknown}. "
            "To record an experiment, run it again on the store."
        )

    @property
    def data(self) -> pd.DataFrame:
        def origin(source: Fragment) -> Keys:
            file, sha = next(iter(source.files.items()), (source.keys.get("path"), None))
            return {"file": file, "sha256": sha}

        return pd.DataFrame(
            {"dataset": row["dataset"], **origin(self.sources[row["dataset"]])}
            | {column: row[column] for column in ("rows", "positives", "fingerprint")}
            for row in self._described
            if row["dataset"] in self.sources
        )


def _cells_outside(records: list[Record], store: Store) -> int:
    count = 0
    for piece in store.scan(RESULTS, KEY):
        is_outside = np.ones(len(piece), bool)
        for record in records:
            is_outside &= ~record.extent.holds(piece)
        count += int(is_outside.sum())
    return count


def _inside(folder: str, files: FileHashes) -> FileHashes:
    return {folder + path: sha for path, sha in files.items()}


def _older_source(row: Keys, given: Keys | None) -> Fragment:
    """From a data set's description in a store that has no experiment for it."""
    source = PureWindowsPath(row["source"])  # it takes both kinds of slash
    if given is None:
        given = {"collection": source.parent.name if source.parent.name in COLLECTIONS else None}
    if given["collection"]:
        return Fragment({"path": f"{given['collection']}:{given.get('member', row['dataset'])}"})
    files = {source.name: given.get("sha256"), **given.get("other_files", {})}
    return Fragment({}, _inside("data/", files))
