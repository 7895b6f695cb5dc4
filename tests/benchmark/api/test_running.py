import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import StandardScaler

import skewbench
from skewbench import Experiment, InputError
from skewbench.tasks.methods.seeds import seed_for
from support.tables import assert_same_store, computed, modules, stored

SAMPLER = """
import numpy as np
from shift import SHIFT

class Jitter:
    def fit_resample(self, X, y):
        rows = X[np.random.choice(np.flatnonzero(y == 1), 30)] + SHIFT
        return np.vstack([X, rows]), np.r_[y, [1] * 30]
"""


def run(*arguments, **keys):
    return skewbench.run(*arguments, quiet=True, **keys)


def test_stored_predictions_equal_a_pipeline_built_by_hand():
    frame = modules(150)
    frame.loc[::9, "churn"] = np.nan
    X, y = frame.drop(columns="bug").to_numpy(), frame["bug"].to_numpy()
    methods = {
        "balancers": "smote(standardize=false)",
        "selectors": SelectKBest(k=3),
        "classifiers": ["logistic-regression", "random-forest(n_estimators=20)"],
    }
    run(datasets={"ours": frame}, **methods, engine="sklearn", folds=3, seed=7, store="store")
    predictions = stored("store", "predictions")
    for fold, (train, test) in enumerate(
        StratifiedKFold(3, shuffle=True, random_state=seed_for(7, "ours", 0, "split")).split(X, y)
    ):
        forest = RandomForestClassifier(
            20, random_state=seed_for(7, "ours", 0, fold, "classifier", "random-forest")
        )
        for name, ending in {
            "logistic-regression": [StandardScaler(), LogisticRegression()],
            "random-forest": [forest],
        }.items():
            smote = SMOTE(random_state=seed_for(7, "ours", 0, fold, "balancer", "smote"))
            pipeline = make_pipeline(
                SimpleImputer(strategy="median", add_indicator=True),
                smote,
                SelectKBest(k=3),
                *ending,
            ).fit(X[train], y[train])
            rows = predictions[(predictions["classifier"] == name) & (predictions["fold"] == fold)]
            assert rows[["row", "label", "predicted"]].to_numpy().T.tolist() == [
                list(test),
                list(y[test]),
                list(pipeline.predict(X[test])),
            ]
            np.testing.assert_allclose(
                rows["score"], pipeline.predict_proba(X[test])[:, 1], atol=1e-12
            )


@pytest.mark.parametrize("balancer", ["cir", "class-weight"])
@pytest.mark.parametrize(
    "classifier", ["random-forest", "logistic-regression(tune={C=[0.01, 1]}, tune_threshold=true)"]
)
def test_a_cells_pipeline_reproduces_it_on_a_users_frame(balancer, classifier):
    frame = modules().assign(team=["Core", "Web", "Tools"] * 40)
    keys = {
        "balancers": balancer,
        "selectors": "relief(k=5)",
        "classifiers": classifier,
        "preprocess": "log1p",
        "folds": 3,
    }
    rows = computed(frame, **keys)[1].query("fold == 1")
    train, unseen = (
        frame.drop(index=rows["row"]),
        frame.loc[rows["row"]].drop(columns="bug").iloc[:, ::-1],
    )
    pipeline = Experiment(frame, **keys).pipeline(fold=1).fit(train, train["bug"])
    np.testing.assert_allclose(pipeline.predict_proba(unseen)[:, 1], rows["score"], atol=1e-12)
    np.testing.assert_array_equal(pipeline.predict(unseen), rows["predicted"])


@pytest.mark.full
def test_results_do_not_depend_on_workers_order_or_growth(study):
    whole = study.matrix.experiment
    run(
        whole.replace(
            datasets=whole.datasets[:1:-1],
            balancers=whole.balancers[:0:-1],
            classifiers="decision-tree",
            repeats=1,
        ),
        "grown",
        workers=1,
    )
    first = pd.read_parquet("grown/results")
    grown = run(whole, "grown", workers=1)
    assert_same_store("grown", study.store.location)
    assert (grown.frame()["run"] == first["run"][0]).sum() == len(first)
    assert len(run(whole, "grown").frame("runs")) == 2


