"""What the tests conclude, on tables small enough to work out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.calibration import calibration_curve
from sklearn.metrics import precision_recall_curve, roc_curve

from skewbench import InputError, Results
from skewbench.analysis.curves import GRID, MethodRows, curves
from skewbench.analysis.significance.wording import p_value
from skewbench.matrix.metrics import named_metrics
from skewbench.tasks.metrics.named_metric import Predictions
from support.tables import modules, run


def results(**columns):
    return Results(pd.DataFrame(columns).add_prefix("d", axis=0))


NOISE = np.random.default_rng(0).normal(size=(4, 12))


def test_the_leader_is_told_from_the_right_methods():
    said = (
        results(a=NOISE[0], b=NOISE[1] + 9, c=NOISE[2] + 9.1, d=NOISE[3] + 0.1)
        .stats("rm-anova")
        .sentences[0]
    )
    best, level = ("b", "c") if NOISE[1].mean() > NOISE[2].mean() + 0.1 else ("c", "b")
    assert f"{best} has the best mean" in said and said.endswith(f", but not from {level}.")
    assert set(said.partition("tells it from ")[2].partition(", but")[0].split(", ")) == {"a", "d"}
    assert [p_value(p) for p in (0.0009, 0.0015)] == ["p < 0.001", "p = 0.002"]


def test_friedman_on_two_methods_is_the_sign_test():
    found = results(a=[1] * 9 + [0] * 3, b=[0.5] * 11 + [0]).stats("friedman")
    assert found["friedman"]["exact_p"][0] == pytest.approx(stats.binomtest(9, 11).pvalue)
    assert (
        "and the test tells it from b"
        in results(a=[1] * 9, b=[0] * 9).stats("friedman").sentences[0]
    )


@pytest.mark.parametrize(("methods", "most"), [(3, 40), (4, 12), (5, 6)])
def test_friedmans_p_is_exact_up_to_the_stated_size(methods, most):
    scores = pd.DataFrame(np.random.default_rng(0).random((most + 1, methods))).add_prefix("m")
    assert [
        np.isnan(Results(scores[:n]).stats()["friedman"]["exact_p"][0]) for n in (most, most + 1)
    ] == [
        False,
        True,
    ]


@pytest.mark.parametrize(("d", "groups"), [(0.19, 1), (0.21, 2)])
def test_scott_knott_parts_methods_from_a_cohens_d_of_a_fifth(d, groups):
    unit = stats.zscore(NOISE[0], ddof=1)
    assert (
        results(a=unit, b=7 * unit + 5 * d).stats("scott-knott")["scott_knott"]["group"].max()
        == groups
    )


def test_the_bayesian_test_decides_and_follows_its_control():
    table = results(
        a=NOISE[0] / 1000, b=NOISE[1] / 1000, c=NOISE[2] / 1000 + 0.1, d=np.tile([-1, 1], 6)
    )
    found = table.stats("bayes")
    assert found["bayes"]["decision"].tolist()[:3] == ["equivalent", "b is better", "undecided"]
    assert "2 differ" in found.sentences[0] and "1 are practically equivalent" in found.sentences[0]
    assert table.stats("bayes", control="c")["bayes"][["a", "b"]].sum(axis=1).tolist() == [
        "ac",
        "bc",
        "cd",
    ]


def test_two_data_sets_give_an_interval_with_one_degree_of_freedom():
    row = results(a=[0.5, 0.7], b=[0.6, 1.0]).compare("a").iloc[0]
    interval = stats.ttest_rel([0.6, 1.0], [0.5, 0.7]).confidence_interval()
    assert [row["ci_low"], row["ci_high"]] == pytest.approx(interval)
    with pytest.raises(InputError, match='Unknown method "z"'):
        results(a=[0.5, 0.7], b=[0.6, 1.0]).compare("z")
    with pytest.raises(InputError, match="occurs twice"):
        Results(pd.DataFrame({"a": [1, 2]}, ["d", "d"]))


def test_a_stores_intervals_are_over_data_sets_and_two_folds_are_enough_to_test(study):
    scores = study.scores()
    interval = stats.ttest_rel(scores["smote"], scores["none"]).confidence_interval()
    assert study.compare("none", "auc").iloc[0][["ci_low", "ci_high"]].tolist() == pytest.approx(
        interval
    )
    assert any("no correction across" in note for note in study.stats(metric=["auc", "mcc"]).notes)
    assert (
        run(datasets=modules(), classifiers=["knn", "naive-bayes"], folds=2).stats()["corrected_t"][
            "df"
        ][0]
        == 1
    )


def test_curves_are_scikit_learns():
    random = np.random.default_rng(0)
    score = random.uniform(0, 0.75, 90)
    y = (random.random(90) < score).astype(np.int8)
    y[score.argmin()] = 1
    points = curves([MethodRows("m", Predictions(y, score, y, score), True)]).set_index("curve")
    np.testing.assert_allclose(
        points.loc["roc", "y"], np.interp(GRID, *roc_curve(y, score, drop_intermediate=False)[:2])
    )
    precision, recall, _ = precision_recall_curve(y, score)
    first_reaching = [precision[:-1][recall[:-1] >= max(x, 1e-9)][-1] for x in GRID]
    np.testing.assert_allclose(points.loc["precision-recall", "y"], first_reaching)
    np.testing.assert_allclose(
        points.loc["calibration", ["y", "x"]].T, calibration_curve(y, score, n_bins=10)
    )


def test_net_benefit_and_metrics_over_the_threshold_by_hand():
    y, score = np.array([1, 1, 0, 0, 0]), np.array([0.9, 0.2, 0.2, 0.5, 0.1])
    points = curves(
        [MethodRows("m", Predictions(y, score, y, score), True)], named_metrics(["precision"])
    )
    at = points[points["x"] == 0.2].set_index("curve")["y"]
    assert at[["decision-curve", "flag all", "precision"]].tolist() == pytest.approx(
        [0.3, 0.25, 0.5]
    )
