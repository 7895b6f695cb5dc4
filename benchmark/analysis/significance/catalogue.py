"""The statistical tests by name."""

from dataclasses import dataclass

PAIRED = ("alpha", "control")


@dataclass(frozen=True)
class Test:
    path: str
    about: str
    keys: tuple[str, ...]  # the options that it takes
    on_folds: bool = False


TESTS = {
    "friedman": Test(
        "friedman:friedman",
        "Friedman, Iman-Davenport, mean ranks and Nemenyi",
        PAIRED,
    ),
    "holm": Test("friedman:holm_against_control", "Friedman, then Holm against a control", PAIRED),
    "friedman-pairs": Test(
        "friedman:friedman_pairs",
        "Two-method Friedman per pair, exact and asymptotic",
        PAIRED,
    ),
    "wilcoxon": Test(
        "wilcoxon:wilcoxon",
        "Signed-rank test per pair, with Holm's correction",
        PAIRED,
    ),
    "anova": Test("anova:one_way", "One-way ANOVA with Tukey HSD, LSD and Bonferroni", PAIRED),
    "rm-anova": Test(
        "anova:repeated_measures",
        "Repeated-measures ANOVA, Greenhouse-Geisser corrected",
        PAIRED,
    ),
    "scott-knott": Test("scott_knott:scott_knott", "Scott-Knott ESD groups", (), on_folds=True),
    "scott-knott-np": Test(
        "scott_knott:non_parametric",
        "Their form by medians and Cliff's delta",
        (),
        on_folds=True,
    ),
    "double-scott-knott": Test(
        "scott_knott:double",
        "Scott-Knott ESD on each data set, then on its groups",
        (),
    ),
    "bayes": Test(
        "bayes:bayes",
        "Bayesian signed-rank test or, on one set's folds, correlated t-test",
        (*PAIRED, "rope"),
        on_folds=True,
    ),
    "cliff": Test("cliff:cliff", "Cliff's delta per pair", ("control",)),
    "corrected-t": Test(
        "corrected_t:corrected_t",
        "Corrected resampled t-test on one set's folds",
        PAIRED,
        on_folds=True,
    ),
    "5x2": Test(
        "five_by_two:combined_f",
        "Alpaydin's combined F-test on one set's 5 × 2 folds",
        PAIRED,
        on_folds=True,
    ),
}
TITLES = {
    "friedman": "Friedman test",
    "ranks": "Mean ranks (1 is best)",
    "nemenyi": "Nemenyi post-hoc test",
    "holm": "Holm's procedure against the control",
    "friedman_pairs": "Two-method Friedman tests",
    "wilcoxon": "Wilcoxon signed-rank tests",
    "anova": "One-way ANOVA",
    "post_hoc": "Tukey HSD, LSD and Bonferroni",
    "dunnett": "Dunnett's test, LSD and Bonferroni against the control",
    "rm_anova": "Repeated-measures ANOVA",
    "paired_t": "Paired t-tests",
    "scott_knott": "Scott-Knott ESD groups (1 is best)",
    "groups_by_dataset": "Scott-Knott ESD groups on each data set",
    "bayes": "Bayesian tests",
    "cliff": "Cliff's delta",
    "corrected_t": "Corrected resampled t-tests",
    "combined_f": "Combined 5 × 2 F-tests",
}
