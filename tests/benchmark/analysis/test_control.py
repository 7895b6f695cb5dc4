"""With a control, only the comparisons with it are made and corrected for."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from skewbench import Results

OTHERS = ["worse", "level", "better"]
MEANS = {"worse": 0.5, "base": 0.6, "level": 0.6, "better": 0.7}
PAIR_TABLES = {
    "wilcoxon": "wilcoxon",
    "rm-anova": "paired_t",
    "anova": "dunnett",
    "friedman-pairs": "friedman_pairs",
    "cliff": "cliff",
    "corrected-t": "corrected_t",
    "5x2": "combined_f",
}


def scores(noise=0.01):
    values = np.random.default_rng(0).normal(list(MEANS.values()), noise, (10, 4))
    table = pd.DataFrame(values, [f"set{i}" for i in range(10)], list(MEANS))
    return table.assign(level=np.roll(table["base"], 1))


def found_by(test, table, **keys):
    if test in ("corrected-t", "5x2"):
        table = table.assign(dataset="ours", repeat=np.arange(10) // 2, fold=np.arange(10) % 2)
    return Results(table).stats(test, **keys)


@pytest.mark.parametrize("test", PAIR_TABLES)
def test_only_the_pairs_with_the_control_are_compared(test):
    pairs = found_by(test, scores(), control="base")[PAIR_TABLES[test]]
    expected = [["worse", "base"], ["base", "level"], ["base", "better"]]
    assert pairs[["a", "b"]].to_numpy().tolist() == expected


@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("test", PAIR_TABLES)
def test_the_sentence_tells_who_beats_the_control(test, lower):
    table = 1 - scores() if lower else scores()
    (sentence,) = found_by(test, table, control="base", lower_is_better=lower).sentences
    assert sentence.partition("Against base, ")[2].endswith("finds better better and worse worse.")


@pytest.mark.parametrize(
    ("test", "oracle"),
    [("wilcoxon", stats.wilcoxon), ("rm-anova", stats.ttest_rel)],
)
def test_holm_corrects_scipys_p_for_three_comparisons(test, oracle):
    table = scores(0.08)
    p = [oracle(table[name], table["base"]).pvalue for name in OTHERS]
    pairs = found_by(test, table, control="base")[PAIR_TABLES[test]]
    assert pairs["holm_p"].tolist() == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("test", ["corrected-t", "5x2"])
def test_holm_corrects_the_p_of_folds_for_three_comparisons(test):
    table = scores(0.03)
    all_pairs = found_by(test, table)[PAIR_TABLES[test]]
    p = all_pairs.query("a == 'base' or b == 'base'")["p"]
    pairs = found_by(test, table, control="base")[PAIR_TABLES[test]]
    assert pairs["holm_p"].tolist() == pytest.approx(multipletests(p, method="holm")[1])


@pytest.mark.parametrize("datasets", [3, 10])
def test_anova_gives_dunnetts_p_as_scipy_does(datasets):
    table = scores(0.1).head(datasets)
    expected = stats.dunnett(*(table[name] for name in OTHERS), control=table["base"], rng=0).pvalue
    pairs = found_by("anova", table, control="base")["dunnett"]
    assert pairs["dunnett_p"].tolist() == pytest.approx(expected, abs=5e-4)


def test_dunnetts_p_of_two_methods_is_students_even_when_tiny():
    table = scores(0.03)[["base", "better"]]
    expected = stats.ttest_ind(table["base"], table["better"]).pvalue
    pairs = found_by("anova", table, control="base")["dunnett"]
    assert pairs["dunnett_p"][0] == pytest.approx(expected, rel=1e-5)
