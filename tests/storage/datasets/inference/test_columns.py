import numpy as np
import pandas as pd
import pytest

import skewbench
from skewbench import InputError
from support.tables import computed, modules, read

FRAME = modules(60)


def assert_is_frame(dataset):
    np.testing.assert_array_equal(dataset.X, FRAME.drop(columns="bug"))
    np.testing.assert_array_equal(dataset.y, FRAME["bug"])


@pytest.mark.parametrize(
    ("labels", "pattern"),
    [
        ({"bug": FRAME.bug + 1}, "--positive"),
        ({"bug": FRAME.bug.map({0: "low", 1: "high"})}, "--positive"),
        ({"defective": 1 - FRAME.bug}, "disagree"),
        ({"class": np.where(FRAME.age > 0, "buggy", "clean")}, "disagree"),
        ({"bug": ["yse", *FRAME.bug.map({0: "no", 1: "yes"})[1:]]}, r'line 2.*"yse"'),
    ],
)
def test_an_unsafe_target_is_not_guessed(labels, pattern):
    FRAME.assign(**labels).to_csv("ours.csv", index=False)
    with pytest.raises(InputError, match=pattern):
        read("ours.csv")


def test_a_named_class_is_taken_against_the_rest():
    frame = FRAME.drop(columns="bug").assign(
        kind=np.where(FRAME.bug, "Crash", np.where(FRAME.age > 0, "slow", "fine"))
    )
    assert read(frame, target="kind").classes == ("Crash", "fine", "slow")
    assert_is_frame(read(frame, target="KIND", positive="crash"))


def test_left_out_columns_are_named_and_can_be_kept():
    frame = FRAME.assign(version=FRAME.wmc, leak=FRAME.bug * 3)
    assert read(frame).findings.left_out == {
        "identifiers": ["version"],
        "they restate the target": ["leak"],
    }
    assert read(frame, keep="version", ignore="age").features == (
        "loc",
        "churn",
        "wmc",
        "cohesion",
        "version",
    )


def test_inspection_counts_flaws():
    frame = FRAME.assign(flat=1.0, leak=FRAME.bug + FRAME.cohesion / 2)
    frame = pd.concat(
        [frame, frame[:3], frame[3:4].assign(bug=1 - frame.bug[3])], ignore_index=True
    )
    frame.loc[10, "age"] = np.nan
    row = skewbench.inspect(frame).iloc[0]
    assert row[["rows", "missing", "duplicates", "conflicts", "constant"]].tolist() == [
        64,
        1,
        3,
        2,
        "flat",
    ]
    assert skewbench.inspect(frame[:63]).iloc[0]["near_perfect"] == "leak"
    assert read(frame, duplicates="drop").rows.tolist() == [*range(60), 63]
    _, predictions = computed(
        frame, keep="leak", duplicates="group", classifiers="majority", folds=5
    )
    folds = predictions.set_index("row")["fold"]
    assert folds[[0, 1, 2, 3]].tolist() == folds[[60, 61, 62, 63]].tolist()
