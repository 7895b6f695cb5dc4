"""An option takes effect, or is refused. Each key of an experiment is tried under each scheme."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, train_test_split

from skewbench import Experiment, InputError
from skewbench.experiment.specification import Specification, Tuning
from skewbench.experiment.validation import Validation
from skewbench.tasks.schemes import SCHEMES
from support.marks import quick_only
from support.tables import computed, modules


def table(seed):
    rows, random = np.arange(160), np.random.default_rng(seed + 100)
    frame = modules(160, seed, 0.35).assign(id=lambda frame: frame["age"] + random.normal(size=160))
    frame.loc[::6, "churn"] = np.nan
    frame = frame.assign(
        team=100 + rows // 5,
        desk=200 + rows // 4,
        step=1000 + rows,
        part=rows // 4 % 2,
        other_part=rows // 3 % 2,
        open=random.integers(2, size=160),
    )
    frame.loc[150:] = frame.loc[:9].to_numpy()  # copies
    return frame


TABLES = {name: table(seed) for seed, name in enumerate(["a-1", "a-2", "a-3", "b-1"])}
NEEDED = {
    "kfold": {"folds": 2},
    "grouped": {"folds": 2, "group": "team"},
    "bootstrap": {"repeats": 1},
    "given": {"fold_column": "part"},
    "time": {"time": "step", "folds": 2},
}
TUNED = {"use": "naive-bayes", "tune": {"var_smoothing": np.geomspace(1e-3, 10, 80).tolist()}}
USUAL = {
    "target": "bug",
    "balancers": ["rus"],
    "selectors": ["none", "relief(k=4)"],
    "classifiers": ["logistic-regression", "extra-tree"],
}
WITH_TUNING = {
    "classifiers": [TUNED | {"tune_threshold": True}],
    "tuning": {"search": "random", "metric": "log_loss"},
}

AWAY_FROM_DEFAULT = {
    "folds": 3,
    "repeats": 2,
    "test_size": 0.45,
    "train_on": "previous",
    "gap": 9,
    "window": 40,
    "splitter": KFold(2),
    "balancers": "ros",
    "selectors": "info-gain(k=1)",
    "classifiers": "knn",
    "preprocess": "log1p",
    "gaps": "filled",
    "order": "select-balance",
    "protocol": "balance-first",
    "engine": "sklearn",
    "seed": 1,
    "shuffle_labels": True,
    "shuffle_times": True,
    "cost_ratio": 0.1,
    "target": "open",
    "positive": 0,
    "ignore": "loc",
    "keep": "id",
    "categorical": "wmc",
    "size": "wmc",
    "group": "desk",
    "time": "age",
    "project_column": "open",
    "duplicates": "drop",
    "missing": 5,
    "fold_column": "other_part",
    "test_data": table(9),
    "imbalance": 4,
    "label_noise": 0.3,
    "tuning.search": "grid",
    "tuning.iterations": 1,
    "tuning.folds": 2,
    "tuning.metric": "recall",
    "tuning.threshold_metric": "recall",
}
# These decide no cell, or only how a file's bytes are read. Other tests show their effect.
ELSEWHERE = {"name", "file", "metrics", "timeout", "cluster", "importance", "datasets", "scheme"}
ELSEWHERE |= {"validation", "tuning", "no_header", "decimal", "encoding", "sheet", "time_format"}
KEYS = [
    *Specification.model_fields,
    *Validation.model_fields,
    *(f"tuning.{key}" for key in Tuning.model_fields),
]


FOR_SOME_SCHEMES = {
    *Validation.model_fields,
    "protocol",
    "shuffle_times",
    "test_data",
    "project_column",
}


def outcome(scheme, keys):
    names = list(TABLES)[: 1 if SCHEMES[scheme].draws_test_rows else 4]
    keys = USUAL | {"scheme": scheme} | NEEDED.get(scheme, {}) | keys
    return computed({name: TABLES[name] for name in names}, **keys)[1]


@cache
def usual_outcome(scheme, is_tuned):
    return outcome(scheme, WITH_TUNING if is_tuned else {})


@pytest.mark.parametrize("key", [key for key in KEYS if key not in ELSEWHERE])
@pytest.mark.parametrize("scheme", quick_only(SCHEMES, "kfold", "time", "cross-version"))
def test_a_key_changes_the_predictions_or_is_refused(scheme, key):
    section, _, name = key.rpartition(".")
    changed, is_tuned = {name: AWAY_FROM_DEFAULT[key]}, bool(section) or key == "cost_ratio"
    if is_tuned:
        changed = WITH_TUNING | (
            {"tuning": WITH_TUNING["tuning"] | changed} if section else changed
        )
    usual = usual_outcome(scheme, is_tuned)
    try:
        found = outcome(scheme, changed)
    except InputError:
        assert key in FOR_SOME_SCHEMES
    else:
        is_unchanged = found.equals(usual)
        assert not is_unchanged


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"scheme": "kfold", "test_size": 0.2}, '`test_size` is for the schemes "holdout", "time"'),
        ({"scheme": "holdout", "folds": 10}, '`folds` is for the schemes "kfold"'),
        (
            {"scheme": "kfold", "train_on": "previous"},
            '`train_on` is for the scheme "cross-version"',
        ),
        ({"scheme": "time", "folds": 3, "test_size": 0.2}, "`folds` and `test_size` together"),
        ({"scheme": "5x2", "folds": 3}, "has 2 folds"),
        ({"fold_column": "part", "folds": 3}, "gives 2 folds"),
        ({"fold_column": "part", "test_size": 0.2}, 'this is "given"'),
        ({"shuffle_times": True}, 'for the scheme "time"'),
        ({"tuning": {"iterations": 5}}, 'for search = "random"'),
    ],
)
def test_a_refusal_names_the_key_and_where_it_belongs(keys, message):
    with pytest.raises(InputError, match=message):
        Experiment(TABLES["a-1"], target="bug", **keys).dry_run()


def test_a_test_size_in_time_order_is_the_chronological_split():
    days = np.random.default_rng(0).permutation(103)
    results, rows = computed(
        modules(103).assign(day=days), time="day", test_size=0.2, classifiers="knn"
    )
    train, test = train_test_split(np.argsort(days), test_size=0.2, shuffle=False)
    assert rows["row"].tolist() == test.tolist()
    assert results["n_train"].tolist() == [len(train)]


def test_a_test_size_alone_is_a_holdout():
    found, expected = (
        computed(modules(), test_size=0.25, **keys)[1] for keys in ({}, {"scheme": "holdout"})
    )
    pd.testing.assert_frame_equal(found, expected)


@pytest.mark.parametrize("file", ["folds = 5", "[validation]\nfolds = 5"])
@pytest.mark.parametrize(
    ("flags", "folds"),
    [
        ({"scheme": "holdout"}, 1),
        ({"test_size": 0.2}, 1),
        ({"scheme": "5x2"}, 2),
        ({"fold_column": "part"}, 2),
        ({"scheme": "time", "time": "age"}, 5),
    ],
)
def test_a_flag_sets_aside_the_files_keys_that_its_scheme_does_not_take(file, flags, folds):
    TABLES["a-1"].to_csv("ours.csv", index=False)
    Path("study.toml").write_text(f'datasets = ["ours.csv"]\ntarget = "bug"\n{file}')
    assert Experiment.load("study.toml", **flags).dry_run()["folds"][0] == folds
