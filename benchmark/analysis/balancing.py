"""In plain sentences: whether balancing helped, and what it did to the probabilities."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from skewbench.analysis.balancer_kinds import Balancers
from skewbench.analysis.compare import differences
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.labels import in_a_list, metric_label
from skewbench.storage.errors import listed

MOST_NAMED = 3


class _Gain(NamedTuple):
    metric: str
    balancer: str
    difference: float
    low: float
    high: float
    is_clear: bool

    def in_words(self, alpha: float) -> str:
        interval = f"{1 - alpha:.0%} interval {self.low:+z.3f} to {self.high:+z.3f}"
        return f"{self.difference:+z.3f} ({interval})"


def _best(comparison: Comparison, names: Sequence[str]) -> str:
    return str(pd.Series(comparison.merit.mean(axis=0), comparison.methods)[list(names)].idxmax())


def _having(comparison: Comparison, names: Sequence[str]) -> list[str]:
    return [name for name in names if name in comparison.methods and len(comparison.scores)]


def _first_few(names: list[str]) -> str:
    return in_a_list(names) if len(names) <= MOST_NAMED else listed(names, MOST_NAMED)


def _largest_gain(
    comparison: Comparison, rivals: list[str], resamplers: list[str], alpha: float
) -> _Gain:
    """Of a resampler over the best rival. A clear gain counts before a larger one that is not."""
    table = differences(comparison, _best(comparison, rivals), alpha).loc[resamplers]
    clear = table["ci_high"] < 0 if comparison.lower_is_better else table["ci_low"] > 0
    best = _best(comparison, list(table.index[clear]) or resamplers)
    difference, low, high = table.loc[best].tolist()
    return _Gain(comparison.metric_name, best, difference, low, high, bool(clear[best]))


def whether_it_helped(
    comparisons: Sequence[Comparison], kinds: Balancers, alpha: float
) -> str | None:
    """The comparisons are of balancers. The first is in a metric that depends on the threshold."""
    rivals = kinds.moving or kinds.plain
    usable = [
        comparison
        for comparison in comparisons
        if _having(comparison, rivals) and _having(comparison, kinds.resampling)
    ]
    moved = _what_moving_did(comparisons[0], kinds)
    if not usable:
        return moved
    tests = sum(len(_having(comparison, kinds.resampling)) for comparison in usable)
    gains = [
        _largest_gain(
            comparison,
            _having(comparison, rivals),
            _having(comparison, kinds.resampling),
            alpha / tests,
        )
        for comparison in usable
    ]
    rival = "moving the threshold" if kinds.moving else "leaving the data alone"
    if pd.isna((first := gains[0]).low):
        return (
            f"One test set is too few to tell whether {kinds.verb.lower()} beats {rival}. On it, "
            f"{first.balancer} differs by {first.difference:+z.3f} in {first.metric}."
        )
    unclear = [gain.metric for gain in gains if not gain.is_clear]
    if clear := [gain for gain in gains if gain.is_clear]:
        wins = "; ".join(
            f"in {gain.metric}, {gain.balancer} by {gain.in_words(alpha)}" for gain in clear
        )
        sentences = [f"{kinds.verb} beat {rival}: {wins}."]
        if unclear:
            sentences.append(f"It shows no clear gain in {in_a_list(unclear, 'or')}.")
    else:
        sentences = [
            f"{kinds.verb} shows no clear gain over {rival} in {in_a_list(unclear, 'or')}.",
            f"At best, {first.balancer} differs from it in {first.metric} by "
            f"{first.in_words(alpha)}.",
        ]
    if not kinds.moving:
        moved = (
            "Moving the threshold often gains as much: add the balancer threshold-moving to see."
        )
    return " ".join(filter(None, [*sentences, moved]))


def _what_moving_did(comparison: Comparison, kinds: Balancers) -> str | None:
    plain, moving = _having(comparison, kinds.plain), _having(comparison, kinds.moving)
    if not plain or not moving:
        return None
    before, after = comparison.scores[[plain[0], _best(comparison, moving)]].mean()
    metric = comparison.metric_name
    return f"Moving the threshold alone takes {metric} from {before:.3f} to {after:.3f}."


def what_became_of_probabilities(
    brier: Comparison, kinds: Balancers, risks: pd.Series, share: float, alpha: float
) -> str | None:
    """`risks` are each balancer's mean predicted probability, and `share` is the true one."""
    untouched = _having(brier, kinds.plain + kinds.moving)
    resamplers = _having(brier, kinds.resampling)
    if not untouched or not resamplers:
        return None
    table = differences(brier, untouched[0], alpha / len(resamplers)).loc[resamplers]
    table = table.sort_values("difference", ascending=False)
    worse, better = list(table.index[table["ci_low"] > 0]), list(table.index[table["ci_high"] < 0])
    effects = [
        f"clearly {how} with {_first_few(names)}"
        for how, names in (("worse", worse), ("better", better))
        if names
    ]
    verdict = (
        f"made the probabilities {in_a_list(effects)}"
        if effects
        else "left no clear mark on the probabilities"
    )
    if table["ci_low"].isna().all():
        verdict = "changes the probabilities too"
    shown = {"without it": untouched[0]} | {
        f"with {name}": name for name in table.index[:MOST_NAMED][::-1]
    }
    scores = in_a_list([f"{brier.scores[name].mean():.3f} {how}" for how, name in shown.items()])
    said = (
        f"{kinds.verb} {verdict}. The {metric_label('brier')}, where lower is better, is {scores}."
    )
    if pd.isna(share):  # of many classes, none is the positive one
        return said
    predicted = in_a_list([f"{risks[name]:.1%}" for name in shown.values()])
    truth = f"{share:.1%} of the rows are positive"
    return f"{said} The mean predicted risk is {predicted} in that order, where {truth}."
