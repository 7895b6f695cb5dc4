"""Scott-Knott ESD, as in its R package: groups that differ by more than a negligible effect."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import cliffs_delta, magnitude
from skewbench.analysis.significance.wording import Result, StatsOptions
from skewbench.storage.errors import counted, listed

Array = np.ndarray
NEGLIGIBLE_D = 0.2


class _Form(NamedTuple):
    centre: Callable[..., Array]  # what the methods are sorted by
    cut_by: Callable[[Array], Array]  # the values whose between-group sum of squares picks a cut
    are_alike: Callable[[Array, Array], bool]


def _by_cohens_d(first: Array, last: Array) -> bool:
    gap, spread = first.mean() - last.mean(), np.sqrt((first.var(ddof=1) + last.var(ddof=1)) / 2)
    return bool(gap < 1e-12 or gap < NEGLIGIBLE_D * spread)


PARAMETRIC = _Form(np.mean, np.asarray, _by_cohens_d)
# Kruskal and Wallis's statistic is that sum of squares, on the ranks among all methods' scores.
NON_PARAMETRIC = _Form(
    np.median,
    lambda merit: pd.Series(merit.ravel()).rank().to_numpy().reshape(merit.shape),
    lambda first, last: magnitude(cliffs_delta(first, last)) == "negligible",
)


def groups_of(merit: Array, form: _Form = PARAMETRIC) -> Array:
    """Each column's group. Larger values are better, and the best group is 1."""
    merit = merit.round(12)
    order = np.argsort(-form.centre(merit, axis=0).round(12), kind="stable")
    ranked, means = merit[:, order], form.cut_by(merit).mean(axis=0)[order]

    def sizes(start: int, end: int) -> list[int]:
        if form.are_alike(ranked[:, start], ranked[:, end - 1]):
            return [end - start]
        span, before = means[start:end], np.arange(1, end - start)
        between = (span - span.mean()).cumsum()[:-1] ** 2 / (before * (len(span) - before))
        cut = start + 1 + int(between.argmax())
        return sizes(start, cut) + sizes(cut, end)

    found = sizes(0, len(order))
    return np.repeat(np.arange(len(found)) + 1, found)[np.argsort(order)]


def scott_knott(comparison: Comparison, options: StatsOptions) -> Result:
    units = comparison.units
    columns = {"mean": units.mean(), "sd": units.std()}
    return _result(
        comparison, "Scott-Knott ESD", groups_of(comparison.unit_merit), columns, comparison.sign
    )


def non_parametric(comparison: Comparison, options: StatsOptions) -> Result:
    units, groups = comparison.units, groups_of(comparison.unit_merit, NON_PARAMETRIC)
    columns = {"median": units.median(), "q1": units.quantile(0.25), "q3": units.quantile(0.75)}
    return _result(
        comparison, "The non-parametric Scott-Knott ESD", groups, columns, comparison.sign
    )


def groups_by_dataset(comparison: Comparison) -> pd.DataFrame | None:
    """Data sets × methods, from each data set's folds. None unless all of them have several."""
    groups = {}
    for dataset in comparison.scores.index:
        if len(folds := comparison.folds_of(dataset)) < 2:
            return None
        groups[dataset] = groups_of(comparison.sign * folds.to_numpy(float))
    return pd.DataFrame.from_dict(groups, "index", columns=comparison.methods)


def double(comparison: Comparison, options: StatsOptions) -> Result:
    """Tantithamthavorn and others (2017): the test on each data set, and again on its groups."""
    if (first := groups_by_dataset(comparison)) is None:
        return f"The double test needs several folds of {comparison.subject} on each data set.", {}
    columns = {"mean_group": first.mean(), "percent_in_first": 100 * (first == 1).mean()}
    columns["mean"] = comparison.scores.mean()
    groups = groups_of(-first.to_numpy(float))
    sentence, tables = _result(comparison, "The double Scott-Knott ESD test", groups, columns, -1)
    each = (
        first.rename_axis(index="dataset", columns=comparison.factor)
        .stack()
        .rename("group")
        .reset_index()
    )
    return sentence, tables | {"groups_by_dataset": each}


def _result(
    comparison: Comparison, test: str, groups: Array, columns: dict[str, pd.Series], sign: int
) -> Result:
    """Within a group, methods are listed by the first of the `columns`, times `sign`."""
    table = pd.DataFrame({"group": groups, **columns}, comparison.methods)
    order = np.lexsort((-sign * table.iloc[:, 1].round(12), groups))
    table = table.iloc[order].rename_axis(comparison.factor).reset_index()
    over = "" if comparison.folds is None else f" over {counted(len(comparison.folds), 'fold')}"
    best = table[comparison.factor][table["group"] == 1]
    sentence = (
        f"{test} puts the {comparison.factor}s in {counted(int(groups.max()), 'group')} by "
        f"{comparison.subject}{over}. The first holds {listed(best)}."
    )
    return sentence, {"scott_knott": table}
