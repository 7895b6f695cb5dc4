"""The statistical tests by name. A new test is a function in this folder, and a row here."""

from collections.abc import Mapping
from dataclasses import dataclass

PAIRED = ("alpha", "control")
FRIEDMAN_TITLES = {
    "friedman": "Friedman test",
    "ranks": "Mean ranks (1 is best)",
    "nemenyi": "Nemenyi post-hoc test",
    "holm": "Holm's procedure against the control",
}
SCOTT_KNOTT_TITLES = {
    "scott_knott": "Scott-Knott ESD groups (1 is best)",
    "groups_by_dataset": "Scott-Knott ESD groups on each data set",
}


@dataclass(frozen=True)
class Test:
    path: str  # "module:function", within this folder
    about: str
    keys: tuple[str, ...]  # the options that it takes
    titles: Mapping[str, str]  # of the tables that it may give, by their names
    on_folds: bool = False
    in_words: str = ""  # for the methods paragraph, where it is some scheme's usual test


TESTS = {
    "friedman": Test(
        "friedman:friedman",
        "Friedman, Iman-Davenport, mean ranks and Nemenyi",
        PAIRED,
        FRIEDMAN_TITLES,
    ),
    "holm": Test(
        "friedman:holm_against_control",
        "Friedman, then Holm against a control",
        PAIRED,
        FRIEDMAN_TITLES,
    ),
    "friedman-pairs": Test(
        "friedman:friedman_pairs",
        "Two-method Friedman per pair, exact and asymptotic",
        PAIRED,
        {"friedman_pairs": "Two-method Friedman tests"},
    ),
    "wilcoxon": Test(
        "wilcoxon:wilcoxon",
        "Signed-rank test per pair, with Holm's correction",
        PAIRED,
        {"wilcoxon": "Wilcoxon signed-rank tests"},
    ),
    "anova": Test(
        "anova:one_way",
        "One-way ANOVA with Tukey HSD, LSD and Bonferroni",
        PAIRED,
        {
            "anova": "One-way ANOVA",
            "post_hoc": "Tukey HSD, LSD and Bonferroni",
            "dunnett": "Dunnett's test, LSD and Bonferroni against the control",
        },
    ),
    "rm-anova": Test(
        "anova:repeated_measures",
        "Repeated-measures ANOVA, Greenhouse-Geisser corrected",
        PAIRED,
        {"rm_anova": "Repeated-measures ANOVA", "paired_t": "Paired t-tests"},
    ),
    "scott-knott": Test(
        "scott_knott:scott_knott",
        "Scott-Knott ESD groups",
        (),
        SCOTT_KNOTT_TITLES,
        on_folds=True,
    ),
    "scott-knott-np": Test(
        "scott_knott:non_parametric",
        "Their form by medians and Cliff's delta",
        (),
        SCOTT_KNOTT_TITLES,
        on_folds=True,
    ),
    "double-scott-knott": Test(
        "scott_knott:double",
        "Scott-Knott ESD on each data set, then on its groups",
        (),
        SCOTT_KNOTT_TITLES,
    ),
    "bayes": Test(
        "bayes:bayes",
        "Bayesian signed-rank test or, on one set's folds, correlated t-test",
        (*PAIRED, "rope"),
        {"bayes": "Bayesian tests"},
        on_folds=True,
    ),
    "cliff": Test(
        "cliff:cliff",
        "Cliff's delta per pair",
        ("control",),
        {"cliff": "Cliff's delta"},
    ),
    "corrected-t": Test(
        "corrected_t:corrected_t",
        "Corrected resampled t-test on one set's folds",
        PAIRED,
        {"corrected_t": "Corrected resampled t-tests"},
        on_folds=True,
        in_words="the corrected resampled t-test",
    ),
    "5x2": Test(
        "five_by_two:combined_f",
        "Alpaydin's combined F-test on one set's 5 × 2 folds",
        PAIRED,
        {"combined_f": "Combined 5 × 2 F-tests"},
        on_folds=True,
        in_words="Alpaydin's combined 5 × 2 F-test",
    ),
}
