"""Alpaydin's (1999) combined F-test, for five repeats of two folds on one data set."""

import numpy as np
from scipy import special

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import holm
from skewbench.analysis.significance.anova import NO_VARIANCE
from skewbench.analysis.significance.corrected_t import on_one_dataset
from skewbench.analysis.significance.distributions import sign_tail
from skewbench.analysis.significance.wording import Result, StatsOptions

REPEATS, FOLDS = 5, 2


def combined_f(comparison: Comparison, options: StatsOptions) -> Result:
    if len(comparison.scores) > 1:
        return "The 5 × 2 F-test is for one data set. Add --by dataset, or filter with --where.", {}
    folds = comparison.units.sort_index()
    if folds.index.nlevels != 2 or folds.groupby(level=0).size().tolist() != [FOLDS] * REPEATS:
        return "The 5 × 2 F-test needs a score in both folds of five repeats: --scheme 5x2.", {}
    a, b, pairs = comparison.pairs(options.control)
    scores = folds.to_numpy(float).reshape(REPEATS, FOLDS, -1)
    differences = (scores[..., a] - scores[..., b]).round(12)
    variances = ((differences - differences.mean(axis=1, keepdims=True)) ** 2).sum(axis=(0, 1))
    f = (differences**2).sum(axis=(0, 1)) / (
        2 * np.where(variances > NO_VARIANCE, variances, np.nan)
    )
    # Differences that never vary have no F, so their signs are tested.
    signs = sign_tail((differences > 0).sum(axis=(0, 1)), (differences < 0).sum(axis=(0, 1)))
    p = np.where(np.isnan(f), signs, special.fdtrc(REPEATS * FOLDS, REPEATS, f))
    pairs = pairs.assign(f=f, p=p, holm_p=holm(p), significant=holm(p) < options.alpha)
    sentence = on_one_dataset(comparison, pairs, "combined 5 × 2 F-test", options)
    return sentence, {"combined_f": pairs}
