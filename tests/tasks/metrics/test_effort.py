"""Review by score per line, and the other metrics of defect prediction."""

import numpy as np
import pytest
from scipy.stats import hmean
from sklearn.metrics import recall_score

import skewbench
from skewbench import InputError
from support.processes import cli
from support.tables import computed, modules, run


def by_hand(rows, key):
    ordered = sorted(rows.itertuples(), key=lambda row: (-key(row), row.size, row.label))
    y, size = np.array([(row.label, row.size) for row in ordered]).T

    def area(order):
        return np.trapezoid(np.r_[0, y[order].cumsum()], np.r_[0, size[order].cumsum()])

    best = np.lexsort((size, -y))
    read = size.cumsum() <= size.sum() / 5
    popt = (area(slice(None)) - area(best[::-1])) / (area(best) - area(best[::-1]))
    return {
        "popt": popt,
        "recall_at_20": y[read].sum() / y.sum(),
        "pci_at_20": read.mean(),
        "ifa": y.argmax(),
    }


@pytest.mark.parametrize(
    "classifier", ["logistic-regression", "knn", "smallest-first", "largest-first"]
)
def test_both_orders_of_review_equal_a_review_by_hand(classifier):
    frame = modules(300).assign(
        la=lambda frame: frame["loc"] // 30 * 7, ld=lambda frame: frame["wmc"] // 6
    )
    results, predictions = computed(frame, classifiers=classifier, size="la+ld", folds=2)
    np.testing.assert_array_equal(
        predictions["size"], (frame["la"] + frame["ld"])[predictions["row"]]
    )
    assert (predictions["size"] == 0).any()
    for fold, rows in predictions.groupby("fold"):
        found, plain = results.loc[fold], by_hand(rows, lambda row: row.score)
        dense = by_hand(rows, lambda row: row.score / row.size if row.size else np.inf)
        for name, value in plain.items():
            assert found[name] == pytest.approx(value)
            assert found[f"{name}_density"] == pytest.approx(
                value if "first" in classifier else dense[name]
            )
        pd, pf = (
            recall_score(rows["label"], rows["predicted"]),
            rows["predicted"][rows["label"] == 0].mean(),
        )
        assert found["g_measure"] == pytest.approx(hmean([pd, 1 - pf]))
        assert found["d2h"] == pytest.approx(np.hypot(1 - pd, pf) / 2**0.5)


def test_decision_values_have_no_density_and_tables_name_the_order():
    results = run(
        datasets=modules(),
        store="s",
        classifiers=["svm", "knn"],
        folds=2,
        metrics=["popt", "popt_density"],
    )
    assert results.frame().groupby("classifier")["popt_density"].count().to_dict() == {
        "knn": 2,
        "svm": 0,
    }
    text = skewbench.render(results.summary())
    assert "In popt, review goes by falling score." in text and "falling score per line" in text


def test_a_classifier_can_be_given_only_some_features():
    frame = modules().assign(kind=["a", "b"] * 60)
    keys = {"balancers": ["none", "smote"], "folds": 2, "importance": True}
    model = {"use": "random-forest", "name": "model"}
    some = computed(frame, classifiers=["knn", model | {"only": ["loc", "churn"]}], **keys)[1]
    alone = computed(frame[["loc", "churn", "bug"]], classifiers=model, **keys)[1]
    np.testing.assert_array_equal(some.query("classifier == 'model'")["score"], alone["score"])
    fitted = run(datasets=frame, store="s", classifiers=model | {"only": "loc"}, folds=2).model()
    np.testing.assert_array_equal(fitted.predict(frame), fitted.predict(frame.assign(churn=0)))
    with pytest.raises(InputError, match='Unknown feature "lines"'):
        computed(frame, classifiers=model | {"only": "lines"})


@pytest.mark.parametrize("positives", [0.3, 0.7])
def test_a_run_says_when_the_positives_are_the_majority(positives):
    modules(positives=positives).to_csv("m.csv", index=False)
    assert ("positives are the majority" in cli("run", "--data", "m.csv", "--dry-run").stderr) == (
        positives > 0.5
    )
