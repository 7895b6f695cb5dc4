"""Nadeau and Bengio's corrected resampled t-test, for the folds of one data set."""

import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.anova import paired_t
from skewbench.analysis.significance.wording import (
    Result,
    StatsOptions,
    against_control,
    differ_from_control,
    leader,
    p_value,
)


def corrected_t(comparison: Comparison, options: StatsOptions) -> Result:
    if len(comparison.scores) > 1:
        return (
            "The corrected t-test is for one data set. Add --by dataset, or filter with --where.",
            {},
        )
    folds = comparison.units.to_numpy(float)
    pairs = paired_t(comparison, folds, options)
    # The test is of the folds' scores, whose mean need not be the score that other tables show.
    pairs.insert(3, "mean_of_fold_differences", pairs["difference"])
    pairs["difference"] = comparison.pairs(options.control)[2]["difference"]
    test = f"corrected resampled t-test on {len(folds)} folds"
    return on_one_dataset(comparison, pairs, test, options), {"corrected_t": pairs}


def on_one_dataset(
    comparison: Comparison, pairs: pd.DataFrame, test: str, options: StatsOptions
) -> str:
    smallest = pairs["holm_p"].min()
    where = "" if "dataset" in comparison.labels else f" on {comparison.scores.index[0]}"
    if options.control is None:
        verdict = "differ" if smallest < options.alpha else "show no significant difference"
        methods = f"{len(comparison.methods)} {comparison.factor}s"
        finding = f"The {methods} {verdict} in {comparison.subject}"
    else:
        finding = differ_from_control(comparison, pairs["significant"], options.control)
    sentence = f"{finding}{where} ({test} with Holm's correction, smallest {p_value(smallest)})."
    if smallest >= options.alpha:
        return sentence
    merit = comparison.unit_merit.mean(axis=0)
    if options.control is None:
        return f"{sentence} {leader(comparison, pairs, merit, 'mean over the folds', 'the test')}"
    a, b, _ = comparison.pairs(options.control)
    return f"{sentence} {against_control(pairs, merit[a] - merit[b], options.control, 'the test')}"
