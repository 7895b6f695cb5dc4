"""Folds that came with the data are tested as they are."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    PredefinedSplit,
    ShuffleSplit,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB

from skewbench import Experiment, InputError
from skewbench.matrix.matrix import Matrix
from support.tables import assert_same_store, computed, modules, read, run, tickets


def keel_file(path):
    rows = pd.read_csv(
        path, comment="@", header=None, skipinitialspace=True, float_precision="round_trip"
    )
    return rows.iloc[:, :-1].to_numpy(), (rows.iloc[:, -1].str.strip() == "positive").to_numpy(int)


@pytest.mark.parametrize("form", ["pattern", "folder", "one by one"])
def test_keels_files_are_one_data_set_and_each_fold_is_its_pair(shared, form):
    folder = shared / "data/tables/glass1-folds"
    forms = {
        "pattern": folder / "glass1-5-*.dat",
        "folder": folder,
        "one by one": sorted(folder.iterdir()),
    }
    results, predictions = computed(forms[form], classifiers=GaussianNB(), duplicates="keep")
    data = read(folder)
    assert results["dataset"].tolist() == ["glass1"] * 5 and len(data.y) == 214
    assert all(sorted(np.concatenate(split)) == list(range(214)) for split in data.splits)
    for fold, rows in predictions.groupby("fold"):
        train, test = (
            keel_file(folder / f"glass1-5-{fold + 1}{side}.dat") for side in ("tra", "tst")
        )
        np.testing.assert_array_equal(data.X[rows["row"]], test[0])
        np.testing.assert_array_equal(rows["label"], test[1])
        np.testing.assert_allclose(
            rows["score"], GaussianNB().fit(*train).predict_proba(test[0])[:, 1], atol=1e-12
        )


def write_pairs(frame, folds=3):
    for fold, sides in enumerate(KFold(folds).split(frame), 1):
        for side, rows in zip(("tra", "tst"), sides):
            frame.iloc[rows].to_csv(f"ours-{folds}-{fold}{side}.csv", index=False)


def test_training_files_may_hold_rows_that_no_fold_tests():
    write_pairs(frame := modules(90))
    noisy = frame.iloc[30:].assign(bug=lambda rows: rows["bug"].mask(rows.index % 9 == 0, 1))
    noisy.to_csv("ours-3-1tra.csv", index=False)
    _, rows = computed("ours-3-*", classifiers=GaussianNB(), duplicates="keep")
    model = GaussianNB().fit(noisy.iloc[:, :-1], noisy["bug"])
    np.testing.assert_allclose(rows["score"][:30], model.predict_proba(frame.iloc[:30, :-1])[:, 1])
    assert rows["row"].tolist() == list(range(90))


def test_equal_rows_in_two_folds_stay_two_rows():
    write_pairs(pd.concat([modules(89), modules(89)[:1]]))
    assert [sorted(np.concatenate(split)) for split in read("ours-3-*").splits] == [
        list(range(90))
    ] * 3


def test_half_a_pair_is_refused_and_one_file_alone_is_a_data_set():
    write_pairs(modules(90))
    with pytest.raises(InputError, match=r"ours-3-1tra.csv is half of a fold"):
        read("ours-3-*tra.csv")
    assert read("ours-3-1tra.csv").name == "ours-3-1tra"


def test_a_column_gives_the_folds_and_is_no_feature():
    frame = modules(120).assign(part=np.resize([10, 2, 1, -1], 120))
    results, rows = computed(frame, classifiers="majority", fold_column="part")
    assert frame["part"][rows["row"]].groupby(rows["fold"].to_numpy()).unique().map(
        list
    ).tolist() == [
        [1],
        [2],
        [10],
    ]
    assert results[["n_train", "n_test", "n_features"]].to_numpy().tolist() == [[90, 30, 5]] * 3


@pytest.mark.parametrize(
    ("name", "values", "folds"), [("Fold", [0, 1, 2], 3), ("split", ["train", "Test"], 1)]
)
def test_a_column_that_plainly_holds_folds_is_found_and_used_when_asked(name, values, folds):
    frame = modules(120).assign(**{name: np.resize(values, 120)})
    assert Matrix(Experiment(frame, scheme="given")).extent.folds == folds
    usual = Matrix(Experiment(frame))
    assert usual.extent.folds == 10 and "--scheme given" in usual.notes[0]
    assert name not in usual.datasets["data"].features


@pytest.mark.parametrize(
    "save",
    [
        lambda rows: rows.to_csv("test.csv", index=False) or "test.csv",
        lambda rows: (
            rows.iloc[:, ::-1].to_csv("test.csv", index=False, sep=";", decimal=",") or "test.csv"
        ),
        lambda rows: rows.rename(columns=str.upper).to_parquet("test.parquet") or "test.parquet",
        lambda rows: rows.assign(remarks="fine", **{"": None}),
    ],
)
def test_a_test_file_is_tested_after_training_on_the_other(save):
    train, test = modules(100), modules(40, seed=1)
    train.to_csv("train.csv", index=False)
    results, rows = computed("train.csv", test_data=save(test), classifiers=GaussianNB())
    model = GaussianNB().fit(train.iloc[:, :-1], train["bug"])
    np.testing.assert_allclose(rows["score"], model.predict_proba(test.iloc[:, :-1])[:, 1])
    assert len(results) == 1 and rows["row"].tolist() == list(range(100, 140))


def test_a_fault_in_the_test_file_names_that_file():
    modules(100).to_csv("train.csv", index=False)
    test = modules(40, seed=1).astype({"wmc": object})
    test.loc[3, "wmc"] = "twelve"
    test.to_csv("test.csv", index=False)
    with pytest.raises(InputError, match=r'^test.csv, line 5: column "wmc"'):
        read("train.csv", test_data="test.csv")
    with pytest.raises(InputError, match=r'lacks these columns of train.csv: "bug"'):
        read("train.csv", test_data=modules(40).drop(columns="bug"))


def test_a_tested_rows_copy_trains_only_if_duplicates_are_kept():
    train, test = modules(100), pd.concat([modules(40, seed=1), modules(100)[:7]])
    for how, trained in (("apart", 93), ("keep", 100)):
        results, _ = computed(train, test_data=test, classifiers="majority", duplicates=how)
        assert results[["n_train", "n_test"]].to_numpy().tolist() == [[trained, 47]]
    assert "stay out (7)" in Matrix(Experiment(train, test_data=test)).notes[1]


def test_dropping_duplicates_keeps_each_row_in_its_fold():
    frame = modules(90).assign(part=np.arange(90) % 3)
    frame = pd.concat([frame[:5], frame], ignore_index=True)
    _, rows = computed(frame, fold_column="part", duplicates="drop", classifiers="majority")
    assert len(rows) == 90 and frame["part"][rows["row"]].tolist() == rows["fold"].tolist()


@pytest.mark.parametrize("splitter", [KFold(4, shuffle=True, random_state=1), GroupKFold(3)])
def test_any_splitter_gives_scikit_learns_predictions(splitter):
    frame, groups = modules(), np.arange(120) // 10
    is_grouped = isinstance(splitter, GroupKFold)
    source = {"frame": frame.assign(team=groups), "group": "team"} if is_grouped else frame
    rows = computed(source, scheme=splitter, classifiers=GaussianNB())[1].sort_values("row")
    keys = {"cv": splitter, "groups": read(source).groups, "method": "predict_proba"}
    np.testing.assert_allclose(
        rows["score"],
        cross_val_predict(GaussianNB(), frame.iloc[:, :-1], frame["bug"], **keys)[:, 1],
    )


def test_an_unseeded_splitter_repeats_itself_and_other_folds_never_mix_in():
    keys = {"datasets": modules(), "classifiers": "majority", "store": "store"}
    for _ in range(2):
        assert len(run(**keys, scheme=ShuffleSplit(3)).frame("runs")) == 1
    with pytest.raises(InputError, match="its content changed"):
        run(**keys, scheme=KFold(3))


def test_repeats_on_the_same_folds_are_no_further_evidence():
    keys = {"datasets": modules(), "classifiers": ["knn", "naive-bayes"], "scheme": KFold(4)}
    once, thrice = (run(**keys, repeats=n, store=f"s{n}").stats()["corrected_t"] for n in (1, 3))
    assert thrice["df"][0] == 3 and thrice["p"][0] == pytest.approx(once["p"][0])


@pytest.mark.parametrize(
    ("datasets", "keys", "cause"),
    [
        (modules(), {"scheme": "given"}, "gives no folds"),
        (modules().assign(k=1), {"fold_column": "k"}, "gives no folds"),
        (modules().assign(k=[None, 1, 2] * 40), {"fold_column": "k"}, "index 0.*names no fold"),
        (modules().assign(k=lambda rows: rows["bug"]), {"fold_column": "k"}, "trains on one class"),
        (
            {str(n): modules().assign(k=np.arange(120) % n) for n in (2, 3)},
            {"fold_column": "k"},
            "Run them apart",
        ),
        (modules(), {"scheme": KFold(3), "protocol": "balance-first"}, "given fold"),
        (modules(), {"test_data": "nowhere.csv"}, "no such data file"),
        (
            tickets(),
            {
                "test_data": pd.concat(
                    [tickets(seed=1), tickets(20, seed=2)[:2].assign(**{"class": "blokcer"})]
                )
            },
            "on 2 test rows and no",
        ),
    ],
)
def test_unusable_folds_are_refused(datasets, keys, cause):
    with pytest.raises(InputError, match=cause):
        Experiment(datasets, **keys).dry_run()


@pytest.mark.parametrize(
    "keys",
    [{"datasets": "ours-3-*"}, {"datasets": "ours-3-1tra.csv", "test_data": "ours-3-1tst.csv"}],
)
def test_a_package_repeats_a_study_on_given_folds(keys, monkeypatch):
    monkeypatch.setattr("skewbench.report.package.write_report", lambda *_: None)
    write_pairs(modules(90))
    files = sorted(Path().glob("ours-3-1*" if "test_data" in keys else "ours-*"))
    results = run(**keys, classifiers="naive-bayes", label_noise=[0, 0.1], store="store")
    assert results.export("package.zip", include=files).notes == []
    zipfile.ZipFile("package.zip").extractall("unpacked")
    run("unpacked/experiment.toml", "again")
    assert_same_store("store", "again")


@pytest.mark.parametrize(
    ("trained", "tested", "keys"),
    [
        (["low", "mid", "high"], ["low", "medium", "high"], {}),
        ([0, 1], [1, 2], {}),
        (["sick", "well"], ["ill", "well"], {"positive": "sick"}),
    ],
)
def test_a_class_under_another_name_in_the_test_file_stops_the_run(trained, tested, keys):
    features = modules().drop(columns="bug")
    features[:60].assign(label=np.resize(trained, 60)).to_csv("train.csv", index=False)
    features[60:].assign(label=np.resize(tested, 60)).to_csv("test.csv", index=False)
    experiment = Experiment("train.csv", test_data="test.csv", **keys)
    with pytest.raises(
        InputError, match=r"test\.csv, line \d: .* no training row has, and no test row has"
    ):
        experiment.dry_run()
    assert experiment.replace(categorical="label").dry_run()["folds"].item() == 1


LAST_HALF = np.repeat([-1, 0], 60)


@pytest.mark.parametrize(
    "keys",
    [{"scheme": PredefinedSplit(LAST_HALF)}, {"fold_column": "fold"}],
    ids=["splitter", "column"],
)
def test_a_class_under_another_name_stops_the_run_whatever_gave_the_folds(keys):
    labels = ["low", "mid", "high"] * 20 + ["low", "medium", "high"] * 20
    experiment = Experiment(
        modules().drop(columns="bug").assign(label=labels, fold=LAST_HALF), **keys
    )
    cause = 'column "label" holds "medium", which no training row has, and no test row has "mid"'
    with pytest.raises(InputError, match=cause):
        experiment.dry_run()
    assert experiment.replace(categorical="label").dry_run()["folds"].item() == 1


def with_a_class_only_tested(rows):
    novel = tickets(20, seed=2)[:rows].assign(**{"class": "epic"})
    return Experiment(tickets(), test_data=pd.concat([tickets(seed=1), novel]))


def test_a_rare_class_that_only_test_rows_have_is_taken_if_declared():
    experiment = with_a_class_only_tested(rows=4)
    with pytest.raises(InputError, match='"epic" is on 4 test rows and no training row'):
        experiment.dry_run()
    assert "epic" in Matrix(experiment.replace(categorical="class")).datasets["data"].classes


def test_a_class_on_five_test_rows_is_no_slip():
    assert "epic" in Matrix(with_a_class_only_tested(rows=5)).datasets["data"].classes


def test_a_misspelt_label_keeps_its_line_when_duplicates_are_dropped():
    rows = modules().drop(columns="bug").assign(label=["low", "mid", "high"] * 40)
    pd.concat([rows[:7], rows[:60]]).to_csv("train.csv", index=False)
    rows[60:].replace("mid", "medium").to_csv("test.csv", index=False)
    with pytest.raises(InputError, match=r'^test\.csv, line 3: column "label" holds "medium"'):
        Experiment("train.csv", test_data="test.csv", duplicates="drop").dry_run()


def test_other_spellings_that_mean_the_same_classes_are_no_cause_to_stop():
    features = modules().drop(columns="bug")
    features[:60].assign(label=["yes", "no"] * 30).to_csv("train.csv", index=False)
    features[60:].assign(label=["Y", "N"] * 30).to_csv("test.csv", index=False)
    predictions = computed("train.csv", test_data="test.csv", classifiers="majority")[1]
    assert predictions["label"].tolist() == [1, 0] * 30


def test_a_misspelt_test_label_stops_a_scheme_that_mixes_the_test_rows_in():
    labels = {0: "clean", 1: "buggy"}
    train, test = (modules(seed=seed).replace({"bug": labels}) for seed in (0, 1))
    with pytest.raises(InputError, match="which no training row has"):
        Experiment(train, test_data=test.replace("buggy", "bugy"), scheme="kfold").dry_run()


def test_one_pair_of_keels_files_is_one_fold(shared):
    pair = shared / "data/tables/glass1-folds/glass1-5-1t*.dat"
    (split,) = read(pair).splits
    sizes = [len(keel_file(file)[1]) for file in sorted(pair.parent.glob(pair.name))]
    assert list(map(len, split)) == sizes
