"""Only the past trains."""

import itertools

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import RandomOverSampler
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.model_selection import TimeSeriesSplit
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import skewbench
from skewbench import Experiment, InputError, Results
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.dataset import Role
from skewbench.tasks.pipeline.computer import Computer
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.schemes.in_time import InTime
from skewbench.tasks.schemes.scheme import Rows
from support.processes import cli
from support.tables import computed, modules, run

DAY = 86_400


def commits(rows=400, seed=0):
    """One a day, and not in time order."""
    days = np.random.default_rng(seed + 50).permutation(rows)
    return modules(rows, seed, 0.3).assign(date=1_500_000_000 + DAY * days)


def test_without_ties_the_folds_are_those_of_scikit_learn():
    times = np.random.default_rng(0).permutation(103).astype(float)
    ours = InTime(4, gap="7", window="30").splits(Rows(np.arange(103) % 2, {Role.TIME: times}), 0)
    for split, (train, test) in zip(
        ours, TimeSeriesSplit(4, gap=7, max_train_size=30).split(times), strict=True
    ):
        assert (times[split.train].tolist(), times[split.test].tolist()) == (
            train.tolist(),
            test.tolist(),
        )


@pytest.mark.parametrize("seed", range(30))
def test_equal_times_never_straddle_a_cut_and_no_block_is_empty(seed):
    random = np.random.default_rng(seed)
    times = random.permutation(np.repeat(np.arange(8.0), random.choice([1, 2, 90], 8)))
    splits = InTime(int(random.integers(2, 8))).splits(
        Rows(np.arange(len(times)) % 2, {Role.TIME: times}), 0
    )
    for train, test in splits:
        assert sorted(train) == np.flatnonzero(times < times[test].min()).tolist() != []
        assert sorted(test) == np.flatnonzero(np.isin(times, times[test])).tolist()
    assert sorted(np.concatenate([splits[0].train, *(split.test for split in splits)])) == list(
        range(len(times))
    )


def test_predictions_on_real_commits_equal_a_loop_by_hand(shared):
    table = pd.read_csv(shared / "data/commits/jdt.csv")
    _, found = computed(
        "commits:jdt", classifiers="logistic-regression", folds=4, gap="60d", window="1y"
    )
    X, block = table.loc[:, "ns":], len(table) // 5
    cuts = [
        *(table["date"].sort_values().iloc[len(table) - block * i] for i in (4, 3, 2, 1)),
        np.inf,
    ]
    for fold, (start, end) in enumerate(itertools.pairwise(cuts)):
        age = (start - table["date"]) / DAY
        train, test = (
            (age > 60) & (age <= 60 + 365.25),
            (table["date"] >= start) & (table["date"] < end),
        )
        model = make_pipeline(StandardScaler(), LogisticRegression()).fit(
            X[train], table["bug"][train]
        )
        in_fold = found[found["fold"] == fold].sort_values("row")
        assert in_fold["row"].tolist() == np.flatnonzero(test).tolist()
        np.testing.assert_allclose(in_fold["score"], model.predict_proba(X[test])[:, 1], atol=1e-6)
        np.testing.assert_array_equal(in_fold["size"], (table["la"] + table["ld"])[test])


def test_no_row_of_the_gap_or_the_future_reaches_any_step_or_inner_fold(monkeypatch):
    frame = commits()
    frame.insert(0, "tag", (frame["date"] - frame["date"].min()) / DAY + 0.5)
    calls = []
    for kind, method in [
        (FunctionTransformer, "fit"),
        (RandomOverSampler, "fit_resample"),
        (SelectKBest, "fit"),
        (GaussianNB, "fit"),
        (GaussianNB, "predict_proba"),
    ]:
        real = getattr(kind, method)

        def spy(self, X, *more, real=real, method=method):
            calls.append((self, method, np.array(X)[:, 0] - 0.5))
            return real(self, X, *more)

        monkeypatch.setattr(kind, method, spy)
    tuned = {
        "tune": {"var_smoothing": [1e-9, 0.1]},
        "tune_threshold": True,
        "calibrate": "isotonic",
    }
    methods = {
        "preprocess": FunctionTransformer(),
        "balancers": "ros",
        "selectors": SelectKBest(k="all"),
    }
    matrix = Matrix(
        Experiment(
            frame,
            keep="tag",
            **methods,
            classifiers={"use": GaussianNB, **tuned},
            folds=3,
            gap="10d",
        )
    )
    computer = Computer(matrix.plan, [matrix.datasets["data"]])
    for fold, start in enumerate((100, 200, 300)):
        calls.clear()
        (outcome,) = computer.outcomes(
            [Cell("data", "ros", "SelectKBest", "GaussianNB", "in-fold", 0, fold)]
        )
        assert outcome.values["status"] == "ok"
        assert (
            max(days.max() for _, method, days in calls if method != "predict_proba") == start - 11
        )
        learnt = {id(model): days.max() for model, method, days in calls if method == "fit"}
        leads = [
            days.min() - learnt[id(model)]
            for model, method, days in calls
            if method == "predict_proba"
        ]
        assert len(leads) > 6 and set(leads) == {11}


