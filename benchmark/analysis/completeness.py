"""A failed cell is never averaged away: methods are compared only on what all of them finished."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from skewbench.storage.errors import counted, listed


def joined(frame: pd.DataFrame, factors: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's combination of these factors as a number, and the combinations' names in order."""
    if not factors:
        return np.zeros(len(frame), int), np.array([""], dtype=object)
    columns = [frame[factor].astype("category").array for factor in factors]
    shape = [len(column.categories) for column in columns]
    present, numbers = np.unique(
        np.ravel_multi_index([column.codes for column in columns], shape), return_inverse=True
    )
    parts = [column.categories[codes] for column, codes in zip(columns, np.unravel_index(present, shape))]
    return numbers, np.array(["+".join(names) for names in zip(*parts)], dtype=object)


def method_scores(
    pipelines: pd.DataFrame, metric: str, compared: Sequence[str], others: Sequence[str]
) -> tuple[pd.DataFrame, np.ndarray, list[str]]:
    """Data sets × methods, each score a mean over the same combinations of the other factors.

    Also gives which rows of `pipelines` went into it, and notes on the rest.
    """
    index, (datasets, methods, contexts) = zip(
        *(joined(pipelines, axis) for axis in (["dataset"], compared, others))
    )
    shape = len(datasets), len(methods), len(contexts)
    values, planned, complete = np.full(shape, np.nan), np.zeros(shape, bool), np.zeros(shape, bool)
    planned[index], complete[index] = True, pipelines["complete"]
    values[index] = pipelines[metric].where(pipelines["complete"])
    notes = []

    def why(unfinished: bool) -> str:
        return "failed or missing cells" if unfinished else f"an undefined {metric}"

    # A pipeline with no score anywhere is left out itself; otherwise it would take every data set with it.
    usable = ~np.isnan(values).all(axis=0)
    for unfinished in (True, False):
        lost = planned.any(axis=0) & ~usable & (complete.any(axis=0) != unfinished)
        if names := ["+".join(filter(None, (methods[m], contexts[c]))) for m, c in np.argwhere(lost)]:
            notes.append(f"Left out, for {why(unfinished)} on every data set: {listed(names, 12)}.")
    kept_methods = usable.any(axis=1)
    kept_contexts = usable[kept_methods].all(axis=0) & kept_methods.any()
    if len(partial := contexts[usable.any(axis=0) & ~kept_contexts]):
        notes.append(
            f"Left out, as not every {' or '.join(compared)} has a score with them: {listed(partial, 12)}."
        )

    wanted = np.outer(kept_methods, kept_contexts)
    kept_datasets = ~np.isnan(values[:, wanted]).any(axis=1) & wanted.any()
    for unfinished in (True, False):
        if wanted.any() and len(
            gone := datasets[~kept_datasets & (complete[:, wanted].all(axis=1) != unfinished)]
        ):
            notes.append(
                f"{counted(len(gone), 'data set')} left out, for {why(unfinished)}: {listed(gone, 40)}."
            )
    chosen = values[np.ix_(kept_datasets, kept_methods, kept_contexts)]
    scores = pd.DataFrame(
        chosen.sum(axis=2) / max(kept_contexts.sum(), 1), datasets[kept_datasets], methods[kept_methods]
    )
    return scores, kept_datasets[index[0]] & wanted[index[1:]], notes
