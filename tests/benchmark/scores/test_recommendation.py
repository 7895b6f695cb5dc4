import re
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

from skewbench import InputError, Results
from skewbench.analysis import bootstrap
from skewbench.analysis.balancing import Balancers, what_became_of_probabilities, whether_it_helped
from skewbench.analysis.comparison import Comparison
from skewbench.analysis.simplicity import complexity
from support.processes import cli
from support.tables import modules, run

COLUMNS = ["dataset", "pipeline", "metric", "observed", "corrected", "low", "high"]


@pytest.mark.parametrize("metric", ["auc", "mcc", "brier"])
@pytest.mark.parametrize("aggregate", ["pooled", "fold-mean", "pooled-scores"])
def test_the_best_pipeline_is_that_of_the_tables_with_its_luck_taken_off(study, metric, aggregate):
    scope = {"aggregate": aggregate, "where": {"dataset": ["set0", "set1", "set2"]}}
    found, sign = study.recommend(metric, **scope), -1 if metric == "brier" else 1
    table, scores = found["recommendation"], study.scores(metric, factor="pipeline", **scope)
    scores.loc["overall"] = scores.mean()
    for name in {"set0", "set1", "set2"} - set(
        scores.index
    ):  # there only some pipelines have a score
        assert any(f"compete on {name}" in note for note in found.notes)
        dataset_scores = study.scores(
            metric, factor="pipeline", aggregate=aggregate, where={"dataset": name}
        )
        scores.loc[name] = dataset_scores.iloc[0]
    assert list(table.columns[:7]) == COLUMNS and set(table["dataset"]) == set(scores.index)
    for row in table.itertuples():
        dataset_scores = scores.loc[row.dataset]
        assert (
            row.observed
            == pytest.approx(dataset_scores[row.pipeline])
            == pytest.approx(sign * (sign * dataset_scores).max())
        )
        assert (
            dataset_scores.min() - 1e-12 <= row.corrected <= dataset_scores.max() + 1e-12
            and row.low < row.corrected < row.high
        )
        ties = found["ties"][found["ties"]["dataset"] == row.dataset]
        assert ties["pipeline"].iloc[0] == row.pipeline and ties["simplest"].sum() == 1
    best, simplest = table["pipeline"][0], found["ties"].query("simplest")["pipeline"].iloc[0]
    assert (f"The simplest is {simplest}," in found.sentences[0]) == (best != simplest)
    assert (table["observed"] != table["corrected"]).any()


def test_a_users_metric_gets_the_result_of_its_built_in_twin(monkeypatch):
    monkeypatch.setattr(bootstrap, "FEWER_RESAMPLINGS", bootstrap.RESAMPLINGS)

    def own(y_true, y_pred):
        return np.mean(y_true == y_pred)

    results = run(
        datasets=modules(300), classifiers=["knn", "decision-tree", "naive-bayes"], folds=3
    )
    table = results.recommend(["accuracy", own], aggregate="fold-mean")["recommendation"]
    assert table["pipeline"].nunique() == 1 and table["metric"].tolist() == ["accuracy", "own"]
    np.testing.assert_allclose(*table[COLUMNS[3:]].to_numpy(), atol=1e-6)


@pytest.mark.full
def test_on_shuffled_labels_the_best_of_sixty_real_pipelines_is_corrected_to_chance():
    results = run(
        datasets={f"d{seed}": modules(150, seed) for seed in range(60)},
        classifiers=[
            f"extra-tree(max_depth=4, random_state={list(range(30))})",
            "decision-tree(max_features=1, max_depth=[2, 3, 4, 5, 6], "
            "random_state=[0, 1, 2, 3, 4, 5])",
        ],
        shuffle_labels=True,
        folds=3,
        workers=None,
    )
    table = results.recommend()["recommendation"].query("dataset != 'overall'")
    assert table["observed"].mean() > 0.58
    assert abs(table["corrected"].mean() - 0.5) < 3 * table["corrected"].sem() < 0.025
    assert ((table["low"] <= 0.5) & (table["high"] >= 0.5)).mean() >= 0.9


@pytest.mark.parametrize("keys", [{"group": "team"}, {"ignore": "team"}], ids=["groups", "copies"])
def test_rows_that_belong_together_are_drawn_together(keys):
    frame = modules(100).assign(team=np.arange(100))
    frame = pd.concat([frame] * 6, ignore_index=True)
    if "group" in keys:
        frame["age"] += np.arange(600) * 1e-6

    def width(results):
        row = results.recommend()["recommendation"].iloc[0]
        return row["high"] - row["low"]

    together = width(run(datasets=frame, classifiers="naive-bayes", folds=3, store="s", **keys))
    shutil.rmtree("s/groups")
    assert together > 2 * width(Results("s"))


def test_the_simplest_has_the_plainest_classifier_and_then_the_fewest_additions():
    pipelines = [
        ("none", "none", {"use": "majority"}),
        ("none", "none", {"use": "logistic-regression"}),
        ("threshold-moving", "none", {"use": "decision-tree"}),
        ("smote", "none", {"use": "naive-bayes"}),
        ("none", "cfs", {"use": "naive-bayes", "calibrate": "prior"}),
        ("none", "none", {"use": "random-forest"}),
    ]
    found = [
        complexity({"balancer": {"use": b}, "selector": {"use": s}, "classifier": c})
        for b, s, c in pipelines
    ]
    assert found == sorted(set(found))


