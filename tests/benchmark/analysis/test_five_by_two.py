"""The scheme 5x2, and Alpaydin's combined F-test."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import skewbench
from skewbench import Experiment, InputError
from support.tables import modules, run

KEYS = {"datasets": modules(200), "classifiers": ["decision-tree", "logistic-regression"]}


def test_it_is_the_default_test_and_follows_the_papers_formula():
    results = run(**KEYS, scheme="5x2")
    halves = (
        results.frame("predictions")
        .query("classifier == 'decision-tree'")
        .groupby(["repeat", "fold"])
    )
    assert halves["label"].agg(["size", "sum"]).to_numpy().tolist() == [[100, 20]] * 10
    assert len({frozenset(rows["row"]) for _, rows in halves}) == 10

    scores = results.frame().pivot(index=["repeat", "fold"], columns="classifier", values="auc")
    p = (scores["decision-tree"] - scores["logistic-regression"]).to_numpy().reshape(5, 2)
    variances = [(a - (a + b) / 2) ** 2 + (b - (a + b) / 2) ** 2 for a, b in p]
    f = (p**2).sum() / (2 * sum(variances))
    found = results.stats()
    assert "combined 5 × 2 F-test" in found.sentences[0]
    assert found["combined_f"][["f", "p"]].iloc[0].tolist() == pytest.approx(
        [f, stats.f.sf(f, 10, 5)]
    )


def test_it_keeps_its_level_where_folds_are_independent():
    random, rejected = np.random.default_rng(0), []
    for _ in range(20):
        table = pd.DataFrame(random.normal(size=(10, 12))).add_prefix("m")
        table = table.assign(dataset="d", repeat=np.arange(10) // 2, fold=np.arange(10) % 2)
        rejected += list(skewbench.Results(table).stats("5x2")["combined_f"]["p"] < 0.05)
    assert 0.02 < np.mean(rejected) < 0.08


def test_other_designs_are_told_so():
    assert "--scheme 5x2" in run(**KEYS, folds=5, repeats=2).stats("5x2").sentences[0]
    with pytest.raises(InputError, match="has 5 repeats"):
        Experiment(**KEYS, scheme="5x2", repeats=3)
