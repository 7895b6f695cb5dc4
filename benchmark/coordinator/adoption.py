"""In a store, one name has one meaning."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from skewbench.storage.errors import InputError
from skewbench.storage.results.keys import FACTORS
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer

Meanings = dict[str, dict[str, dict[str, Any]]]
DIGESTS = {"content": "its content", "source": "its source code", "training content": "its training data"}


def is_known(meanings: Meanings, store: Store) -> bool:
    known = store.manifest()["meanings"] if store.exists() else {}
    return all(
        known.get(axis, {}).get(name) == one for axis in meanings for name, one in meanings[axis].items()
    )


def adopt(writer: Writer, meanings: Meanings, extent: dict[str, Any], *, replace: bool) -> None:
    """Make the store this experiment's, dropping what a changed name left there if `replace` allows."""
    known, matrices = writer.manifest["meanings"], writer.manifest["matrices"]
    meanings = json.loads(json.dumps(meanings))
    changed = {
        (axis, name): _difference(known[axis][name], meaning)
        for axis, named in meanings.items()
        for name, meaning in named.items()
        if known.get(axis, {}).get(name, meaning) != meaning
    }
    if changed:
        if not replace and (harmful := [key for key in changed if _has_results(writer, key)]):
            lines = [f"- {_label(*key)}: {changed[key]}" for key in harmful]
            raise InputError(
                f"{writer.store.location} holds results from before these changes:\n"
                + "\n".join(lines[:20] + [f"- and {len(lines) - 20} more"] * (len(lines) > 20))
                + "\nAdd --replace to recompute the cells concerned, or use another name or store."
            )
        writer.drop(lambda table: np.any([_rows_of(table, key) for key in changed], axis=0))
        if ("experiment", "settings") in changed:
            known, matrices = {}, []
    merged = {axis: known.get(axis, {}) | named for axis, named in meanings.items()}
    writer.begin(merged, [one for one in matrices if not _within(one, extent)] + [extent])


def _label(axis: str, name: str) -> str:
    return "the experiment" if axis == "experiment" else f'{axis} "{name}"'


def _difference(old: dict[str, Any], new: dict[str, Any]) -> str:
    def shown(meaning: dict[str, Any], key: str) -> str:
        return json.dumps(meaning[key]) if key in meaning else "unset"

    return "; ".join(
        f"{DIGESTS[key]} changed"
        if key in DIGESTS
        else f"{key} was {shown(old, key)} and is {shown(new, key)}"
        for key in old | new
        if old.get(key, ...) != new.get(key, ...)
    )


def _rows_of(table: pa.Table, key: tuple[str, str]) -> np.ndarray:
    axis, name = key
    if axis == "experiment":
        return np.ones(len(table), dtype=bool)
    return np.asarray(pc.equal(table[axis].cast(pa.string()), name))


def _has_results(writer: Writer, key: tuple[str, str]) -> bool:
    """A method that has only ever failed may change freely: there is nothing to mix."""
    pieces = writer.store.scan("results", ["status"])
    return any((_rows_of(piece, key) & _rows_of(piece, ("status", "ok"))).any() for piece in pieces)


def _within(small: dict[str, Any], large: dict[str, Any]) -> bool:
    return (
        small["protocol"] == large["protocol"]
        and small["repeats"] <= large["repeats"]
        and all(set(small[axis]) <= set(large[axis]) for axis in ("dataset", *FACTORS))
    )
