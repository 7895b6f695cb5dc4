"""In a store, one name has one meaning, and a result is deleted only for its successor."""

import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from skewbench.matrix.matrix import Matrix
from skewbench.storage.errors import InputError, counted, listed, unknown
from skewbench.storage.results.keys import AXES, FACTORS, is_finished
from skewbench.storage.results.manifest import (
    SETTINGS,
    Manifest,
    Meaning,
    Meanings,
    Name,
    changed_keys,
    rows_with,
)
from skewbench.storage.results.naming import RESULTS
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer

MOST_LINES = 20
DIGESTS = {
    "content": "its content",
    "source": "its source code",
    "training content": "its training data",
}


def named_methods(names: Iterable[str], matrices: Sequence[Matrix]) -> frozenset[Name]:
    methods = {
        (entry.name, Name(factor, entry.name) if factor in FACTORS else SETTINGS)
        for matrix in matrices
        for factor in (*FACTORS, "preprocessor")
        for entry in matrix.experiment.entries(factor)
    }
    if misspelt := set(names) - {name for name, _ in methods}:
        raise InputError(
            unknown("method to recompute", min(misspelt), sorted(name for name, _ in methods))
        )
    return frozenset(method for name, method in methods if name in names)


def is_known(meanings: Meanings, store: Store) -> bool:
    if not store.exists():
        return False
    manifest = store.manifest()
    is_unchanged = all(manifest.meanings.get(name) == meaning for name, meaning in meanings.items())
    return is_unchanged and manifest.to_recompute.isdisjoint(meanings)


def meanings_of(matrices: Sequence[Matrix]) -> Meanings:
    """Of the matrices that one command runs in turn, on one store."""
    return {name: meaning for matrix in matrices for name, meaning in matrix.meanings.items()}


class Outdated(NamedTuple):
    """The names whose stored cells must go."""

    names: frozenset[Name]
    have_results: bool  # and not only failures


def outdated_names(
    store: Store, manifest: Manifest, matrices: Sequence[Matrix], may_replace: bool
) -> Outdated:
    """It refuses a change that was not asked for, or that would lose cells."""
    meanings = meanings_of(matrices)
    known = {name: manifest.meanings[name] for name in meanings if name in manifest.meanings}
    changes = {name: text for name in known if (text := _difference(known[name], meanings[name]))}
    causes = changes | dict.fromkeys(manifest.to_recompute & known.keys(), "it is to be recomputed")
    stake = _stake(store, causes, matrices) if causes else _Stake()
    if stake.lost or not (may_replace or stake.names <= manifest.to_recompute):
        raise _refusal(store, causes, stake)
    return Outdated(frozenset(causes), bool(stake.names))


def adopt(writer: Writer, matrices: Sequence[Matrix], dropped: frozenset[Name]) -> list[str]:
    """Make the store that of these matrices, without the rows of some names. Returns notes."""
    meanings, earlier = meanings_of(matrices), writer.manifest
    if dropped:
        writer.drop(lambda table: rows_with(dropped, table))
    manifest = earlier.without(dropped).grown(
        writer.run, meanings, [matrix.extent for matrix in matrices]
    )
    cost_ratio = matrices[0].experiment.cost_ratio or manifest.cost_ratio
    writer.begin(
        replace(manifest, cost_ratio=cost_ratio, to_recompute=manifest.to_recompute - dropped)
    )
    return [
        f"The store does not tell which version of {listed(meanings[name]['packages'])} "
        "made its results for "
        f"{name}. They are taken to be of the installed one. If they are not, use --recompute."
        for name in meanings.keys() & earlier.meanings.keys() - dropped
        if earlier.meanings[name] != meanings[name]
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

    return "; ".join(map(told, changed_keys(old, new)))


@dataclass
class _Stake:
    """The finished cells of outdated names. A method that has only failed has none."""

    names: set[Name] = field(default_factory=set)
    lost: int = 0  # those that this command would not compute again
    # By column, what the command leaves out.
    lost_in: dict[str, set[object]] = field(default_factory=dict)


def _stake(store: Store, outdated: Collection[Name], matrices: Sequence[Matrix]) -> _Stake:
    stake = _Stake()
    for piece in store.scan(RESULTS, ["status"]):
        finished = piece.filter(rows_with(outdated, piece) & is_finished(piece))
        if not len(finished):
            continue
        stake.names |= {name for name in outdated if rows_with([name], finished).any()}
        lost = finished.filter(
            ~np.any([matrix.extent.holds(finished) for matrix in matrices], axis=0)
        )
        stake.lost += len(lost)
        for column in (*AXES, "protocol", "repeat"):
            asked = {value for matrix in matrices for value in _values(matrix, column)}
            stake.lost_in.setdefault(column, set()).update(
                set(lost[column].unique().to_pylist()) - asked
            )
    return stake


def _values(matrix: Matrix, column: str) -> Iterable[object]:
    others = {"protocol": [matrix.extent.protocol], "repeat": range(matrix.extent.repeats)}
    return others[column] if column in others else matrix.extent.names(column)


def _refusal(store: Store, outdated: dict[Name, str], stake: _Stake) -> InputError:
    lines = [f"- {name}: {change}" for name, change in outdated.items() if name in stake.names]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES:] = [f"- and {len(lines) - MOST_LINES} more"]
    elsewhere = "another store" if SETTINGS in stake.names else "another name or store"
    if stake.lost:
        lacking = [
            f"{column} {listed(sorted(map(str, values)))}"
            for column, values in stake.lost_in.items()
            if values
        ]
        which = f": those of {'; '.join(lacking)}" if lacking else ""
        both = " `skewbench audit` runs both protocols." if stake.lost_in["protocol"] else ""
        advice = (
            f"Replacing them would lose {counted(stake.lost, 'finished cell')} that this run "
            f"does not recompute{which}. Nothing was deleted.\n"
            f"Add those to the run and give --replace, or use {elsewhere}.{both}"
        )
    else:
        advice = f"Add --replace to recompute the cells concerned, or use {elsewhere}."
    return InputError(
        "\n".join([f"{store.location} holds results from before these changes:", *lines, advice])
    )
