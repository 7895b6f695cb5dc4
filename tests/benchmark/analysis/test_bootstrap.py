import numpy as np
import pytest
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from skewbench.analysis.bootstrap import estimate, level_with_best, resample
from skewbench.analysis.effects import level_by_t
from skewbench.matrix.metrics import named_metric
from skewbench.tasks.metrics import METRICS, weighted
from skewbench.tasks.metrics.named_metric import Predictions

AUC = named_metric("auc")


def folds_of(label, score, units=None, folds=5):
    units = np.arange(len(label)) if units is None else units
    parts = (np.flatnonzero(units % folds == fold) for fold in range(folds))
    return [
        weighted.TestSet(
            0,
            units[part],
            label[part],
            1.0 + part % 7,
            score[:, part],
            (score[:, part] > 0.5).astype(np.int8),
        )
        for part in parts
    ]


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("seed", range(3))
def test_weighting_a_row_is_repeating_it(name, seed):
    random = np.random.default_rng(seed)
    label, score = (random.random(30) < 0.3).astype(np.int8), random.integers(0, 11, (4, 30)) / 10
    (test,), metric = folds_of(label, score, folds=1), named_metric(name, cost_ratio=3)
    draws = np.c_[random.poisson(1, (30, 6)), label, 1 - label].astype(np.float32)
    found = weighted.weighted(test, metric, whole_dataset=False)(draws)
    for (pipeline, column), value in np.ndenumerate(found):
        rows = np.repeat(np.arange(30), draws[:, column].astype(int))
        drawn = (
            label[rows].astype(int),
            score[pipeline, rows],
            test.predicted[pipeline, rows].astype(int),
            test.size[rows],
        )
        assert value == pytest.approx(metric.of(Predictions(*drawn), True), rel=1e-5, nan_ok=True)


def simulated(seed, true_aucs, rows=200, copies=1):
    """Binormal scores, which share some of their noise as real pipelines do."""
    random = np.random.default_rng(seed)
    label = (np.arange(rows) < 0.2 * rows).astype(np.int8)
    noise = 0.5 * random.normal(size=rows) + 0.75**0.5 * random.normal(size=(len(true_aucs), rows))
    score = noise + np.outer(2**0.5 * norm.ppf(true_aucs), label)
    tests = folds_of(
        label.repeat(copies), score.repeat(copies, axis=1), np.arange(rows).repeat(copies)
    )
    once = (
        weighted.weighted(test_set, AUC, whole_dataset=False)(
            np.ones((len(test_set.label), 1), np.float32)
        )
        for test_set in tests
    )
    return tests, np.mean(list(once), axis=0).ravel()


@pytest.mark.full
@pytest.mark.parametrize(
    "true_aucs", [np.full(60, 0.5), np.linspace(0.6, 0.75, 60)], ids=["noise", "signal"]
)
def test_the_corrected_score_is_unbiased_and_its_interval_covers_the_truth(true_aucs):
    naive, errors, covered, kept = [], [], [], []
    for seed in range(150):
        tests, observed = simulated(seed, true_aucs)
        resampled, truth = resample(tests, AUC, "pooled", seed), true_aucs[observed.argmax()]
        corrected, low, high = estimate(observed, resampled, 0.05)
        naive.append(observed.max() - truth)
        errors.append(corrected - truth)
        covered.append(low <= truth <= high)
        kept.append(level_with_best(observed, resampled, 0.05)[-1])
    assert np.mean(naive) > 0.04 and np.mean(covered) >= 0.9 and np.mean(kept) >= 0.9
    assert abs(np.mean(errors)) < 0.01


def test_copies_that_are_drawn_together_add_no_certainty():
    (single, observed), (fourfold, _) = (
        simulated(0, [0.7, 0.6], copies=copies) for copies in (1, 4)
    )
    found = [
        estimate(observed, resample(tests, AUC, "pooled", 0), 0.05) for tests in (single, fourfold)
    ]
    np.testing.assert_allclose(*found, atol=1e-6)


def test_a_clear_winner_keeps_its_score_and_has_no_equal():
    tests, observed = simulated(0, [0.55, 0.95, 0.6])
    assert observed[1] == pytest.approx(
        np.mean([roc_auc_score(test_set.label, test_set.score[1]) for test_set in tests])
    )
    resampled = resample(tests, AUC, "pooled", 0)
    corrected, low, high = estimate(observed, resampled, 0.05)
    assert low < corrected == observed[1] < high
    assert level_with_best(observed, resampled, 0.05).tolist() == [False, True, False]


def test_the_t_tests_are_one_sided_with_holms_correction():
    noise = np.array([1, -1] * 5) * (9 / 10) ** 0.5 * 10**0.5  # a standard error of 1
    t_values = np.array([0, 3.0, 2.0, 0.5])  # one-sided p: 0.007, 0.038 and 0.31
    merit = -(t_values + np.outer(noise, t_values > 0))
    assert level_by_t(merit, 0, 0, 0.05).tolist() == [True, False, True, True]
    assert level_by_t(merit[:, [0, 2]], 0, 0, 0.05).tolist() == [True, False]
    assert level_by_t(merit[:, [0, 2]], 0, 1 / 9, 0.05).tolist() == [True, True]
