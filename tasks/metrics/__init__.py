"""Each metric in all its forms. The order of the table is that of the stored columns."""

from skewbench.tasks.metrics import many_classes as many
from skewbench.tasks.metrics import two_classes as two
from skewbench.tasks.metrics.metric import Metric

METRICS = {
    "accuracy": Metric("Share of rows classified rightly", "counts", two.accuracy, many.accuracy),
    "precision": Metric(
        "Share of alarms that are true", "counts", two.precision, many.macro(two.precision)
    ),
    "recall": Metric("Share of positives found", "counts", two.recall, many.mean_recall),
    "f1": Metric(
        "Harmonic mean of precision and recall", "counts", two.f1, many.macro(two.f1), label="F1"
    ),
    "specificity": Metric("Share of negatives passed", "counts", two.specificity),
    "gmean": Metric(
        "Geometric mean of recall and specificity", "counts", two.gmean, many.gmean, label="G-mean"
    ),
    "auc": Metric(
        "Area under the ROC curve",
        "scores",
        two.auc,
        many.auc,
        label="AUC",
        weighted=two.weighted_auc,
        weighted_many=many.weighted_auc,
    ),
    "mcc": Metric(
        "Matthews correlation coefficient",
        "counts",
        two.mcc,
        many.mcc,
        label="MCC",
        limit_for_one_class=0.0,
    ),
    "balanced_accuracy": Metric(
        "Mean of recall and specificity", "counts", two.balanced_accuracy, many.mean_recall
    ),
    "average_precision": Metric(
        "Area under the precision-recall steps",
        "scores",
        two.average_precision,
        many.average_precision,
        weighted=two.weighted_average_precision,
        weighted_many=many.weighted_average_precision,
    ),
    "brier": Metric(
        "Mean squared error of the probabilities",
        "probabilities",
        two.brier,
        many.brier,
        label="Brier score",
        lower_is_better=True,
        weighted=two.weighted_brier,
        weighted_many=many.weighted_brier,
    ),
    "false_alarm_rate": Metric(
        "Share of negatives flagged",
        "counts",
        two.false_alarm_rate,
        label="false-alarm rate",
        lower_is_better=True,
    ),
    "kappa": Metric("Cohen's kappa", "counts", two.kappa, many.kappa),
    "calibration_error": Metric(
        "Expected calibration error over ten bins",
        "probabilities",
        two.calibration_error,
        lower_is_better=True,
        weighted=two.weighted_calibration_error,
    ),
    "recall_at_20": Metric(
        "Positives found within 20% of the lines",
        "sizes",
        two.recall_at_20,
        label="recall at 20% by score",
    ),
    "popt": Metric(
        "Closeness to the best order of review, from 0 to 1",
        "sizes",
        two.popt,
        label="Popt by score",
    ),
    "ifa": Metric(
        "False alarms before the first positive",
        "sizes",
        two.initial_false_alarms,
        label="IFA by score",
        lower_is_better=True,
    ),
    "f2": Metric(
        "As F1, with recall weighted twice", "counts", two.f2, many.macro(two.f2), label="F2"
    ),
    "log_loss": Metric(
        "Mean negative log of the probability given to the true class",
        "probabilities",
        two.log_loss,
        many.log_loss,
        lower_is_better=True,
        weighted=two.weighted_log_loss,
        weighted_many=many.weighted_log_loss,
    ),
    "g_measure": Metric(
        "Harmonic mean of recall and specificity", "counts", two.g_measure, label="G-measure"
    ),
    "d2h": Metric(
        "Distance from full recall with no false alarm",
        "counts",
        two.distance_to_heaven,
        lower_is_better=True,
    ),
    "pci_at_20": Metric(
        "Share of the modules read within 20% of the lines",
        "sizes",
        two.pci_at_20,
        label="PCI at 20% by score",
        lower_is_better=True,
    ),
    two.EXPECTED_COST: Metric(
        "Cost per row, by the cost ratio",
        "counts",
        two.expected_cost,
        lower_is_better=True,
        takes_cost_ratio=True,
    ),
}
METRICS |= {
    f"{name}_density": metric.per_line(name)
    for name, metric in METRICS.items()
    if metric.needs == "sizes"
}
STORED_METRICS = {name: metric for name, metric in METRICS.items() if metric.is_stored}
