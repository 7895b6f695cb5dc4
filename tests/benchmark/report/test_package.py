"""An exported package repeats its study, and shows no folder, user or host."""

import hashlib
import io
import random
import re
import shlex
import shutil
import socket
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from skewbench import InputError, Results
from support.processes import cli
from support.tables import assert_same_store, modules, run, stored

FORMAT_1 = Path(__file__).parents[2] / "storage/results/format-1"
SAMPLER = """
class Half:
    def fit_resample(self, X, y):
        return X[::2], y[::2]
"""


def repeated(monkeypatch):
    """Do as the package says, in a folder of its own."""
    shutil.unpack_archive("package.zip", "elsewhere")
    monkeypatch.chdir("elsewhere")
    commands = re.findall(r"^ +skewbench run (.*)", Path("README.txt").read_text(), re.MULTILINE)
    for file, _, store in map(shlex.split, commands):
        run(file, store)
    return commands


def packed():
    with zipfile.ZipFile("package.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def no_report(monkeypatch):
    """Drawing takes most of an export's time."""
    monkeypatch.setattr("skewbench.report.package.write_report", lambda *_: None)


def all_text():
    with zipfile.ZipFile("package.zip") as archive:
        for name in archive.namelist():
            content = archive.read(name)
            if name.endswith(".parquet"):
                content = (
                    pd.read_parquet(io.BytesIO(content)).to_json().replace("\\/", "/").encode()
                )
            yield name.encode() + (b"" if name.endswith((".png", ".pdf")) else content)


@pytest.mark.full
def test_a_grown_store_is_repeated_row_for_row_from_its_package(tmp_path, monkeypatch):
    (home := tmp_path / "alice").mkdir()
    frame = modules(240).assign(seen=1_500_000_000 + 86_400 * np.arange(240), kind=[1, 2, 3] * 80)
    frame.mask(frame == 5, "-9").to_csv(home / "ours.csv", index=False)
    (home / "mine.py").write_text(SAMPLER)
    data = {
        "path": home / "ours.csv",
        "time": "seen",
        "missing": "-9",
        "categorical": "kind",
        "size": "loc+cohesion",
    }
    keys = {
        "datasets": [data],
        "store": home / "s",
        "folds": 3,
        "gap": "2d",
        "seed": 7,
        "cost_ratio": 4,
    }
    keys |= {"preprocess": "log1p", "tuning": {"folds": 2, "metric": "mcc"}}
    forest = RandomForestClassifier(5, max_features=None)
    run(
        **keys,
        balancers=[
            "threshold-moving",
            "smote(ratio=[0.5], standardize=false)",
            f"{home}/mine.py:Half",
            SMOTE(),
        ],
        classifiers=[
            forest,
            {"use": "decision-tree", "tune": {"max_depth": [2, None]}, "only": ["loc", "wmc"]},
        ],
    )
    bagging = BaggingClassifier(DecisionTreeClassifier(class_weight={0: 1, 1: 3}), 3)
    run(
        **keys,
        selectors="relief(k=2)",
        classifiers=[bagging, 'knn(calibrate="sigmoid")'],
        repeats=2,
    )

    assert Results(home / "s").export().notes[:2] == [
        f"{name} is not in the package. --include adds a file."
        for name in ("data/ours.csv", "mine.py")
    ]
    said = cli("export", home / "s", "--include", home / "ours.csv", "--include", home / "mine.py")
    assert said.stderr == "Wrote package.zip.\n"
    secrets = rf"alice|{re.escape(str(tmp_path))}|[ \"]{re.escape(socket.gethostname())}[ \"]"
    for text in all_text():
        assert not re.search(secrets.encode(), text)
    assert len(repeated(monkeypatch)) == 2
    assert_same_store("repeated", home / "s")
    assert_same_store("results", home / "s")
    assert (
        pd.read_csv("data.csv")["sha256"][0]
        == hashlib.sha256((home / "ours.csv").read_bytes()).hexdigest()
    )
    assert "scikit-learn==" in Path("requirements.txt").read_text()
    assert all(
        map(
            Path.is_file,
            map(Path, ["report.html", "tables/balancer-summary.tex", "figures/roc.pdf"]),
        )
    )


@pytest.mark.full
def test_collections_and_transfers_need_no_file(shared, monkeypatch):
    releases = [
        f"promise:{name}" for name in ("log4j-1.0", "log4j-1.1", "log4j-1.2", "ivy-1.1", "ivy-1.4")
    ]
    keys = {"scheme": "cross-version", "train_on": "previous", "classifiers": "decision-tree"}
    results = run(datasets=releases, store="s", balancers=["none", "burak(n_neighbors=3)"], **keys)
    assert results.export().notes == []
    repeated(monkeypatch)
    assert_same_store("repeated", "../s")


@pytest.mark.full
def test_a_store_of_the_first_release_loses_its_hosts_and_none_of_its_rows():
    shutil.copytree(FORMAT_1 / "store", "s")
    for file in Path("s/results").iterdir():
        rows = pd.read_parquet(file).assign(
            host="alices-laptop", warnings="on alices-laptop: /home/alice/a.csv"
        )
        rows.to_parquet(file, schema=pq.read_schema(file))
    described = pd.read_parquet("s/datasets")
    described.assign(source="/home/alice/" + described["dataset"] + ".csv").to_parquet(
        "s/datasets/datasets.parquet"
    )
    assert any("Unknown are how the data were read" in note for note in Results("s").export().notes)
    assert not any(b"alice" in text for text in all_text())
    shutil.unpack_archive("package.zip", "elsewhere")
    np.testing.assert_array_equal(
        np.sort(stored("elsewhere/results")["auc"]), np.sort(Results("s").frame()["auc"])
    )


def test_other_files_are_neither_overwritten_nor_passed_off_as_the_data():
    modules().to_csv("ours.csv", index=False)
    results = run(datasets="ours.csv", store="s", classifiers="majority", folds=2)
    shutil.make_archive("thesis", "zip", ".", "ours.csv")
    with pytest.raises(InputError, match="is no package that skewbench wrote"):
        results.export("thesis.zip")
    modules(seed=1).to_csv("ours.csv", index=False)
    with pytest.raises(InputError, match="has changed since the run"):
        results.export(include=["ours.csv"])


def plug_in(file, body):
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(
        f"from sklearn.naive_bayes import GaussianNB\nclass Mine(GaussianNB):\n    {body}\n"
    )
    return f"{file}:Mine"


def test_each_run_is_exported_with_its_own_cost_ratio(no_report, monkeypatch):
    modules(300).to_csv("ours.csv", index=False)
    keys = {"datasets": "ours.csv", "store": "s", "folds": 3}
    run(**keys, classifiers="logistic-regression(tune_threshold=true)", cost_ratio=2)
    run(**keys, classifiers="knn", cost_ratio=20)
    Results("s").export(include="ours.csv")
    repeated(monkeypatch)
    assert_same_store("repeated", "../s")


@pytest.mark.full
@pytest.mark.parametrize("seed", range(6))
def test_a_store_that_grew_at_random_is_repeated_from_its_package(seed, no_report, monkeypatch):
    chance = random.Random(seed)
    validation = chance.choice(
        [{"folds": 2}, {"test_size": 0.4}, {"time": "age", "folds": 2, "window": 3}]
    )
    meant = {"a": 0, "b": 0, "knn": 0, "Mine": 0, "smote": 0}

    def some(*names):
        return chance.sample(names, chance.randint(1, len(names)))

    def write_files():
        for name in "ab":
            Path(name).mkdir(exist_ok=True)
            frame = modules(80, ord(name) + 2 * meant[name], 0.4)
            frame.mask(frame == 9).to_csv(f"{name}/ours.csv", index=False)
        return plug_in(
            "code/mine.py", f"def fit(self, X, y): return super().fit(X + {meant['Mine']}, y)"
        )

    for _ in range(8):
        before = dict(meant)
        if chance.random() < 0.5:
            meant[chance.choice(sorted(meant))] += 1
        cost_ratio = chance.choice([None, 2, 20])
        methods = {
            "Mine": write_files(),
            "knn": {"use": "knn", "n_neighbors": 3 + meant["knn"], "only": ["loc", "churn"]},
            "tuned": (f"tuned{cost_ratio}", {"use": "naive-bayes", "tune_threshold": True}),
            "bagging": BaggingClassifier(DecisionTreeClassifier(max_depth=2), 2),
            "smote": SMOTE(k_neighbors=1 + meant["smote"]),
            "moving": (f"moving{cost_ratio}", "threshold-moving"),
            "none": "none",
        }
        try:
            run(
                datasets=[{"path": f"{name}/ours.csv", "name": name} for name in some("a", "b")],
                balancers=[methods[name] for name in some("none", "smote", "moving")],
                classifiers=[methods[name] for name in some("Mine", "knn", "tuned", "bagging")],
                repeats=chance.choice([1, 1, 2]),
                importance=chance.random() < 0.2,
                cost_ratio=cost_ratio,
                store="s",
                replace=True,
                **validation,
            )
        except InputError as error:
            assert "would lose" in str(error)
            meant = before
        else:
            for file in ("a/ours.csv", "b/ours.csv", "code/mine.py"):
                Path("kept").mkdir(exist_ok=True)
                shutil.copy(file, f"kept/{hashlib.sha256(Path(file).read_bytes()).hexdigest()}")
    notes = Results("s").export(include=list(Path("kept").iterdir())).notes
    assert [note for note in notes if "is not in the package" in note] == []
    repeated(monkeypatch)
    assert_same_store("repeated", "../s")
    if Path("../s/importances").exists():
        pd.testing.assert_frame_equal(
            stored("repeated", "importances"), stored("../s", "importances")
        )


@pytest.mark.parametrize("together", [False, True])
def test_plug_ins_from_files_of_one_name_are_both_repeated(together, no_report, monkeypatch):
    modules().to_csv("ours.csv", index=False)
    methods = [
        (
            folder,
            plug_in(
                f"{folder}/utils.py",
                f"def fit(self, X, y): return super().fit(X[::{step}], y[::{step}])",
            ),
        )
        for folder, step in (("a", 1), ("b", 2))
    ]
    for classifiers in [methods] if together else [methods[:1], methods[1:]]:
        run(datasets="ours.csv", classifiers=classifiers, folds=2, store="s")
    assert Results("s").export(include=["ours.csv", "a/utils.py", "b/utils.py"]).notes == []
    repeated(monkeypatch)
    assert_same_store("repeated", "../s")


@pytest.mark.full
def test_no_included_file_takes_the_place_of_another():
    files = ["a/utils.py", "b/utils.py", "b/UTILS.py", "a/report.html", "a/README.txt", "a/results"]
    for file in map(Path, files):
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"from {file}")
    results = run(datasets=modules(), classifiers="majority", folds=2, store="s")
    notes = results.export(include=files).notes
    contents = packed()
    assert {f"from {file}".encode() for file in files} <= set(contents.values())
    assert len(set(map(str.casefold, contents))) == len(contents)
    assert contents["report.html"].startswith(b"<!doctype html>")
    assert "a/report.html is in the package as included-3/report.html." in notes
    assert not any(".skewbench" in name for name in contents)


