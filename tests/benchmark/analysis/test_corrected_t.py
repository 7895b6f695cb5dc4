"""Nadeau and Bengio's test under each scheme, and the intervals that share its variance."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.wording import StatsOptions
from skewbench.analysis.stats import stats as run_test
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.schemes.scheme import Rows
from support.tables import modules, run


@pytest.mark.parametrize(
    ("keys", "ratio"),
    [
        ({"folds": 10}, 1 / 9),
        ({"folds": 10, "protocol": "balance-first"}, 1 / 9),
        ({"scheme": "holdout", "test_size": 0.25, "repeats": 8}, 1 / 3),
        ({"scheme": "bootstrap", "repeats": 8}, np.exp(-1) / (1 - np.exp(-1))),
    ],
)
@pytest.mark.parametrize("metric", ["auc", "mcc"])
def test_it_follows_its_formula_and_agrees_with_the_other_tables(keys, ratio, metric):
    results = run(
        datasets=modules(200), balancers="smote", classifiers=["naive-bayes", "knn"], **keys
    )
    cells = results.frame()
    folds = cells.pivot(index=["repeat", "fold"], columns="classifier", values=metric)
    gaps = folds["naive-bayes"] - folds["knn"]
    error, df = np.sqrt((1 / len(gaps) + ratio) * gaps.var()), len(gaps) - 1
    row, compared = (
        results.stats(metric=metric)["corrected_t"].iloc[0],
        results.compare("knn", metric).iloc[0],
    )
    expected = [gaps.mean(), gaps.mean() / error, 2 * stats.t.sf(abs(gaps.mean()) / error, df)]
    assert row[["mean_of_fold_differences", "t", "p"]].tolist() == pytest.approx(expected)
    assert (
        row["difference"]
        == pytest.approx(compared["difference"])
        == -results.summary(metric)["mean"].diff()[1]
    )
    assert compared["ci_high"] - compared["ci_low"] == pytest.approx(
        2 * stats.t.ppf(0.975, df) * error
    )


@pytest.mark.full
@pytest.mark.parametrize("name", ["holdout", "bootstrap"])
def test_it_keeps_its_level_between_two_equally_good_learners(name):
    """Each is a nearest-mean classifier on its own five features. All carry the same signal."""
    random, y, trials = np.random.default_rng(0), np.arange(150) % 2, 600
    scheme = SCHEMES[name]()
    splits = [scheme.splits(Rows(y), seed)[0] for seed in range(25)]
    ratio = scheme.test_to_train(*(sum(len(split[side]) for split in splits) for side in (1, 0)))

    def accuracy(X, train, test):
        low, high = (X[train][y[train] == label].mean(axis=0) for label in (0, 1))
        return (((X[test] - (low + high) / 2) @ (high - low) > 0) == y[test]).mean()

    def rejects():
        features = random.normal(size=(2, 150, 5)) + 0.4 * y[:, None]
        folds = pd.DataFrame(
            [[accuracy(X, *split) for X in features] for split in splits], columns=["a", "b"]
        )
        tables = run_test(
            [Comparison(folds.mean().to_frame().T, folds=folds, test_to_train=ratio)],
            None,
            StatsOptions(),
        ).tables
        return bool(tables) and tables["corrected_t"]["significant"][0]

    assert 0 < sum(rejects() for _ in range(trials)) <= stats.binom.ppf(0.995, trials, 0.05)
