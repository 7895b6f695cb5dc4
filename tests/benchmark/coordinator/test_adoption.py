"""A finished cell is deleted only to be computed again, and a run shows its own cells alone."""

import itertools
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import skewbench
from skewbench import InputError, Results
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS
from support.processes import cli
from support.tables import KEY, assert_same_store, computed, modules, run, stored

A, B = {"a": modules(seed=1)}, {"b": modules(seed=2)}
KEYS = {"classifiers": ["naive-bayes", "knn"], "folds": 3, "store": "s"}


@pytest.mark.parametrize(
    ("change", "lost", "named"),
    [
        ({"seed": 1}, 18, "dataset b; protocol balance-first"),
        ({"folds": 2}, 18, "dataset b; protocol balance-first"),
        ({"classifiers": "knn(n_neighbors=3)"}, 9, "dataset b; protocol balance-first"),
        ({"datasets": {"a": modules(seed=3)}, "classifiers": "knn"}, 9, "classifier naive-bayes"),
        ({"recompute": "knn"}, 9, "dataset b"),
    ],
)
def test_replace_stops_where_cells_would_be_lost(change, lost, named):
    for protocol in ("in-fold", "balance-first"):
        run(datasets=A | B, protocol=protocol, **KEYS)
    shutil.copytree("s", "before")
    with pytest.raises(
        InputError, match=rf"(?s)lose {lost} finished cells.*{named}.*--replace.*another"
    ):
        run(**KEYS | {"datasets": A} | change, replace=True)
    assert_same_store("s", "before")
    assert Results("s").summary().equals(Results("before").summary())


def test_replace_stops_where_repeats_would_be_lost():
    run(datasets=A, repeats=2, **KEYS)
    with pytest.raises(InputError, match=r"lose 6 finished cells.*repeat 1"):
        run(datasets=A, seed=1, replace=True, **KEYS)


@pytest.mark.full
def test_an_audit_replaces_under_both_protocols():
    keys = {"datasets": A, "balancers": ["none", "smote"], "folds": 2, "workers": 0, "quiet": True}
    skewbench.audit(classifiers="knn", store="s", **keys)
    for store in ("s", "fresh"):
        skewbench.audit(classifiers="knn(n_neighbors=3)", store=store, replace=True, **keys)
    assert_same_store("s", "fresh")
    assert_same_store("s/shuffled", "fresh/shuffled")


def test_recompute_redoes_one_method_whose_change_cannot_be_seen():
    Path("k.txt").write_text("1")
    Path("tuned.py").write_text(
        "from sklearn.neighbors import KNeighborsClassifier as Base\nclass Mine(Base):\n"
        "    def fit(self, X, y):\n        self.n_neighbors = int(open('k.txt').read())\n"
        "        return super().fit(X, y)"
    )
    keys = KEYS | {"datasets": A, "classifiers": ["knn", "tuned:Mine"]}
    before = run(**keys).frame()
    Path("k.txt").write_text("9")
    after = run(**keys, recompute="Mine").frame()
    assert (after["run"] != before["run"]).equals(after["classifier"] == "Mine")
    run(**keys | {"store": "fresh"})
    assert_same_store("s", "fresh")
    with pytest.raises(InputError, match='mean "Mine"'):
        run(**keys, recompute="Mime")


@pytest.mark.parametrize(
    ("table", "name", "methods"),
    [
        (CLASSIFIERS, "knn", {"classifiers": "knn"}),
        (
            CLASSIFIERS,
            "knn",
            {"selectors": {"use": "forward-selection", "estimator": {"use": "knn"}}},
        ),
        (BALANCERS, "cir", {"balancers": skewbench.CIR()}),
    ],
)
def test_a_new_revision_of_a_built_in_method_never_mixes_with_the_old(
    table, name, methods, monkeypatch
):
    keys = KEYS | {"datasets": A, "classifiers": "majority"} | methods
    run(**keys)
    monkeypatch.setitem(table, name, replace(table[name], revision=table[name].revision + 1))
    with pytest.raises(InputError, match="revision"):
        run(**keys, repeats=2)


