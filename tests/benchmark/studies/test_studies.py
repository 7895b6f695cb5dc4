import json
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import skewbench
from support.processes import cli
from support.tables import modules, stored


@pytest.mark.full
def test_the_audit_splits_the_inflation_and_shows_it_on_shuffled_labels():
    frames = {f"set{i}": modules(160, i, 0.15) for i in range(8)}
    found = skewbench.audit(
        datasets=frames,
        balancers=["none", "smote", "cir"],
        classifiers="random-forest",
        folds=4,
        store="s",
        out="audit.html",
        quiet=True,
    )
    inflation, shuffled = (
        found[name].query("metric == 'auc'").set_index("balancer")
        for name in ("inflation", "shuffled")
    )
    assert (shuffled["in_fold"] - 0.5).abs().max() < 0.08
    assert shuffled.loc[["smote", "cir"], "balance_first"].min() > 0.85
    assert (
        abs(inflation.loc["none", "inflation"])
        < 1e-12
        < inflation.loc[["smote", "cir"], "ci_low"].min()
    )
    real = stored("s", "predictions").query(
        "protocol == 'balance-first' and balancer == 'smote' and not synthetic"
    )
    by_hand = real.groupby(["dataset", "fold"])[["label", "score"]].apply(
        lambda rows: roc_auc_score(rows["label"], rows["score"])
    )
    means = stored("s").query("balancer == 'smote'").groupby(["protocol", "dataset"])["auc"].mean()
    honest, leaky = means["in-fold"], means["balance-first"]
    interval = stats.ttest_rel(leaky, honest).confidence_interval()
    expected = {
        "real_rows_only": by_hand.mean(),
        "from_synthetic_rows": leaky.mean() - by_hand.mean(),
        "from_relatives": by_hand.mean() - honest.mean(),
        "ci_low": interval.low,
        "ci_high": interval.high,
    }
    assert inflation.loc["smote", list(expected)].to_dict() == pytest.approx(expected)
    assert found["ranking"]["changed"].any() and "Inflation" in Path("audit.html").read_text()


@pytest.mark.full
def test_the_cir_paper_is_reproduced_and_agrees_with_plain_scikit_learn(shared):
    found = json.loads(cli("reproduce", "cir", "--store", "s", "--format", "json").stdout)
    sizes, means = pd.DataFrame(found["table1"]), pd.DataFrame(found["table4"])
    assert (
        len(sizes) == 40
        and sizes[["clean", "defective"]].to_numpy().tolist()
        == sizes[["published_clean", "published_defective"]].to_numpy().tolist()
    )
    paper = means.merge(
        pd.read_csv(shared / "reference/cir_table4_means.csv"),
        on=["metric", "classifier", "balancer"],
        suffixes=("", "_paper"),
    )
    assert len(paper) == 144 and paper["published_mean"].equals(paper["mean_paper"])
    assert (paper["mean"] - paper["mean_paper"]).abs().mean() <= 0.02
    assert [len(found[f"table{number}"]) for number in range(5, 9)] == [48, 48, 96, 48]
    assert stored("s").groupby(["protocol", "status"]).size().to_dict() == {
        ("balance-first", "ok"): 9600,
        ("in-fold", "ok"): 12_800,
    }
    assert Path("s/report.html").exists()

    # The reference has five folds, and pools the AUC.
    reference = pd.read_csv(shared / "reference/promise_sklearn_scores.csv")
    for protocol, expected in reference.groupby("protocol"):
        results = skewbench.run(
            "cir",
            "five",
            folds=5,
            protocol=protocol,
            balancers=[
                {"smote": "smote(standardize=false)"}.get(balancer, balancer)
                for balancer in expected["balancer"].unique()
            ],
            quiet=True,
        )
        for metric in ("auc", "gmean", "mcc"):
            ours = (
                results.scores(
                    metric, by="balancer", factor="classifier", aggregate="pooled-scores"
                )
                .rename_axis(columns="classifier")
                .stack()
            )
            gaps = (
                (ours - expected.set_index(["balancer", "dataset", "classifier"])[metric])
                .dropna()
                .groupby(level=[0, 2])
            )
            assert (gaps.size() == 40).all()
            assert (gaps.mean().abs() < 4 * gaps.sem()).all(), (protocol, metric)


@pytest.mark.full
def test_the_selection_study_agrees_with_weka(shared):
    found = skewbench.reproduce("selection", "s", quiet=True)
    assert [len(found[f"table{number}"]) for number in (4, 5, 6)] == [28, 16, 12]
    weka = pd.read_csv(shared / "reference/weka_selection_auc.csv")
    weka["selector"] += weka["k"].map(lambda k: "" if pd.isna(k) else f"-k={k:.0f}")
    keys = ["dataset", "protocol", "balancer", "selector"]
    both = weka.merge(stored("s").groupby(keys)["auc"].mean().rename("ours"), on=keys)
    assert len(both) == len(weka) == 312
    # Two means of ten repeats each differ by about 0.45 SD through their folds alone.
    distance = (both["ours"] - both["auc"]).abs() / both["sd_over_repeats"]
    assert distance.mean() < 1, distance.groupby([both["protocol"], both["balancer"]]).mean()


@pytest.mark.full
@pytest.mark.parametrize(("name", "cells"), [("cross-version", 26 * 15 * 5), ("keel", None)])
def test_packaged_studies_run_with_one_command(shared, name, cells):
    cli("run", name, "--store", "s")
    results = stored("s")
    assert set(results["status"]) == {"ok"}
    assert len(results) == cells if cells else results["dataset"].nunique() > 90


@pytest.mark.full
@pytest.mark.parametrize("axis", ["balancers", "selectors", "classifiers"])
def test_every_built_in_method_runs_on_all_promise_sets(shared, axis):
    methods = {"classifiers": "naive-bayes", axis: list(skewbench.methods(axis)["name"])}
    design = {"folds": 10} if axis == "balancers" else {"scheme": "holdout"}
    results = skewbench.run(datasets="promise", **methods, **design, quiet=True).frame()
    assert results["dataset"].nunique() == 40
    assert results["error"].dropna().tolist() == []
