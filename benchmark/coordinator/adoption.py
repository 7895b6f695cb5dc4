"""In a store, one name has one meaning, and a result is deleted only to be computed again."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import InputError, counted, listed, unknown
from skewbench.storage.results.keys import AXES, FACTORS, positions
from skewbench.storage.results.manifest import SETTINGS, Manifest, Meaning, Meanings, Name
from skewbench.storage.results.naming import RESULTS
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer

MOST_LINES = 20
DIGESTS = {"content": "its content", "source": "its source code", "training content": "its training data"}


@dataclass(frozen=True)
class Redo:
    """Which stored cells a command may compute again."""

    replace: bool = False  # those whose meaning has changed
    names: frozenset[Name] = frozenset()  # and those of these methods, changed or not


def named_methods(names: Iterable[str], matrices: Sequence[Matrix]) -> frozenset[Name]:
    methods = {
        (entry.name, Name(factor, entry.name) if factor in FACTORS else SETTINGS)
        for matrix in matrices
        for factor in (*FACTORS, "preprocessor")
        for entry in matrix.experiment.entries(factor)
    }
    if misspelt := set(names) - {name for name, _ in methods}:
        raise InputError(unknown("method to recompute", min(misspelt), sorted(name for name, _ in methods)))
    return frozenset(method for name, method in methods if name in names)


def is_known(meanings: Meanings, store: Store) -> bool:
    known = store.manifest().meanings if store.exists() else {}
    return all(known.get(name) == meaning for name, meaning in meanings.items())


def adopt(writer: Writer, matrices: Sequence[Matrix], redo: Redo) -> list[str]:
    """Make the store that of these matrices, which one command runs in turn. Returns notes for the user."""
    manifest = writer.manifest
    meanings = {name: meaning for matrix in matrices for name, meaning in matrix.meanings.items()}
    known = {name: manifest.meanings[name] for name in meanings if name in manifest.meanings}
    changes = {name: text for name in known if (text := _difference(known[name], meanings[name]))}
    outdated = changes | dict.fromkeys(redo.names & known.keys(), "it is to be recomputed")
    if outdated:
        _check(writer.store, outdated, matrices, redo)
        writer.drop(lambda table: _rows_of(table, outdated))
        if SETTINGS in outdated:
            manifest = Manifest(writer.run)
    manifest = manifest.grown(writer.run, meanings, [matrix.extent for matrix in matrices])
    writer.begin(replace(manifest, cost_ratio=matrices[0].experiment.cost_ratio or manifest.cost_ratio))
    return [
        f"The store does not tell which version of {listed(meanings[name]['packages'])} made its results for "
        f"{name}. They are taken to be of the installed one. If they are not, use --recompute."
        for name in known.keys() - outdated.keys()
        if known[name] != meanings[name]
    ]


def _difference(old: Meaning, new: Meaning) -> str:
    def shown(meaning: Meaning, key: str) -> str:
        return json.dumps(meaning[key]) if key in meaning else "unset"

    def told(key: str) -> str:
        if key == "revision":
            return f"skewbench's method went from revision {old.get(key, 1)} to {new.get(key, 1)}"
        if key in DIGESTS:
            return f"{DIGESTS[key]} changed"
        return f"{key} was {shown(old, key)} and is {shown(new, key)}"

    keys = [
        key for key in old | new if key in old or key != "packages"
    ]  # a store may not have them on record
    return "; ".join(told(key) for key in keys if old.get(key, ...) != new.get(key, ...))


def _rows_of(table: pa.Table, names: Iterable[Name]) -> np.ndarray:
    names = set(names)
    rows = np.full(len(table), SETTINGS in names)
    for axis in AXES:
        if own := [one.name for one in names if one.axis == axis]:
            rows |= positions(table, axis, own) >= 0
    return rows


@dataclass
class _Stake:
    """The finished cells of outdated names. A method that has only ever failed has none: it may change."""

    names: set[Name] = field(default_factory=set)
    lost: int = 0  # those that this command would not compute again
    lost_in: dict[str, set[object]] = field(default_factory=dict)  # by column, what the command leaves out


def _stake(store: Store, outdated: Iterable[Name], matrices: Sequence[Matrix]) -> _Stake:
    stake = _Stake()
    for piece in store.scan(RESULTS, ["status"]):
        finished = piece.filter(_rows_of(piece, outdated) & (positions(piece, "status", ["ok"]) == 0))
        if not len(finished):
            continue
        stake.names |= {name for name in outdated if _rows_of(finished, [name]).any()}
        lost = finished.filter(~np.any([matrix.extent.holds(finished) for matrix in matrices], axis=0))
        stake.lost += len(lost)
        for column in (*AXES, "protocol", "repeat"):
            asked = {value for matrix in matrices for value in _values(matrix, column)}
            stake.lost_in.setdefault(column, set()).update(set(lost[column].unique().to_pylist()) - asked)
    return stake


def _values(matrix: Matrix, column: str) -> Iterable[object]:
    others = {"protocol": [matrix.extent.protocol], "repeat": range(matrix.extent.repeats)}
    return others[column] if column in others else matrix.extent.names(column)


def _check(store: Store, outdated: dict[Name, str], matrices: Sequence[Matrix], redo: Redo) -> None:
    stake = _stake(store, outdated, matrices)
    if not stake.lost and (redo.replace or stake.names <= redo.names):
        return
    lines = [f"- {name}: {change}" for name, change in outdated.items() if name in stake.names]
    lines[MOST_LINES:] = [f"- and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
    elsewhere = "another store" if SETTINGS in stake.names else "another name or store"
    if stake.lost:
        lacking = [
            f"{column} {listed(sorted(map(str, own)))}" for column, own in stake.lost_in.items() if own
        ]
        both = " `skewbench audit` runs both protocols." if stake.lost_in["protocol"] else ""
        advice = (
            f"Replacing them would lose {counted(stake.lost, 'finished cell')} that this run does not "
            f"recompute{': those of ' + '; '.join(lacking) if lacking else ''}. Nothing was deleted.\n"
            f"Add those to the run and give --replace, or use {elsewhere}.{both}"
        )
    else:
        advice = f"Add --replace to recompute the cells concerned, or use {elsewhere}."
    raise InputError(
        "\n".join([f"{store.location} holds results from before these changes:", *lines, advice])
    )
