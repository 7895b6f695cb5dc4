"""Wilcoxon's signed-rank test on every pair, with Holm's correction."""

from functools import lru_cache

import numpy as np
from scipy.special import ndtr
from scipy.stats import rankdata

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import holm
from skewbench.analysis.significance.wording import (
    Result,
    StatsOptions,
    against_control,
    differ_from_control,
    leader,
    overall,
    p_value,
)
from skewbench.storage.errors import counted

EXACT_UP_TO = 50


def wilcoxon(comparison: Comparison, options: StatsOptions) -> Result:
    a, b, pairs = comparison.pairs(options.control)
    gains = (comparison.merit[:, a] - comparison.merit[:, b]).round(12)
    # Zeros are dropped. They rank first, so the others' ranks are too high by their number.
    ranks = np.where(gains == 0, 0, rankdata(np.abs(gains), axis=0) - (gains == 0).sum(axis=0))
    won, total = (ranks * (gains > 0)).sum(axis=0), ranks.sum(axis=0)
    spread = np.sqrt((ranks**2).sum(axis=0)) / 2
    normal = 2 * ndtr(
        -np.maximum(np.abs(won - total / 2) - 0.5, 0) / np.where(spread > 0, spread, 1)
    )
    p = normal.copy()
    for pair in np.flatnonzero((gains != 0).sum(axis=0) <= EXACT_UP_TO):
        doubled = np.sort(2 * ranks[ranks[:, pair] > 0, pair]).astype(int)
        smaller = int(2 * min(won[pair], total[pair] - won[pair]))
        p[pair] = min(1.0, 2 * _distribution(tuple(doubled))[smaller])
    pairs = pairs.assign(w=won, p=p, holm_p=holm(p), normal_p=normal, normal_holm_p=holm(normal))
    pairs["significant"] = pairs["holm_p"] < options.alpha
    test = "Wilcoxon signed-rank" + (" with Holm's correction, smallest" if len(pairs) > 1 else "")
    if options.control is not None:
        count = differ_from_control(comparison, pairs["significant"], options.control)
        datasets, smallest = counted(len(gains), "data set"), p_value(pairs["holm_p"].min())
        sentence = f"{count} over {datasets} ({test}{' ' if len(pairs) > 1 else ', '}{smallest})."
        if pairs["significant"].any():
            sentence += " " + against_control(pairs, won - total / 2, options.control, "the test")
        return sentence, {"wilcoxon": pairs}
    sentence = overall(comparison, test, pairs["holm_p"].min(), options)
    sentence = sentence.replace("smallest, ", "smallest ")
    if pairs["significant"].any():
        # The test goes by signed ranks, which need not favour the method with the better mean.
        surplus, k = won - total / 2, len(comparison.methods)
        lead = np.bincount(a, surplus, k) - np.bincount(b, surplus, k)
        sentence += " " + leader(comparison, pairs, lead, "signed ranks", "the test")
    return sentence, {"wilcoxon": pairs}


@lru_cache(maxsize=64)
def _distribution(doubled_ranks: tuple[int, ...]) -> np.ndarray:
    """The exact cumulative distribution of the doubled statistic, ties included."""
    chances = np.zeros(sum(doubled_ranks) + 1)
    chances[0] = 0.5 ** len(doubled_ranks)
    for rank in doubled_ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
    return chances.cumsum()
