"""Friedman's test on ranks, with its post-hoc tests."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special
from scipy.stats import rankdata

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import holm
from skewbench.analysis.significance.distributions import range_quantile, range_tail, sign_tail
from skewbench.analysis.significance.wording import (
    Result,
    StatsOptions,
    against_control,
    differ_from_control,
    leader,
    overall,
)
from skewbench.storage.errors import counted, listed

# By number of methods, the most data sets that get the exact p. Chi-square is poor on few.
EXACT_UP_TO = {3: 40, 4: 12, 5: 6}


def friedman(comparison: Comparison, options: StatsOptions) -> Result:
    ranks = rankdata(-comparison.merit, axis=1)
    n, k = ranks.shape
    centred, mean_ranks = ranks - (k + 1) / 2, ranks.mean(axis=0)
    chi2 = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    p, exact = special.chdtrc(k - 1, chi2), _exact_p(centred)
    # Iman and Davenport's F has no value where every data set gives the same ranking.
    f = (n - 1) * chi2 / (n * (k - 1) - chi2) if n * (k - 1) - chi2 > 1e-9 else np.nan
    error = np.sqrt(k * (k + 1) / (6 * n))
    deciding = p if np.isnan(exact) else exact
    omnibus = {
        "datasets": n,
        "chi2": chi2,
        "p": p,
        "exact_p": exact,
        "iman_davenport_f": f,
        "iman_davenport_p": special.fdtrc(k - 1, (k - 1) * (n - 1), f),
        "critical_difference": range_quantile(options.alpha, k) / np.sqrt(2) * error,
        "alpha": options.alpha,
        "significant": deciding < options.alpha,
    }
    a, b, pairs = comparison.pairs()
    pairs["rank_difference"] = gaps = mean_ranks[a] - mean_ranks[b]
    pairs["nemenyi_p"] = range_tail(np.abs(gaps) / error * np.sqrt(2), k)
    pairs["significant"] = omnibus["significant"] & (
        (pairs["nemenyi_p"] < options.alpha) | (k == 2)
    )
    ranking = pd.DataFrame(
        {
            comparison.factor: comparison.methods,
            "mean_rank": mean_ranks,
            "mean": comparison.scores.mean().to_numpy(),
        }
    )
    tables = {
        "friedman": pd.DataFrame([omnibus]),
        "ranks": ranking.sort_values("mean_rank", kind="stable"),
        "nemenyi": pairs,
    }

    sentence = overall(
        comparison, "Friedman" if np.isnan(exact) else "exact Friedman", deciding, options
    )
    if options.control is not None:
        control = comparison.position(options.control)
        z = (mean_ranks[control] - mean_ranks) / error
        against = ranking.assign(control=options.control, z=z, p=2 * special.ndtr(-np.abs(z)))
        against = against.drop(index=control)
        against["holm_p"] = holm(against["p"].to_numpy())
        against["significant"] = omnibus["significant"] & (against["holm_p"] < options.alpha)
        tables["holm"] = against
        found = against[against["significant"]]
        better, worse = (
            listed(found[comparison.factor][side]) or "no method"
            for side in (found["z"] > 0, found["z"] < 0)
        )
        sentence += (
            f" Against {options.control}, Holm's procedure finds {better} better and {worse} worse."
        )
    elif omnibus["significant"]:
        sentence += " " + leader(
            comparison, pairs, -mean_ranks, "mean rank", "Nemenyi's test" if k > 2 else "the test"
        )
    return sentence, tables


def holm_against_control(comparison: Comparison, options: StatsOptions) -> Result:
    sentence, tables = friedman(
        comparison, replace(options, control=options.control or comparison.methods[0])
    )
    return sentence, {name: tables[name] for name in ("friedman", "holm")}


def _exact_p(centred: np.ndarray) -> float:
    """The share of all orderings within data sets whose rank sums lie at least as far apart."""
    n, k = centred.shape
    if k == 2:
        return float(sign_tail((centred[:, 0] < 0).sum(), (centred[:, 0] > 0).sum()))
    if n > EXACT_UP_TO.get(k, 0):
        return np.nan
    doubled = (2 * centred).astype(np.int64)
    sums, chances = np.zeros((1, k), np.int64), np.ones(1)
    for row in doubled:
        orders = np.unique(list(itertools.permutations(row)), axis=0)
        grown = np.sort((sums[:, None] + orders).reshape(-1, k))
        _, first, same = np.unique(
            grown @ 1024 ** np.arange(k), return_index=True, return_inverse=True
        )
        sums = grown[first]
        chances = np.bincount(same, np.repeat(chances, len(orders))) / len(orders)
    return min(float(chances[(sums**2).sum(axis=1) >= (doubled.sum(axis=0) ** 2).sum()].sum()), 1.0)


def friedman_pairs(comparison: Comparison, options: StatsOptions) -> Result:
    a, b, pairs = comparison.pairs(options.control)
    gains = comparison.merit[:, a] - comparison.merit[:, b]
    wins, losses = (gains > 0).sum(axis=0), (gains < 0).sum(axis=0)
    pairs = pairs.assign(better=wins, equal=len(gains) - wins - losses, worse=losses)
    pairs["p"] = special.chdtrc(1, (wins - losses) ** 2 / np.maximum(wins + losses, 1))
    pairs["exact_p"] = sign_tail(wins, losses)
    pairs["significant"] = pairs["exact_p"] < options.alpha
    if options.control is None:
        differ = pairs["significant"].sum()
        count = f"Of {counted(len(pairs), 'pair')}, {differ} differ in {comparison.subject}"
    else:
        count = differ_from_control(comparison, pairs["significant"], options.control)
    sentence = (
        f"{count} by the exact two-method Friedman test and {(pairs['p'] < options.alpha).sum()} "
        "by the asymptotic one, with no correction for multiple comparisons."
    )
    if options.control is not None and pairs["significant"].any():
        sentence += " " + against_control(pairs, wins - losses, options.control, "the exact test")
    return sentence, {"friedman_pairs": pairs}


def cliques(mean_ranks: pd.Series, pairs: pd.DataFrame) -> list[list[str]]:
    """The longest runs of methods, by rank, that hold no pair which the test tells apart."""
    ranked = list(mean_ranks.sort_values(kind="stable").index)
    apart = set(map(frozenset, pairs.loc[pairs["significant"], ["a", "b"]].to_numpy()))
    runs, reached = [], 0
    for start in range(len(ranked)):
        end = max(reached, start + 1)
        while end < len(ranked) and not any(
            frozenset((name, ranked[end])) in apart for name in ranked[start:end]
        ):
            end += 1
        if end > reached and end - start > 1:
            runs.append(ranked[start:end])
        reached = end
    return runs
