import itertools

import numpy as np
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from skewbench.analysis.labels import metric_label
from skewbench.tasks.metrics import METRICS, STORED_METRICS
from skewbench.tasks.metrics.two_classes import Counts, Scored

ON_CLASSES = {
    "accuracy": sk.accuracy_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "f2": lambda y, p: sk.fbeta_score(y, p, beta=2),
    "specificity": lambda y, p: sk.recall_score(y, p, pos_label=0),
    "false_alarm_rate": lambda y, p: p[y == 0].mean(),
    "gmean": lambda y, p: geometric_mean_score(y, p, average="binary"),
    "mcc": sk.matthews_corrcoef,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "kappa": sk.cohen_kappa_score,
}
ON_SCORES = {
    "auc": sk.roc_auc_score,
    "average_precision": sk.average_precision_score,
    "brier": sk.brier_score_loss,
    "log_loss": sk.log_loss,
}


def value(name, y, score, size=None):
    return METRICS[name].of_scores(
        Scored(np.array(y), np.array(score, float), size and np.array(size, float)), True
    )


@pytest.mark.parametrize("seed", range(15))
def test_metrics_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    y, score = np.r_[0, 1, random.integers(0, 2, 30)], np.r_[0, 1, random.random(30).round(1)]
    predicted = (score > 0.5).astype(int)
    tn, fp, fn, tp = sk.confusion_matrix(y, predicted).ravel().astype(float)
    for name, reference in ON_CLASSES.items():
        assert METRICS[name].of_counts(Counts(tp, fp, tn, fn)) == pytest.approx(
            reference(y, predicted)
        ), name
    for name, reference in ON_SCORES.items():
        assert value(name, y, score) == pytest.approx(reference(y, score)), name


def test_undefined_metrics_are_nan_and_not_zero():
    no_alarm = Counts(*np.array([0.0, 0, 8, 2]))
    assert [
        np.isnan(METRICS[name].of_counts(no_alarm)) for name in ("precision", "mcc", "f1", "gmean")
    ] == [
        True,
        True,
        False,
        False,
    ]
    assert all(
        np.isnan(value(name, [0, 0], [0.1, 0.2], [1, 2]))
        for name in ("auc", "average_precision", "popt", "ifa", "recall_at_20")
    )
    assert np.isnan(value("popt", [0, 1], [0.1, 0.2]))
    assert np.isnan(
        METRICS["brier"].of_scores(Scored(np.array([0, 1]), np.array([-3.0, 2.0])), False)
    )


def test_calibration_error_by_hand():
    # Bin 1 is off by |0.15 - 0.5| and bin 9 by |0.95 - 1|, each with half of the rows.
    assert value("calibration_error", [0, 1, 1, 1], [0.12, 0.18, 0.9, 1.0]) == pytest.approx(0.2)


def test_effort_metrics_by_hand_with_ties_in_any_row_order():
    # Review order: (10, clean), then the tie (10, bug), (30, bug), then (50, clean).
    # Areas in lines × bugs: ours 10·½ + 30·1½ + 50·2 = 150, best 5 + 45 + 120 = 170, worst 30.
    rows = [(0, 0.9, 10), (1, 0.7, 30), (1, 0.7, 10), (0, 0.1, 50)]
    for shuffled in itertools.permutations(rows):
        assert [
            value(name, *zip(*shuffled)) for name in ("recall_at_20", "popt", "ifa")
        ] == pytest.approx([0.5, 120 / 140, 1])
    # Equal in score and size, the clean module is reviewed first.
    assert [
        value(name, [1, 0], [0.5, 0.5], [4, 4]) for name in ("recall_at_20", "popt", "ifa")
    ] == [0, 0, 1]


def test_popt_spans_zero_to_one_over_all_orders():
    values = [
        value("popt", [1, 0, 1, 0, 1], order, [3, 9, 0, 4, 7])
        for order in itertools.permutations(range(5))
    ]
    assert (min(values), max(values)) == pytest.approx((0, 1))


@pytest.mark.parametrize("seed", range(10))
def test_effort_metrics_equal_a_reviewer_going_down_the_list(seed):
    random = np.random.default_rng(seed)
    y, score, size = (
        np.r_[1, 0, random.random(38) < 0.3].astype(int),
        random.random(40),
        random.integers(1, 300, 40),
    )
    read = found = false_alarms = 0
    for row in np.argsort(-score):
        read += size[row]
        found += y[row] * (read <= size.sum() / 5)
    while not y[np.argsort(-score)[false_alarms]]:
        false_alarms += 1

    def area(order):
        return np.trapezoid(np.r_[0, y[order].cumsum()], np.r_[0, size[order].cumsum()])

    best = np.argsort(-y / size)
    popt = 1 - (area(best) - area(np.argsort(-score))) / (area(best) - area(best[::-1]))
    ours = [value(name, y, score, list(size)) for name in ("recall_at_20", "ifa", "popt")]
    assert ours == pytest.approx([found / y.sum(), false_alarms, popt])


@pytest.mark.parametrize("seed", range(5))
def test_calibration_error_weighs_scikit_learns_calibration_curve(seed):
    random = np.random.default_rng(seed)
    y, score = random.integers(0, 2, 200), random.random(200)
    observed, predicted = calibration_curve(y, score, n_bins=10)
    weights = np.histogram(score, 10, (0, 1))[0]
    assert value("calibration_error", y, score) == pytest.approx(
        np.average(np.abs(observed - predicted), weights=weights)
    )


def test_the_stored_metrics_keep_their_order():
    columns = (
        "accuracy precision recall f1 specificity gmean auc mcc balanced_accuracy "
        "average_precision brier false_alarm_rate kappa calibration_error recall_at_20 popt ifa f2 "
        "log_loss g_measure d2h pci_at_20 recall_at_20_density popt_density ifa_density "
        "pci_at_20_density"
    )
    assert " ".join(STORED_METRICS) == columns


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("gmean", "G-mean"),
        ("popt", "Popt by score"),
        ("popt_density", "Popt by density"),
        ("log_loss", "log loss"),
        ("review_cost", "review cost"),
    ],
)
def test_a_metric_is_labelled_by_its_record_or_else_by_its_name(name, label):
    assert metric_label(name) == label


def test_mcc_is_zero_for_one_predicted_class_only_on_a_whole_data_set_of_two():
    no_alarm, no_positive = Counts(*np.array([0.0, 0, 8, 2])), Counts(*np.array([0.0, 2, 8, 0]))
    assert METRICS["mcc"].of_counts(no_alarm, whole_dataset=True) == 0
    assert np.isnan(METRICS["mcc"].of_counts(no_positive, whole_dataset=True))
    assert np.isnan(METRICS["precision"].of_counts(no_alarm, whole_dataset=True))