def test_balance_first_recommends_nothing():
    results = run(
        datasets=modules(), balancers=["none", "smote"], protocol="balance-first", folds=2
    )
    with pytest.raises(InputError, match="inflated"):
        results.recommend()
    assert len(results.answer().sentences) == 1 and "inflated" in results.answer().sentences[0]


@pytest.mark.parametrize(
    "keys",
    [{"scheme": "holdout"}, {"scheme": "bootstrap", "repeats": 25}, {"scheme": "cross-version"}],
)
def test_every_scheme_gets_an_answer(keys):
    results = run(
        datasets={"a-1": modules(200), "a-2": modules(200, 1)},
        balancers=["none", "threshold-moving", "rus"],
        classifiers="naive-bayes",
        **keys,
    )
    text = " ".join(results.answer(where={"dataset": "a-2"}).sentences)
    assert "the best balancer by AUC" in text and "nan" not in text
    assert ("too few to tell" in text) == (keys["scheme"] != "bootstrap")


def test_the_answers_figures_are_those_of_the_store():
    results = run(
        datasets=modules(1500, positives=0.08),
        balancers=["none", "threshold-moving", "rus"],
        classifiers="logistic-regression",
    )
    best, helped, probabilities = results.answer().sentences
    rows, gmean = results.frame("predictions"), results.scores("gmean").iloc[0]
    assert f"at {results.scores().max(axis=None):.3f}" in best
    assert "no clear gain over moving the threshold" in helped
    assert f"G-mean by {gmean['rus'] - gmean['threshold-moving']:+.3f}" in helped
    assert f"from {gmean['none']:.3f} to {gmean['threshold-moving']:.3f}" in helped
    risks = rows.groupby("balancer")["score"].mean()
    assert "worse with rus" in probabilities
    assert (
        f"{risks['none']:.1%} and {risks['rus']:.1%} in that order, where 8.0% of" in probabilities
    )
    moved = rows[rows["balancer"] == "threshold-moving"]
    mcc = matthews_corrcoef(moved["label"], moved["predicted"])
    assert (
        f"{mcc:.3f}" in results.answer("mcc", where={"balancer": "threshold-moving"}).sentences[0]
    )


def test_a_real_gain_is_named_and_so_is_a_missing_control():
    frame = modules(1500, positives=0.08)
    keys = {"datasets": frame, "classifiers": "logistic-regression"}
    helped = run(balancers=["none", "rus"], **keys).answer().sentences[1]
    assert (
        "beat leaving the data alone: in G-mean, rus by +" in helped
        and "add the balancer threshold-moving" in helped
    )
    helped = (
        run(
            balancers=["threshold-moving(cut=0.9)", "class-weight"],
            cost_ratio=10,
            **keys,
            store="s",
        )
        .answer()
        .sentences[1]
    )
    assert "Weighting beat moving the threshold: in expected cost, class-weight by -" in helped


@pytest.mark.full
@pytest.mark.parametrize(("name", "share"), [("stroke", "4.9%"), ("telco", "26.5%")])
def test_a_default_run_ends_with_the_answer(shared, name, share):
    done = cli("run", "--data", str(shared / f"data/tables/{name}.csv"))
    assert done.stdout.startswith("Mean ± SD over folds, by pipeline") and "brier" in done.stdout
    closing = done.stderr.partition("Next:")[2]
    assert "the best pipeline by AUC is none+logistic-regression" in closing
    assert "no clear gain over moving the threshold" in closing
    assert (
        "worse with rus and smote" in closing
        and f"where {share} of the rows are positive" in closing
    )
    assert re.search(
        r"features: .* and \d+ more\n  categorical: .*\n  left out \(identifiers\)", done.stderr
    )


@pytest.mark.full
def test_on_promise_the_moved_cut_gains_what_resampling_does_and_keeps_the_probabilities(shared):
    results = run(
        datasets="promise",
        duplicates="keep",
        balancers=["none", "smote(standardize=false)", "rus", "threshold-moving"],
        classifiers=["random-forest", "gradient-boosting", "logistic-regression"],
        workers=None,
    )
    means = results.summary(["gmean", "mcc", "brier"])["mean"].to_numpy().reshape(3, 4).T
    expected = [
        [0.560, 0.353, 0.134],
        [0.664, 0.368, 0.153],
        [0.708, 0.347, 0.207],
        [0.700, 0.359, 0.134],
    ]
    np.testing.assert_allclose(means, expected, atol=0.005)


def test_a_store_that_has_lost_its_predictions_still_gives_a_report():
    run(datasets=modules(), classifiers="knn", folds=2, store="s")
    shutil.rmtree("s/predictions")
    with pytest.raises(InputError, match="lacks predictions for data"):
        Results("s").recommend()
    assert "No pipeline is recommended" in Results("s").report().read_text()


@pytest.mark.parametrize(("resamplers", "is_clear"), [(["a"], True), (["a", "b", "c"], False)])
def test_a_verdict_allows_for_the_number_of_resamplers(resamplers, is_clear):
    gains = 0.01 * (2.5 + 3 * np.array([1, -1] * 5))  # t = 2.5 and p = 0.034
    scores = pd.DataFrame({"none": np.full(10, 0.2)} | dict.fromkeys(resamplers, 0.2 + gains))
    kinds, comparison = (
        Balancers(["none"], [], resamplers, "Resampling"),
        Comparison(scores, "balancer"),
    )
    assert ("Resampling beat" in whether_it_helped([comparison], kinds, 0.05)) == is_clear
    assert (
        "clearly worse" in what_became_of_probabilities(comparison, kinds, scores.mean(), 0.2, 0.05)
    ) == is_clear
