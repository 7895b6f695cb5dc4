"""Metrics of three classes or more, against the libraries' on the stored predictions."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from scipy.special import softmax
from sklearn import metrics

from skewbench.tasks.metrics import METRICS
from skewbench.tasks.metrics.draws import TestSet as Tested
from skewbench.tasks.metrics.named_metric import NamedMetric, Predictions
from skewbench.tasks.metrics.weighted import weighted
from support.tables import KEY, modules, run, tickets

CLASS_METRICS = {name: metric for name, metric in METRICS.items() if metric.many_classes}
MACRO = {"average": "macro", "zero_division": 0}
OF_CLASSES = {
    "accuracy": metrics.accuracy_score,
    "precision": partial(metrics.precision_score, **MACRO),
    "recall": partial(metrics.recall_score, **MACRO),
    "f1": partial(metrics.f1_score, **MACRO),
    "f2": partial(metrics.fbeta_score, beta=2, **MACRO),
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "gmean": geometric_mean_score,
    "mcc": metrics.matthews_corrcoef,
    "kappa": metrics.cohen_kappa_score,
}
OF_SCORES = {
    "auc": partial(metrics.roc_auc_score, multi_class="ovo"),
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "log_loss": metrics.log_loss,
}


def expected(name, label, scores, predicted):
    return (
        OF_CLASSES[name](label, predicted) if name in OF_CLASSES else OF_SCORES[name](label, scores)
    )


def of_rows(name, rows):
    return expected(name, rows["label"], np.stack(rows["scores"]), rows["predicted"])


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    datasets = {
        "three": tickets(),
        "five": tickets(200, 1, (0.4, 0.3, 0.15, 0.1, 0.05)),
        "two": modules(),
    }
    keys = {
        "balancers": ["none", "smote"],
        "classifiers": ["knn", "naive-bayes"],
        "folds": 3,
        "repeats": 2,
    }
    return run(datasets=datasets, store=tmp_path_factory.mktemp("classes") / "store", **keys)


def test_every_metric_has_an_independent_answer():
    assert CLASS_METRICS.keys() == OF_CLASSES.keys() | OF_SCORES.keys()


def test_each_cell_equals_the_libraries(results):
    cells, predictions = results.frame().set_index(KEY), results.frame("predictions")
    for key, rows in predictions.query("dataset != 'two' and repeat == 0").groupby(KEY):
        cell = cells.loc[key]
        for name in CLASS_METRICS:
            assert cell[name] == pytest.approx(of_rows(name, rows), abs=1e-12), name
        labels = rows["label"], rows["predicted"]
        np.testing.assert_array_equal(list(cell["confusion"]), metrics.confusion_matrix(*labels))
        np.testing.assert_allclose(cell["recalls"], metrics.recall_score(*labels, average=None))
        assert (
            cell[[*(METRICS.keys() - CLASS_METRICS.keys() - {"expected_cost"}), "tp"]].isna().all()
        )


@pytest.mark.parametrize("aggregate", ["pooled", "fold-mean", "pooled-scores"])
@pytest.mark.parametrize("name", ["f1", "gmean", "mcc", "auc", "brier"])
def test_folds_are_pooled_as_with_two_classes_and_beside_them(results, name, aggregate):
    pools = aggregate == "pooled-scores" or (aggregate == "pooled" and name in OF_CLASSES)
    scope = {"aggregate": aggregate, "factor": "pipeline"}
    scores, predictions = results.scores(name, **scope), results.frame("predictions")
    for dataset in ("three", "five"):
        rows = predictions.query(
            f"dataset == '{dataset}' and balancer == 'smote' and classifier == 'knn'"
        )
        parts = [
            of_rows(name, fold_rows)
            for _, fold_rows in rows.groupby(["repeat", *([] if pools else ["fold"])])
        ]
        assert scores.loc[dataset, "smote+knn"] == pytest.approx(np.mean(parts), abs=1e-12)
    alone = run(
        datasets={"two": modules()}, balancers="smote", classifiers="knn", folds=3, repeats=2
    )
    assert scores.loc["two", "smote+knn"] == pytest.approx(
        alone.scores(name, aggregate=aggregate).iloc[0, 0], abs=1e-12
    )


def test_the_classes_table_has_the_pooled_matrix_and_recalls(results):
    found, predictions = results.classes(factor="pipeline"), results.frame("predictions")
    for dataset, names in (
        ("three", ["a minor", "b major", "c blocker"]),
        ("two", ["negative", "positive"]),
    ):
        rows = predictions.query(
            f"dataset == '{dataset}' and balancer == 'none' and classifier == 'knn'"
        )
        condition = f"dataset == '{dataset}' and pipeline == 'none+knn'"
        matrix = metrics.confusion_matrix(rows["label"], rows["predicted"]) / 2
        np.testing.assert_allclose(found["confusion"].query(condition)["rows"], matrix.ravel())
        recalls = found["recalls"].query(condition)
        assert (
            recalls["class"].tolist() == names
            and recalls["rows"].tolist() == matrix.sum(axis=1).tolist()
        )
        np.testing.assert_allclose(recalls["recall"], matrix.diagonal() / matrix.sum(axis=1))


def test_a_two_class_metric_leaves_the_others_out_by_name(results):
    table = results.scores("specificity")
    assert list(table.index) == ["two"] and any(
        "three, five" in note for note in table.attrs["notes"]
    )


def test_a_users_metric_gets_a_score_for_each_class(results):
    scope = {"where": {"dataset": "five"}}
    pd.testing.assert_frame_equal(
        results.scores(metrics.log_loss, **scope), results.scores("log_loss", **scope)
    )


@pytest.mark.parametrize("name", CLASS_METRICS)
def test_the_bootstrap_equals_the_libraries_on_repeated_rows(name):
    random = np.random.default_rng(0)
    label = random.choice(4, 120, p=[0.5, 0.2, 0.15, 0.15]).astype(np.int8)
    scores = softmax((np.eye(4)[label] + random.normal(size=(3, 120, 4))).round(), axis=2)
    draws = random.poisson(1, (120, 4)).astype(np.float32)
    test = Tested(
        0,
        np.arange(120),
        label,
        np.full(120, np.nan),
        scores,
        scores.argmax(axis=2).astype(np.int8),
    )
    found = weighted(test, NamedMetric(name), whole_dataset=True)(draws)
    for (pipeline, draw), value in np.ndenumerate(found):
        rows = np.repeat(np.arange(120), draws[:, draw].astype(int))
        drawn_scores = scores[pipeline, rows]
        assert value == pytest.approx(
            expected(name, label[rows], drawn_scores, drawn_scores.argmax(axis=1)), abs=1e-5
        )


def test_a_class_that_is_not_tested_does_not_count():
    label, predicted = np.array([0, 0, 2, 2, 2]), np.array([0, 1, 2, 2, 0])
    scores = np.array(
        [[0.6, 0.2, 0.2], [0.2, 0.5, 0.3], [0, 0, 1], [0.1, 0.2, 0.7], [0.5, 0.25, 0.25]]
    )
    rows = Predictions(label, scores, predicted, np.full(5, np.nan))
    assert NamedMetric("balanced_accuracy").of(rows, True) == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert NamedMetric("auc").of(rows, True) == pytest.approx(5 / 6)
