"""Which targets have many classes, and which are refused."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine

import skewbench
from skewbench import Experiment, InputError
from skewbench.coordinator.progress import describe
from support.tables import computed, modules, read, tickets


def with_target(name, values):
    return modules(120).drop(columns="bug").assign(**{name: np.resize(values, 120)})


def test_three_labels_are_three_classes_and_the_run_counts_them():
    data = read(tickets())
    assert "3 classes of class (a minor: 108, b major: 50, c blocker: 22)" in describe(data)
    assert read(tickets(), positive="c blocker").class_sizes.tolist() == [158, 22]
    row = skewbench.inspect(tickets()).iloc[0]
    assert (row["classes"], row["imbalance"]) == (3, 108 / 22) and pd.isna(row["positives"])


@pytest.mark.parametrize(
    ("name", "values", "classes"),
    [
        ("class", [10, 2, 1], ("1", "2", "10")),
        ("class", ["1", "1.0", "2", "3"], ("1", "2", "3")),
        ("class", ["Major", "MAJOR", "minor", "none"], ("MAJOR", "minor", "none")),
        ("class", ["yes"] * 10 + ["no"] * 9 + ["maybe"], ("maybe", "no", "yes")),
        ("bug_severity", [0, 1, 2], ("0", "1", "2")),
        ("fault type", [0, 1, 2], ("0", "1", "2")),
        ("bug_severity", [0, 2], ("negative", "positive")),
        ("bugs", [0, 1, 2, 5], ("negative", "positive")),
        ("class", ["yes", "no", "Y", "N"], ("negative", "positive")),
    ],
)
def test_classes_are_named_and_ordered(name, values, classes):
    assert read(with_target(name, values), target=name).classes == classes


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("price", np.linspace(0, 1, 120), "looks continuous"),
        ("price", [0.5, 1.5, 2.5], "looks continuous"),
        ("age_at", range(40), "looks continuous"),
        ("bugs", [1, 2, 3], "named like a count"),
        ("note", [f"text {i}" for i in range(120)], "too many to be classes"),
        ("class", ["yes", "no"] * 59 + ["ye", "no"], 'index 118.*odd label "ye"'),
    ],
)
def test_a_target_that_is_no_classes_is_refused(name, values, cause):
    with pytest.raises(InputError, match=cause):
        read(with_target(name, values), target=name)


@pytest.mark.parametrize(
    ("values", "count"), [([0, 1, 2], 3), (range(25), 25), ([0.5, 1.5, 2.5], 3)]
)
def test_categorical_says_that_numbers_are_codes(values, count):
    assert read(with_target("bugs", values), categorical="bugs").n_classes == count


def test_a_column_of_classes_beside_an_event_is_asked_about():
    with pytest.raises(InputError, match="class, survived could each be the target"):
        read(tickets().assign(survived=np.arange(180) % 2))


def test_a_rare_class_is_named_with_the_ways_out():
    with pytest.raises(
        InputError, match=r'class "c blocker" has only 7 rows.*--folds 7.*merge.*--positive'
    ):
        Experiment(tickets(60)).dry_run()


def test_a_feature_that_tells_every_class_is_questioned_or_left_out():
    frame = tickets()
    codes = frame["class"].astype("category").cat.codes
    assert "kind" not in read(frame.assign(kind=codes * 7)).features
    with pytest.raises(InputError, match=r'"hours".*between any two classes'):
        Experiment(frame.assign(hours=codes + frame["cohesion"] / 2)).dry_run()


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits])
def test_classes_that_merely_lie_apart_pass(load):
    data = load(as_frame=True)
    assert Experiment(data.frame).dry_run()["datasets"][0] == 1
    assert len(read(data.frame).features) == data.data.shape[1]


def test_copies_stay_apart_and_every_class_is_spread():
    frame = pd.concat([tickets(150)] * 2, ignore_index=True)
    _, rows = computed(frame, classifiers="majority", folds=3)
    assert (rows.groupby(rows["row"] % 150)["fold"].nunique() == 1).all()
    assert pd.crosstab(rows["fold"], rows["label"]).to_numpy().tolist() == [[60, 28, 12]] * 3


def test_data_sets_that_train_for_another_need_its_classes():
    other = tickets(seed=1).replace("c blocker", "d")
    with pytest.raises(InputError, match="its classes are"):
        Experiment({"a": tickets(), "b": other}, scheme="cross-project").dry_run()


def test_the_collection_has_the_packaged_sets_with_three_classes_or_more():
    names = skewbench.collections("keel-multiclass")["dataset"].tolist()
    assert len(names) == 22 and {"car", "page-blocks", "zoo"} <= set(names) and "wdbc" not in names
    car = read("keel-multiclass:car")
    assert dict(zip(car.classes, car.class_sizes)) == {
        "acc": 384,
        "good": 69,
        "unacc": 1210,
        "vgood": 65,
    }
