"""What a run was asked, as the keys of an experiment file, with no folder and no code."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from typing import Any, Self

import pyarrow as pa

from skewbench.storage.results.extent import Extent
from skewbench.storage.results.keys import AXES, FACTORS
from skewbench.storage.results.manifest import SETTINGS, Manifest, Meaning, Name
from skewbench.storage.results.naming import EXPERIMENTS
from skewbench.storage.results.store import Store

Keys = dict[str, Any]


def digest_of(meaning: Meaning) -> str:
    return hashlib.sha256(json.dumps(meaning, sort_keys=True).encode()).hexdigest()[:16]


@dataclass
class Fragment:
    """A part of an experiment file, with what else it takes to run it."""

    keys: Keys = field(default_factory=dict)
    # The user's, by path, with their SHA-256.
    files: dict[str, str | None] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)  # what such a file cannot say


@dataclass(frozen=True)
class Record:
    """It is kept in parts, since a later run may give some of its names other meanings."""

    extent: Extent
    settings: Fragment
    sources: dict[str, Fragment]  # by the name that each was loaded under
    needs: dict[str, list[str]]  # each tested data set's sources, its own first
    methods: dict[str, dict[str, Fragment]]  # by factor and name
    digests: dict[str, dict[str, str]]  # of the meanings, by axis and name

    def as_table(self) -> pa.Table:
        return pa.table({"record": [json.dumps(asdict(self))]})

    @classmethod
    def parse(cls, text: str) -> Self:
        def fragments(named: dict[str, Keys]) -> dict[str, Fragment]:
            return {name: Fragment(**fields) for name, fields in named.items()}

        keys = json.loads(text)
        return cls(
            Extent.from_json(keys["extent"]),
            Fragment(**keys["settings"]),
            fragments(keys["sources"]),
            keys["needs"],
            {factor: fragments(named) for factor, named in keys["methods"].items()},
            keys["digests"],
        )

    def still_in(self, manifest: Manifest) -> Self | None:
        """The part whose names mean in the store what they meant to this run."""

        def is_current(name: Name) -> bool:
            meaning = manifest.meanings.get(name)
            return meaning is not None and digest_of(meaning) == self.digests[name.axis][name.name]

        extent = self.extent
        for axis in AXES:
            extent = extent.narrowed(
                axis, (name for name in extent.names(axis) if is_current(Name(axis, name)))
            )
        repeats = [asked.repeats for asked in manifest.matrices if extent.overlap(asked)]
        if not is_current(SETTINGS) or not repeats:
            return None
        return replace(self, extent=replace(extent, repeats=min(extent.repeats, max(repeats))))

    def covers(self, other: "Record") -> bool:
        """Whether running it gives all that the other gives."""
        has_importances = self.settings.keys.get("importance") or not other.settings.keys.get(
            "importance"
        )
        return bool(has_importances) and self.extent.covers(other.extent)

    def _fragments(self) -> dict[str, list[Fragment]]:
        needed = {source for dataset in self.extent.dataset for source in self.needs[dataset]}
        lists = {"datasets": [source for name, source in self.sources.items() if name in needed]}
        for factor in FACTORS:
            lists[f"{factor}s"] = [self.methods[factor][name] for name in self.extent.names(factor)]
        return lists

    def whole(self) -> Fragment:
        """The experiment file."""
        keys = dict(self.settings.keys)
        keys["validation"] = keys["validation"] | {"repeats": self.extent.repeats}
        whole, lists = Fragment(keys), self._fragments()
        for key, fragments in lists.items():
            whole.keys[key] = [fragment.keys for fragment in fragments]
        for fragment in chain(*lists.values(), [self.settings]):
            whole.files |= fragment.files
            whole.doubts += fragment.doubts
        return whole


def records_in(store: Store, *, last: int = 0) -> Iterator[Record]:
    """From the oldest on: all, or the `last` few."""
    for name in store.files.our_files(EXPERIMENTS)[-last:]:
        yield Record.parse(store.read(name)["record"][0].as_py())


def current_records(store: Store) -> list[Record]:
    """The experiments that together give the store's cells, less any that another covers."""
    manifest, kept = store.manifest(), list[Record]()
    for record in filter(None, (record.still_in(manifest) for record in records_in(store))):
        kept = [earlier for earlier in kept if not record.covers(earlier)]
        if not any(earlier.covers(record) for earlier in kept):
            kept.append(record)
    return kept