def test_later_labels_change_no_earlier_answer():
    frame = commits()
    unknown = frame["date"] >= frame["date"].min() + 290 * DAY
    keys = {
        "balancers": ["smote", 'threshold-moving(cut="tuned")', "smotuned"],
        "classifiers": {"use": "naive-bayes", "calibrate": "sigmoid"},
        "folds": 3,
        "gap": "10d",
    }
    flipped = frame.assign(bug=frame["bug"].where(~unknown, 1 - frame["bug"]))
    first, second = (computed(data, **keys)[1] for data in (frame, flipped))
    assert len(first) == 900 and not first["label"].equals(second["label"])
    pd.testing.assert_frame_equal(first.drop(columns="label"), second.drop(columns="label"))


def test_time_is_the_default_and_a_named_scheme_gives_what_it_gives_without_the_date():
    commits().to_csv("c.csv", index=False)
    said = cli(
        "run", "--data", "c.csv", "--classifier", "knn", "--store", "s", "--workers", "0"
    ).stderr
    assert "left out (the time): date" in said and "11 blocks in time order" in said
    assert Results("s").store.manifest().settings.scheme == "time"
    shuffled, plain = (
        Matrix(Experiment(data, scheme="kfold")) for data in (commits(), modules(400, 0, 0.3))
    )
    assert shuffled.meanings == plain.meanings and "lets the future train" in shuffled.notes[-1]


def test_a_store_knows_its_gap_and_its_times():
    keys = {"store": "s", "classifiers": "majority", "folds": 3}
    run(datasets=commits(), **keys, gap="5d")
    with pytest.raises(InputError, match='gap was "5d" and is "9d"'):
        run(datasets=commits(), **keys, gap="9d")
    with pytest.raises(InputError, match="content changed"):
        run(datasets=commits().assign(date=commits(seed=1)["date"]), **keys, gap="5d")


def test_a_group_that_is_tested_does_not_train():
    frame = commits().assign(author=lambda rows: rows["date"] // (7 * DAY))
    matrix = Matrix(Experiment(frame, group="author", folds=3))
    data = matrix.datasets["data"]
    for train, test in matrix.scheme.splits(Rows(data.y, data.roles), 0):
        assert set(frame["author"][train]).isdisjoint(frame["author"][test]) and len(train) > 90


@pytest.mark.parametrize(
    ("data", "keys", "message"),
    [
        (modules(), {"scheme": "time"}, "Name it with --time"),
        (commits(), {"gap": 60}, "takes a unit"),
        (commits(), {"gap": "2 fortnights"}, "no span of time"),
        (commits(), {"gap": "5d", "scheme": "kfold"}, 'for the scheme "time"'),
        (commits(), {"gap": "60d"}, "fold 0 would train on 0 rows.*--folds 5 or a shorter --gap"),
        (modules(), {"time": "wmc", "gap": "3d"}, "takes no unit"),
        (
            modules().assign(year=2020 + np.arange(120) % 4),
            {"time": "year"},
            "4 distinct times.*--folds 3",
        ),
        ({"a": commits(), "b": modules()}, {}, "each row of a, but not of b"),
        (commits(), {"scheme": "time", "protocol": "balance-first"}, "belongs to no group, time"),
    ],
)
def test_what_cannot_be_done_in_time_order_is_refused(data, keys, message):
    with pytest.raises(InputError, match=message):
        Experiment(data, **keys).dry_run()


@pytest.mark.parametrize("scheme", [None, "kfold"])
def test_the_audit_finds_what_shuffling_time_inflates_where_the_risk_drifts(scheme):
    def drifting(seed):
        frame = commits(300, seed).assign(bug=np.arange(300) % 10 == 0)
        era = (frame["date"] - frame["date"].min()) // (30 * DAY)
        return frame.assign(age=era + frame["cohesion"] / 9, bug=frame["bug"] ^ (era % 2 == 0))

    frames = {f"p{i}": drifting(i) for i in range(4)}
    keys = {
        "classifiers": "random-forest",
        "folds": 4,
        "keep": "age",
        "metric": "mcc",
        "scheme": scheme,
    }
    found = skewbench.audit(datasets=frames, store="s", **keys, workers=0, quiet=True)
    (row,) = found["time"].to_dict("records")
    rows = Results("s/time-order" if scheme else "s").frame("predictions").groupby("dataset")
    by_hand = np.mean(
        [matthews_corrcoef(in_fold["label"], in_fold["predicted"]) for _, in_fold in rows]
    )
    assert row["time_order"] == pytest.approx(by_hand) and by_hand < 0.15
    assert row["ci_low"] > 0 and row["from_order"] > 0.15
    assert row["from_order"] + row["from_more_rows"] == pytest.approx(row["shuffled"] - by_hand)
    assert "Shuffling rows across time" in found.sentences[-1]


def test_a_model_is_tuned_in_time_order_and_scores_rows_with_no_date():
    results = run(
        datasets=commits(), store="s", classifiers="knn(tune={n_neighbors=[3, 25]})", folds=3
    )
    assert results.model().predict(commits().drop(columns="date")).shape == (400,)
