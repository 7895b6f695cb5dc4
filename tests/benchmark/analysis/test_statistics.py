import itertools
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from skewbench import Results, render
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.effects import holm
from skewbench.analysis.significance.catalogue import TESTS
from skewbench.analysis.significance.distributions import range_tail
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats as run_test

FROM_R = Path(__file__).with_name("from-r")


def table(values):
    return pd.DataFrame(values, dtype=float).add_prefix("m").add_prefix("d", axis=0)


def close(found, expected):
    np.testing.assert_allclose(
        np.asarray(found, float), np.asarray(expected, float), rtol=0, atol=1e-6
    )


@pytest.mark.parametrize("name", ["classifiers", "four-sets", "ties"])
def test_every_figure_matches_r(name):
    r = json.loads((FROM_R / f"{name}.json").read_text())
    results, pairs, methods = (
        Results(FROM_R / f"{name}.csv"),
        pd.DataFrame(r["pairs"]),
        list(r["mean"]),
    )
    tests = [test for test in TESTS if test not in ("scott-knott-np", "double-scott-knott")]
    found = {key: value for test in tests for key, value in results.stats(test).tables.items()}
    for column in ("mean", "sd"):
        close(results.summary()[column], list(r[column].values()))
    for key, ours in (("anova", "anova"), ("repeated_anova", "rm_anova"), ("friedman", "friedman")):
        close(found[ours][list(r[key])].iloc[0], list(r[key].values()))
    for key, ours, column in (
        ("mean_rank", "ranks", "mean_rank"),
        ("holm_against_first", "holm", "holm_p"),
        ("scott_knott_esd", "scott_knott", "group"),
    ):
        close(found[ours].set_index("method")[column][list(r[key])], list(r[key].values()))
    found["compare"] = pd.DataFrame(
        [
            results.compare(b).set_index("method").loc[a]
            for a, b in itertools.combinations(methods, 2)
        ]
    )
    homes = {
        name: ("compare", name)
        for name in ("better", "equal", "worse", "difference", "ci_low", "ci_high")
    }
    homes |= {name: ("post_hoc", name) for name in ("tukey_p", "lsd_p", "bonferroni_p")} | {
        "cliffs_delta": ("cliff", "cliffs_delta"),
        "nemenyi_p": ("nemenyi", "nemenyi_p"),
        "friedman_pair_p": ("friedman_pairs", "p"),
        "sign_exact_p": ("friedman_pairs", "exact_p"),
        "wilcoxon_normal_p": ("wilcoxon", "normal_p"),
        "wilcoxon_normal_holm_p": ("wilcoxon", "normal_holm_p"),
    }
    for column in pairs.columns[2:]:
        close(found[homes[column][0]][homes[column][1]], pairs[column])
    close(found["compare"]["cliffs_delta"], pairs["cliffs_delta"])


@pytest.mark.parametrize(
    ("k", "df"), [(2, 2), (3, 3), (4, 12), (9, 351), (200, 19_800), (3, np.inf), (200, np.inf)]
)
def test_the_range_distribution_matches_scipy(k, df):
    q = np.array([0, 0.3, 2, 3.5, 5, 6.5, 12])
    np.testing.assert_allclose(
        range_tail(q, k, df), stats.studentized_range.sf(q, k, df), atol=1e-8
    )


@pytest.mark.parametrize("seed", range(5))
def test_exact_p_values_match_enumeration(seed):
    random = np.random.default_rng(seed)
    scores = random.integers(0, 6, (4, 3)) + np.array([0, 0.5, 0])
    every = [
        stats.friedmanchisquare(*np.array(rows).T).statistic
        for rows in itertools.product(*map(itertools.permutations, scores))
    ]
    assert Results(table(scores)).stats("friedman")["friedman"]["exact_p"][0] == pytest.approx(
        np.mean(np.array(every) >= every[0] - 1e-9)
    )
    pair = random.integers(0, 7, (10, 2))
    expected = stats.wilcoxon(*pair.T, method=stats.PermutationMethod()).pvalue
    assert Results(table(pair)).stats()["wilcoxon"]["p"][0] == pytest.approx(expected)
    close(holm(p := random.random(9) / 4), multipletests(p, method="holm")[1])


def test_the_bayesian_test_matches_a_direct_simulation():
    random = np.random.default_rng(3)
    scores = np.c_[random.normal(0.01, 0.025, 12), np.zeros(12)]
    z, wins = np.r_[0, scores[:, 0]], np.zeros(3)
    for w in random.dirichlet([0.5] + [1] * 12, 8000):
        mass, sums = np.outer(w, w), np.add.outer(z, z)
        wins[
            np.argmax(
                [mass[sums > 0.02].sum(), mass[np.abs(sums) < 0.02].sum(), mass[sums < -0.02].sum()]
            )
        ] += 1 / 8000
    found = (
        Results(table(scores))
        .stats("bayes")["bayes"][["p_a_better", "p_equivalent", "p_b_better"]]
        .iloc[0]
    )
    assert 0.05 < wins.max() < 0.95
    np.testing.assert_allclose(found.to_numpy(float), wins, atol=0.025)


@pytest.mark.full
@pytest.mark.parametrize(
    ("datasets", "methods"), [(4, 3), (7, 3), (8, 2), (30, 2), (20, 6), (1, 3)]
)
def test_the_default_test_keeps_its_level_under_a_true_null(datasets, methods):
    random, trials = np.random.default_rng(datasets), 600

    def rejects():
        scores = table(
            (
                random.normal(size=(max(datasets, 10), 1))
                + random.normal(size=(max(datasets, 10), methods))
            ).round(1)
        )
        comparison = (
            Comparison(scores.mean().to_frame().T, folds=scores, test_to_train=1 / 9)
            if datasets == 1
            else Comparison(scores[:datasets])
        )
        tables = run_test([comparison], None, StatsOptions()).tables
        return bool(tables) and next(iter(tables.values()))["significant"].any()

    assert 0 < sum(rejects() for _ in range(trials)) <= stats.binom.ppf(0.995, trials, 0.05)


def test_the_default_test_finds_a_real_difference_in_the_metrics_direction():
    scores = table(np.random.default_rng(0).normal(size=(15, 3)) + np.array([0, 2, 4]))
    assert (
        "methods differ" in (sentence := Results(scores).stats().sentences[0])
        and "m2 has the best" in sentence
    )
    assert "m0 has the best" in Results(scores).stats(metric="brier").sentences[0]
    assert Results(scores).compare("m0", lower_is_better=True)["worse"].tolist()[1] == 15


@pytest.mark.parametrize("test", [None, *TESTS])
@pytest.mark.parametrize(
    "values",
    [
        [[1, 2]],
        [[1], [2]],
        [[1, 1, 1]] * 5,
        [[1, 2, 3]] * 3,
        [[1, 1, 2], [3, 3, 5], [0, 0, 1]],
        [[1, np.nan]] * 3,
    ],
)
def test_degenerate_designs_get_words_and_no_nan(test, values):
    findings = Results(table(values)).stats(test)
    assert findings.sentences[0].endswith(".")
    for format in ("table", "json", "csv", "latex"):
        assert not {"nan", "inf", "infinity"} & set(
            render(findings, format).lower().replace(",", " ").split()
        )