@pytest.mark.full
def test_a_run_shows_its_own_matrix_alone():
    first = run(datasets=A, repeats=2, **KEYS)
    expected = first.summary()
    for keys in (
        {"classifiers": "naive-bayes"},
        {},
        {"datasets": A, "classifiers": ["knn", "majority"]},
    ):
        keys = KEYS | {"datasets": B} | keys
        shared, alone = run(**keys), run(**keys | {"store": f"alone{len(list(Path().iterdir()))}"})
        pd.testing.assert_frame_equal(shared.summary(), alone.summary())
        assert shared.summary().attrs == alone.summary().attrs
        assert shared.status().sentences == alone.status().sentences
        for table in ("results", "predictions", "datasets"):
            count = f"select count(*) from {table}"
            assert (
                len(shared.frame(table))
                == len(alone.frame(table))
                == shared.query(count).iloc[0, 0]
            )
    pd.testing.assert_frame_equal(first.summary(), expected)


@pytest.mark.full
def test_the_command_line_prints_its_own_matrix_alone():
    for name, frame in (A | B).items():
        frame.to_csv(f"{name}.csv", index=False)
    run(datasets="a.csv", classifiers=["naive-bayes", "knn"])
    words = ["run", "--data", "b.csv", "--classifier", "naive-bayes"]
    shared = cli(*words)
    assert shared.stdout == cli(*words, "--store", "alone").stdout
    assert "also holds other runs' cells" in shared.stderr


def test_results_that_were_replaced_say_so():
    first = run(datasets=A, **KEYS)
    run(datasets=A, seed=1, replace=True, **KEYS)
    with pytest.raises(InputError, match="later run has replaced"):
        first.summary()


def test_a_whole_store_tells_cells_never_asked_for_from_failed_ones():
    run(datasets=A, **KEYS)
    run(datasets=B, **KEYS | {"classifiers": "naive-bayes"})
    notes = " ".join(Results("s").summary().attrs["notes"])
    assert "left out, for cells that no run asked for: b." in notes and "--where dataset=b" in notes
    assert "failed" not in notes and "partial" not in notes
    assert list(Results("s").scores(where={"classifier": "naive-bayes"}).index) == ["a", "b"]


@pytest.mark.parametrize("seed", range(6))
def test_a_store_that_grows_at_random_loses_nothing_and_equals_fresh_ones(seed):
    chance = random.Random(seed)
    now = {"a": 0, "b": 1, "c": 2, "knn": 3, "smote": 2, "seed": 0, "folds": 2}
    made_with, cells, refusals = {}, pd.DataFrame(columns=[*KEY, "run"]).set_index(KEY), 0

    def some(*names):
        return sorted(chance.sample(names, chance.choice([1, len(names), len(names)])))

    def keys_of(state, datasets, balancers, classifiers, **more):
        methods = {
            "knn": f"knn(n_neighbors={state['knn']})",
            "smote": f"smote(k_neighbors={state['smote']})",
        }
        return {
            "datasets": {name: modules(40, state[name], 0.3) for name in datasets},
            "balancers": [methods.get(name, name) for name in balancers],
            "classifiers": [methods.get(name, name) for name in classifiers],
            "seed": state["seed"],
            "folds": state["folds"],
        } | more

    for _ in range(14):
        state = now | {
            name: now[name] + 1 for name in chance.sample(sorted(now), chance.random() < 0.5)
        }
        names = some("a", "b", "c"), some("none", "smote"), some("knn", "naive-bayes")
        design = {
            "repeats": chance.choice([1, 2, 2]),
            "protocol": chance.choice(["in-fold"] * 5 + ["balance-first"]),
        }
        try:
            run(**keys_of(state, *names, **design), store="s", replace=chance.random() < 0.8)
        except InputError:
            refusals += 1
            assert Results("s").frame().set_index(KEY)["run"].equals(cells["run"])
            continue
        now = now | {
            name: state[name]
            for name in ("seed", "folds", *itertools.chain(*names))
            if name in state
        }
        before, cells = cells, Results("s").frame().set_index(KEY)
        assert before.index.difference(cells.index).empty
        made_with = now
    assert refusals and len(cells)

    for protocol, rows in stored("s").groupby("protocol"):
        every = keys_of(
            made_with,
            "abc",
            ["none", "smote"],
            ["knn", "naive-bayes"],
            repeats=2,
            protocol=protocol,
        )
        for table, fresh in zip(("results", "predictions"), computed(**every)):
            ours = stored("s", table).query("protocol == @protocol").reset_index(drop=True)
            fresh = fresh.merge(rows[KEY], on=KEY).sort_values(
                KEY, kind="stable", ignore_index=True
            )
            pd.testing.assert_frame_equal(
                ours, fresh[ours.columns], check_exact=True, check_dtype=False
            )