@pytest.mark.parametrize(
    ("change", "named", "redone"),
    [
        (
            {"classifiers": ["naive-bayes", "decision-tree", "svm(C=2)"]},
            'classifier "svm": C was unset and is 2',
            "classifier == 'svm'",
        ),
        (
            {"engine": "sklearn"},
            'classifier "decision-tree": engine was "compiled"',
            "classifier == 'decision-tree' or balancer == 'smote'",
        ),
        (
            {"datasets": {"set0": modules(90, seed=9)}},
            'dataset "set0": its content changed',
            "dataset == 'set0'",
        ),
        ({"seed": 1}, "seed was 0 and is 1", "fold >= 0"),
        ({"folds": 2}, "folds was 4 and is 2", "fold >= 0"),
    ],
)
def test_a_changed_meaning_stops_the_run_until_replace(study, change, named, redone):
    shutil.copytree(study.store.location, "store")
    changed = study.matrix.experiment.replace(**change)
    with pytest.raises(InputError, match=named):
        run(changed, "store", workers=0)
    assert_same_store("store", study.store.location)
    run(changed, "store", replace=True, workers=0)
    cells = skewbench.Results("store").frame()
    pd.testing.assert_frame_equal(
        cells[cells["run"] != study.frame()["run"][0]], cells.query(redone)
    )
    assert len(cells) == 6 * 18 * 2 * changed.validation.folds
    assert len(stored("store", "predictions")) == cells["n_test"].sum()


@pytest.mark.full
def test_editing_a_plug_in_or_what_it_imports_is_noticed():
    Path("lab").mkdir()
    Path("lab/jitter.py").write_text(SAMPLER)
    Path("lab/shift.py").write_text("SHIFT = 0.1")
    keys = {
        "datasets": modules(),
        "balancers": ["none", "lab/jitter.py:Jitter"],
        "classifiers": "naive-bayes",
        "folds": 3,
    }
    before = run(**keys).frame()
    run(**keys, store="again", workers=1)
    assert_same_store("again", "stores/experiment")
    Path("lab/shift.py").write_text("SHIFT = 9.9")
    with pytest.raises(InputError, match='balancer "Jitter": its source code changed'):
        run(**keys)
    after = run(**keys, replace=True).frame()
    assert (after["brier"] != before["brier"]).tolist() == (after["balancer"] == "Jitter").tolist()


@pytest.mark.full
def test_a_script_needs_no_main_guard_and_may_define_its_own_method():
    modules().to_csv("ours.csv", index=False)
    Path("tasks.py").write_text(
        "import skewbench\nfrom sklearn.naive_bayes import GaussianNB\nprint('once')\n"
        "class Mine(GaussianNB):\n    def fit(self, X, y):\n        print('chatter')\n   "
        "     return "
        "super().fit(X, y)\n"
        "print(skewbench.run(datasets='ours.csv', classifiers=[Mine(var_smoothing=1e-3)], "
        "folds=2).frame()['status'].tolist())"
    )
    for news in ("2 to compute", "0 to compute"):
        done = subprocess.run(
            [sys.executable, "tasks.py"], capture_output=True, text=True, check=True
        )
        assert done.stdout == "once\n['ok', 'ok']\n"
        assert news in done.stderr


@pytest.mark.full
def test_a_notebook_runs_its_own_classes_and_displays_results():
    import nbclient
    import nbformat

    modules().to_csv("ours.csv", index=False)
    sources = [
        "import pandas as pd, skewbench\nfrom sklearn.naive_bayes import GaussianNB\nclass "
        "Mine(GaussianNB): pass\n"
        "results = skewbench.run(datasets=pd.read_csv('ours.csv'), classifiers=[Mine(), 'knn'], "
        "folds=3)\nresults",
        "results.summary()",
        "results.stats()",
        "results.figure('roc')",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    nbclient.NotebookClient(notebook, timeout=200).execute()
    for cell, kind in zip(notebook.cells, ["text/html"] * 3 + ["image/png"]):
        assert kind in cell.outputs[-1]["data"]
