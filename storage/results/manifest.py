"""`store.json`: what each name in a store means, and which cells were asked for."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from skewbench.storage.errors import InputError
from skewbench.storage.privacy import veiled
from skewbench.storage.results.extent import Extent
from skewbench.storage.results.keys import AXES, positions

FORMAT = 1
Meaning = dict[str, Any]  # everything that a name's results depend on, as JSON


class Name(NamedTuple):
    axis: str
    name: str

    def __str__(self) -> str:
        return "the experiment" if self == SETTINGS else f'{self.axis} "{self.name}"'


Meanings = Mapping[Name, Meaning]
SETTINGS = Name("experiment", "settings")


@dataclass(frozen=True)
class Settings:
    """The meaning that all cells of a store share."""

    seed: int
    scheme: str
    folds: int
    order: str
    preprocess: list[Meaning]
    shuffle_labels: bool
    shuffle_times: bool
    scheme_keys: dict[str, Any]  # those that are set, such as `gap`

    @classmethod
    def of(cls, meaning: Meaning) -> Self:
        keys: Meaning = {"shuffle_times": False} | meaning
        general = {key.name: keys.pop(key.name) for key in fields(cls) if key.name in keys}
        keys.pop("packages", None)
        return cls(**general, scheme_keys={key: keys[key] for key in keys if keys[key] is not None})

    def as_meaning(self) -> Meaning:
        """With the keys that format 1 began with, and later ones only where they are set."""
        meaning: Meaning = {"test_size": None} | asdict(self)
        meaning |= meaning.pop("scheme_keys")
        if not self.shuffle_times:
            del meaning["shuffle_times"]
        return meaning


def as_stored(value: Any) -> Any:
    """A meaning as it comes back from the store: plain JSON that shows no folder."""
    if isinstance(value, Mapping):
        return {veiled(str(key)): as_stored(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_stored(item) for item in value]
    return veiled(value) if isinstance(value, str) else value


def _without_library_engine(meaning: Meaning) -> Meaning:
    """A method's library needs no mention, so its meaning stays when it gains a compiled form."""
    return {key: value for key, value in meaning.items() if (key, value) != ("engine", "sklearn")}


def changed_keys(old: Meaning, new: Meaning) -> list[str]:
    """The first stores have no packages on record, and that alone is no change."""
    keys = [key for key in old | new if key in old or key != "packages"]
    return [key for key in keys if old.get(key, ...) != new.get(key, ...)]


def rows_with(names: Collection[Name], table: pa.Table) -> np.ndarray:
    """Which rows depend on any of these names."""
    rows = np.full(len(table), SETTINGS in names)
    for axis in AXES:
        if on_axis := [name.name for name in names if name.axis == axis]:
            rows |= positions(table, axis, on_axis) >= 0
    return rows


def meanings_in(nested: Mapping[str, Mapping[str, Meaning]]) -> dict[Name, Meaning]:
    """The way back from `by_axis`."""
    return {
        Name(axis, name): as_stored(_without_library_engine(meaning))
        for axis, named in nested.items()
        for name, meaning in named.items()
    }


def by_axis(meanings: Meanings) -> dict[str, dict[str, Meaning]]:
    nested: dict[str, dict[str, Meaning]] = {}
    for (axis, name), meaning in meanings.items():
        nested.setdefault(axis, {})[name] = meaning
    return nested


@dataclass(frozen=True)
class Manifest:
    run: str  # the last one, whose unmerged parts count
    meanings: Meanings = field(default_factory=dict)
    matrices: tuple[Extent, ...] = ()
    cost_ratio: float | None = None  # the last that a run gave. No cell depends on it
    makers: frozenset[str] = frozenset()  # the runs whose rows it holds
    to_recompute: frozenset[Name] = frozenset()  # asked for by a run that did not get to the end
    switching: frozenset[Name] = frozenset()  # whose successors are whole, and are being moved in

    @classmethod
    def parse(cls, content: bytes, origin: str) -> Self:
        try:
            keys = json.loads(content)
            if keys["format"] <= FORMAT:
                return cls(
                    keys["run"],
                    meanings_in(keys["meanings"]),
                    tuple(map(Extent.from_json, keys["matrices"])),
                    keys.get("cost_ratio"),
                    frozenset(keys.get("makers", ())),
                    frozenset(map(Name._make, keys.get("to_recompute", ()))),
                    frozenset(map(Name._make, keys.get("switching", ()))),
                )
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{origin} is damaged, or is not skewbench's: {error!r}") from error
        raise InputError(
            f"{origin}: the store has format {keys['format']}, "
            f"and this skewbench reads format {FORMAT}. "
            "Upgrade skewbench."
        )

    def encoded(self) -> bytes:
        keys = {
            "format": FORMAT,
            "run": self.run,
            "meanings": by_axis(self.meanings),
            "matrices": [extent.to_json() for extent in self.matrices],
            "cost_ratio": self.cost_ratio,
            "makers": sorted(self.makers),
            "to_recompute": sorted(self.to_recompute),
            "switching": sorted(self.switching),
        }
        return json.dumps(keys, indent=1).encode()

    @property
    def settings(self) -> Settings:
        return Settings.of(self.meanings[SETTINGS])

    @property
    def protocols(self) -> list[str]:
        return list(dict.fromkeys(extent.protocol for extent in self.matrices))

    def names(self, axis: str) -> list[str]:
        return [known.name for known in self.meanings if known.axis == axis]

    def is_multiclass(self, dataset: str) -> bool:
        return "classes" in self.meanings.get(Name("dataset", dataset), {})

    def original(self, dataset: str) -> str:
        """The data set that this one is a variant of, or else itself."""
        return str(self.meanings.get(Name("dataset", dataset), {}).get("variant of", dataset))

    def grown(self, run: str, meanings: Meanings, extents: Iterable[Extent]) -> Self:
        matrices: Sequence[Extent] = self.matrices
        for extent in extents:
            matrices = [*(earlier for earlier in matrices if not extent.covers(earlier)), extent]
        return replace(
            self,
            run=run,
            meanings={**self.meanings, **meanings},
            matrices=tuple(matrices),
            makers=self.makers | {run},
        )

    def without(self, names: Collection[Name]) -> Self:
        """Once the rows of these names are gone. With other settings, no name is left."""
        return replace(self, meanings={}, matrices=()) if SETTINGS in names else self

    def within(self, extent: Extent) -> Self:
        """The manifest of only those cells, with the names in their order."""
        names = [SETTINGS, *(Name(axis, name) for axis in AXES for name in extent.names(axis))]
        return replace(
            self,
            meanings={name: self.meanings[name] for name in names if name in self.meanings},
            matrices=tuple(filter(None, map(extent.overlap, self.matrices))),
        )
