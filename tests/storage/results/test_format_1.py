"""`format-1/` holds a store that the first release wrote, and the tables that it printed.

Never rewrite it. It has both protocols, failed cells and an unmerged part.
"""

import json
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

import skewbench
from support.processes import cli
from support.tables import KEY, run, stored, tickets

RELEASED = Path(__file__).with_name("format-1")
TABLES = json.loads((RELEASED / "tables.json").read_text())


@pytest.fixture(autouse=True)
def released(in_scratch_folder):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("command", TABLES)
def test_it_gives_the_same_tables(command):
    verb, *words = shlex.split(command)
    found = json.loads(cli(verb, "store", *words, "--format", "json").stdout)
    expected = pd.DataFrame(TABLES[command])
    ours = pd.DataFrame(found["nemenyi"] if verb == "stats" else found)
    if verb == "summary":  # its usual metrics have grown
        ours = ours[ours["metric"].isin(expected["metric"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(ours[expected.columns], expected, rtol=0, atol=1e-12)


def test_it_opens_whole():
    results = skewbench.Results("store")
    assert (
        results.status().sentences[0] == "144 of 180 cells done, 36 failed, 0 timed out, 0 missing."
    )
    assert len(results.frame("predictions")) == results.frame()["n_test"].sum()
    assert results.report().exists()


def test_it_gives_the_metrics_and_the_advice_that_came_later():
    results, scope = skewbench.Results("store"), {"where": {"classifier": "logistic-regression"}}
    ours, theirs = (
        results.scores(metric, **scope) for metric in ("log_loss", "sklearn.metrics:log_loss")
    )
    assert ours.notna().all(axis=None) and len(ours)
    pd.testing.assert_frame_equal(ours, theirs)
    found = results.recommend("expected_cost", cost_ratio=3)
    assert found["recommendation"]["corrected"].notna().all()
    assert any("does not tell the groups" in note for note in found.notes)


def test_it_grows_and_keeps_its_rows():
    before = skewbench.Results("store").frame().query("status == 'ok'").set_index(KEY)
    unchanged = [
        "logistic-regression",
        'sklearn.discriminant_analysis:LinearDiscriminantAnalysis(name="lda")',
    ]
    run("study.toml", "store", repeats=2, balancers=["none", "rus"], classifiers=unchanged)
    after = skewbench.Results("store").frame().set_index(KEY)
    pd.testing.assert_frame_equal(after.loc[before.index, before.columns], before)
    assert len(stored("store")) == 180 + 72


@pytest.mark.full
def test_it_takes_a_data_set_of_many_classes_beside_its_own():
    scope = {
        "where": {
            "classifier": "logistic-regression",
            "balancer": ["none", "rus"],
            "selector": "none",
        }
    }
    before = skewbench.Results("store").scores("mcc", **scope)
    keys = {"balancers": ["none", "rus"], "selectors": "none", "classifiers": "logistic-regression"}
    new_scores = run("study.toml", "store", datasets={"three": tickets()}, **keys).scores("mcc")
    results = skewbench.Results("store")
    pd.testing.assert_frame_equal(
        results.scores("mcc", **scope), pd.concat([before, new_scores]), check_index_type=False
    )
    recalls = results.classes(**scope)["recalls"].query("balancer == 'none'")
    assert recalls.groupby("dataset").size().to_dict() == {"a": 2, "b": 2, "c": 2, "three": 3}
    assert results.query("select count(scores) as n from predictions")["n"][0] == 2 * 180
    assert len(results.gains(**scope)["gains"]) == 4 and results.report(**scope).exists()


def test_rows_of_an_earlier_revision_or_default_never_mix_with_new_ones():
    with pytest.raises(skewbench.InputError, match=r'classifier "knn": .* from revision 1 to 2'):
        run("study.toml", "store", repeats=2)
    keys = {"classifiers": "majority", "selectors": "none"}
    with pytest.raises(
        skewbench.InputError, match='balancer "smote": standardize was unset and is true'
    ):
        run("study.toml", "store", balancers="smote", **keys)
    keys["balancers"] = "smote(standardize=false)"
    with pytest.raises(skewbench.InputError, match='balancer "smote": engine was unset'):
        run("study.toml", "store", **keys)
    assert len(run("study.toml", "store", engine="sklearn", **keys).frame()) == 9