def test_a_package_holds_no_code_value_or_row_that_was_not_included():
    frame = modules().assign(team=np.arange(120) // 3)
    frame.assign(loc=frame["loc"] + 987_654_000).to_csv("ours.csv", index=False)
    telling = plug_in(
        "code/secret.py",
        "def fit(self, X, y): __import__('warnings').warn(str(int(X[0, 0]))); raise "
        "ValueError(X[0].tolist())  # recipe",
    )
    warning = plug_in(
        "code/warner.py",
        "def fit(self, X, y): __import__('warnings').warn(str(X[0, 0])); return super().fit(X, y)",
    )
    methods = ["knn", ("telling", telling), ("warning", warning)]
    results = run(datasets="ours.csv", group="team", classifiers=methods, folds=2, store="s")
    assert results.frame()["error"].str.contains("987654").any()
    results.export()
    assert [
        word for word in (b"987654", b"recipe") if any(word in text for text in all_text())
    ] == []
    assert [
        name for name in packed() if re.match("results/(predictions|groups|tracebacks)", name)
    ] == []
    shutil.unpack_archive("package.zip", "elsewhere")
    theirs = Results("elsewhere/results")
    assert theirs.status()["failures"]["error"].tolist() == ["classifier telling: ValueError"]
    pd.testing.assert_frame_equal(theirs.summary(), results.summary())


def test_the_predictions_go_in_with_their_data_file_alone(no_report):
    for seed, name in enumerate("ab"):
        modules(seed=seed).to_csv(f"{name}.csv", index=False)
    results = run(datasets=["?.csv", "keel:haberman"], classifiers="knn", folds=2, store="s")
    results.export(include="a.csv")
    shutil.unpack_archive("package.zip", "elsewhere")
    assert set(pd.read_parquet("elsewhere/results/predictions")["dataset"]) == {"a", "haberman"}


def test_what_a_file_cannot_say_is_named_and_holds_no_row(no_report):
    class Local(DecisionTreeClassifier):
        pass

    methods = [Local(), GaussianNB(priors=np.array([0.876543, 0.123457]))]
    notes = " ".join(
        run(datasets=modules(), classifiers=methods, folds=2, store="s").export().notes
    )
    assert "Local has no import path" in notes
    assert "The parameter priors held a Python object" in notes
    assert not any(b"876543" in text for text in all_text())
