"""A store's permutation importances, as findings."""

from collections.abc import Iterator

import pandas as pd

from skewbench.analysis.aggregation import PIPELINE
from skewbench.analysis.importance import Importance, on_dataset, over_datasets, rank_shifts
from skewbench.analysis.notes import Caveat
from skewbench.analysis.tables import Findings, Style, labelled, titled
from skewbench.scores import store_frames
from skewbench.scores.recommendation import OVERALL
from skewbench.scores.view import View
from skewbench.storage.errors import InputError, listed
from skewbench.tasks.methods.method import Effect

ABOUT = (
    "A feature's importance is the AUC that is lost when it is shuffled in the test rows, as a "
    "mean over the pipelines. Features that stand in for one another share theirs, so each can "
    "look small."
)
SHIFTS = (
    "A shift is the number of places that a feature moves. Spearman's correlation is 1 if none "
    "moves."
)
TOP_NAMED = 3


def importances(view: View) -> dict[str, Importance]:
    """By data set. If all have the same features, their mean comes first."""
    found = {
        name: on_dataset(cells) for name, cells in _cells(view) if cells["importance"].notna().any()
    }
    shapes = {
        (frozenset(importance.means.index), frozenset(importance.means.columns))
        for importance in found.values()
    }
    if len(found) > 1 and len(shapes) == 1 and OVERALL not in found:
        return {OVERALL: over_datasets(list(found.values()))} | found
    return found


def importances_by(view: View, factor: str) -> Iterator[tuple[str, Importance]]:
    """For each data set and each level of a factor, with that level."""
    for _, cells in _cells(view):
        for level, of_level in cells.dropna(subset="importance").groupby(factor, observed=True):
            yield str(level), on_dataset(of_level)


def _cells(view: View) -> Iterator[tuple[str, pd.DataFrame]]:
    """Of the selectors and classifiers that have every fold's importances with every balancer."""
    for dataset, asked in view.pipelines.groupby("dataset", observed=True):
        columns = ["feature", "importance"]
        pieces = list(
            store_frames.pieces(view.store, columns, view.protocol, dataset, "importances")
        )
        if not pieces:
            continue
        cells = asked[[*PIPELINE, "repeats"]].merge(store_frames.stacked(pieces), on=PIPELINE)
        cells = cells[cells["repeat"] < cells["repeats"]]
        folds = (
            cells.drop_duplicates([*PIPELINE, "repeat", "fold"])
            .groupby(PIPELINE, observed=True)
            .size()
        )
        expected = asked["repeats"].iloc[0] * view.scheme.n_folds
        whole = folds[folds == expected].reset_index()[PIPELINE]
        by_context = whole.groupby(["selector", "classifier"], observed=True)["balancer"]
        with_every_balancer = whole[by_context.transform("size") == whole["balancer"].nunique()]
        yield str(dataset), cells.merge(with_every_balancer, on=PIPELINE)


def importance_findings(view: View, baseline: str | None) -> Findings:
    if not (found := importances(view)):
        raise InputError(
            f"{view.store.location} holds no importances. Run the experiment with --importance."
        )
    conventions = {"protocol": view.protocol}
    rankings = {name: importance.ranking() for name, importance in found.items()}
    ranked = pd.concat(
        [labelled(table, {"dataset": name} | conventions) for name, table in rankings.items()]
    )
    findings = Findings(
        tables={"importance": titled(ranked, "Features by permutation importance", [ABOUT])}
    )
    name, first = next(iter(rankings.items()))
    top = [f"{row.feature} ({row.importance:z.3f})" for row in first.head(TOP_NAMED).itertuples()]
    where = f"On {name}" if name != OVERALL or len(found) == 1 else "Over all data sets"
    findings.sentences.append(f"{where}, shuffling these features costs most AUC: {listed(top)}.")

    names, effects = view.names("balancer"), view.effects()
    if baseline is not None and baseline not in names:
        raise InputError(f'There is no balancer "{baseline}". Choose from: {listed(names, 40)}.')
    baseline = baseline or min(names, key=lambda name: effects.get(name) is not Effect.NONE)
    shifts = [
        labelled(rank_shifts(importance, baseline), {"dataset": name} | conventions)
        for name, importance in found.items()
        if baseline in importance.means and importance.means.shape[1] > 1
    ]
    if shifts:
        title = f"How far each balancer moves the ranks from those with {baseline}"
        findings.tables["rank_shifts"] = titled(
            pd.concat(shifts), title, [SHIFTS], Style(hidden=("baseline",))
        )
    findings.notes = [*view.notes, *_left_out(view, found)]
    return findings


def _left_out(view: View, found: dict[str, Importance]) -> list[str]:
    asked = view.pipelines.groupby("dataset", observed=True).size()
    partial = [
        name for name, count in asked.items() if name not in found or found[name].pipelines < count
    ]
    text = "Some pipelines lack importances, and are left out with every balancer, on"
    return [Caveat(f"{text} {listed(partial, 40)}.")] if partial else []
