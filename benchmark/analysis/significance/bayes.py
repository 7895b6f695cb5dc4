"""Benavoli and others' Bayesian tests, with a region of practical equivalence."""

import numpy as np
from scipy.special import stdtr

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import squared_error
from skewbench.analysis.significance.wording import Result, StatsOptions
from skewbench.storage.errors import counted

SAMPLES = 20_000
PRIOR = 0.5  # the weight of a pseudo-observation at zero
MOST_METHODS_FOR_ALL_PAIRS = 12
OUTCOMES = ["p_a_better", "p_equivalent", "p_b_better"]


def bayes(comparison: Comparison, options: StatsOptions) -> Result:
    control = options.control
    if control is None and len(comparison.methods) > MOST_METHODS_FOR_ALL_PAIRS:
        control = comparison.methods[comparison.merit.mean(axis=0).argmax()]
    a, b, pairs = comparison.pairs(control)
    scope = "" if control is None else f" with {control}"
    gains = comparison.unit_merit[:, a].round(12) - comparison.unit_merit[:, b].round(12)
    if comparison.folds is None:
        draws = np.random.default_rng(0).dirichlet([PRIOR] + [1.0] * len(gains), SAMPLES)
        weights = draws.astype(np.float32)
        pairs[OUTCOMES] = [_chances(of_pair, weights, options.rope) for of_pair in gains.T]
        test = "signed-rank test"
    else:
        pairs[OUTCOMES] = _by_folds(gains, comparison.test_to_train, options.rope)
        test = "correlated t-test"
    sure = pairs[OUTCOMES].to_numpy() > 1 - options.alpha
    pairs["decision"] = np.select(
        list(sure.T), ["a is better", "equivalent", "b is better"], "undecided"
    )
    pairs["rope"] = options.rope
    sentence = (
        f"Of {counted(len(pairs), 'pair')}{scope}, {sure[:, [0, 2]].sum()} differ in "
        f"{comparison.subject} by more than {options.rope:g} and {sure[:, 1].sum()} are "
        f"practically equivalent, with a probability above {1 - options.alpha:.0%} "
        f"(Bayesian {test}). {(~sure.any(axis=1)).sum()} are undecided."
    )
    return sentence, {"bayes": pairs}


def _chances(gains: np.ndarray, weights: np.ndarray, rope: float) -> np.ndarray:
    halves = np.r_[0, gains] / 2
    averages = (halves[:, None] + halves).round(12)
    above, below = (
        np.einsum(
            "ij,ij->i",
            weights @ np.heaviside(side * averages - rope, 0.5).astype(np.float32),
            weights,
        )
        for side in (1, -1)
    )
    if not gains.any():
        return np.array([0.0, 1.0, 0.0])
    likeliest = np.argmax([above, 1 - above - below, below], axis=0)
    return np.bincount(likeliest, minlength=3) / len(weights)


def _by_folds(gains: np.ndarray, test_to_train: float, rope: float) -> np.ndarray:
    """The posterior of the mean gain is Student's t, with Nadeau and Bengio's variance."""
    mean = gains.mean(axis=0)
    error = np.sqrt(np.maximum(squared_error(gains, test_to_train), 1e-60))
    above, below = (
        stdtr(len(gains) - 1, (side * mean - rope) / error) * gains.any(axis=0) for side in (1, -1)
    )
    return np.column_stack([above, 1 - above - below, below])
