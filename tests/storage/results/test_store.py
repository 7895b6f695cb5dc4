import json
import os
import shutil
import threading
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import skewbench
from skewbench import InputError, Results
from skewbench.storage.results import lock, naming
from skewbench.storage.results.files import Files
from skewbench.storage.results.parts import Part
from skewbench.storage.results.store import Store
from skewbench.storage.results.writer import Writer
from support.tables import KEY, assert_same_store, stored


@pytest.fixture
def copy(study):
    return shutil.copytree(study.store.location, "copy")


def add_part(store, run=None):
    """Hand in new values for one fold, as a worker would."""
    import pyarrow.dataset as ds

    chosen = (ds.field("dataset") == "set1") & (ds.field("fold") == 2)
    results, predictions = (
        ds.dataset(f"{store}/{name}").to_table(filter=chosen) for name in ("results", "predictions")
    )
    results = results.set_column(results.column_names.index("auc"), "auc", [[0.125] * len(results)])
    Part.of({"results": results, "predictions": predictions}).write(
        Files(store), run or Store(store).manifest().run
    )
    return len(results)


def test_unmerged_parts_supersede_stored_rows_for_every_reader(study, copy):
    add_part(copy)
    changed = add_part(copy)
    results = Results(copy)
    for table in ("results", "predictions"):
        assert (
            len(results.frame(table))
            == len(stored(copy, table))
            == results.query(f"select count(*) from {table}").iloc[0, 0]
        )
    assert (
        results.frame().query("dataset == 'set1' and fold == 2")["auc"].tolist()
        == [0.125] * changed
    )
    assert (
        results.query("select avg(auc) from results where dataset = 'set1' and fold = 2").iloc[0, 0]
        == 0.125
    )
    assert results.scores().loc["set1", "none"] < study.scores().loc["set1", "none"]


def test_parts_from_a_run_that_has_ended_are_ignored(study, copy):
    add_part(copy, run="20200101T000000-0123abcd")
    with Writer(Store(copy)) as writer:
        writer.recover()
    assert_same_store(copy, study.store.location)
    assert not os.listdir(f"{copy}/incoming")


@pytest.mark.parametrize("step", range(6))
def test_a_merge_that_stops_at_any_step_loses_nothing(copy, step, monkeypatch):
    add_part(copy)
    add_part(copy)
    expected = Results(copy).frame()
    calls = iter(range(100))

    def dying(real):
        def call(path, *more):
            if "locks" not in str((path, more)) and next(calls) == step:
                raise KeyboardInterrupt
            return real(path, *more)

        return call

    with (
        monkeypatch.context() as patch,
        pytest.raises(KeyboardInterrupt),
        Writer(Store(copy)) as writer,
    ):
        patch.setattr(os, "replace", dying(os.replace))
        patch.setattr(Files, "remove", dying(Files.remove))
        writer.merge()
    assert not stored(copy).duplicated(KEY).any()
    pd.testing.assert_frame_equal(Results(copy).frame(), expected)
    with Writer(Store(copy)) as writer:
        writer.recover()
    pd.testing.assert_frame_equal(Results(copy).frame(), expected)
    assert len(stored(copy, "predictions")) == expected["n_test"].sum()


@pytest.mark.full
@pytest.mark.parametrize(
    ("table", "damage"), [("results", "cut"), ("results", "flip"), ("predictions", "flip")]
)
def test_a_damaged_file_is_named_and_its_cells_recomputed(study, copy, table, damage):
    file = min(Path(copy, table).iterdir())
    content = bytearray(file.read_bytes())
    content[len(content) // 3 : len(content) // 3 + 200] = bytes(200)
    file.write_bytes(content[:100] if damage == "cut" else content)
    with pytest.raises(InputError, match=f"{file.name} is damaged"):
        Results(copy).frame(table)
    with pytest.raises(InputError, match=f"{file.name} is damaged"):
        Results(copy).query(f"select * from {table}")
    again = skewbench.run(study.matrix.experiment, copy, quiet=True).frame()
    assert_same_store(copy, study.store.location)
    assert again[again["run"] == again["run"].max()]["dataset"].nunique() == 1


def test_a_newer_format_is_refused_by_name(copy):
    Path(copy, "store.json").write_text(json.dumps({"format": 7}))
    with pytest.raises(InputError, match="format 7"):
        Results(copy)


def test_a_folder_with_other_files_is_not_taken_over(study):
    Path("mine/results").mkdir(parents=True)
    with pytest.raises(InputError, match="other files"):
        skewbench.run(study.matrix.experiment, "mine", quiet=True)
    assert os.listdir("mine") == ["results"]


def test_a_store_holds_only_parquet_and_json(study):
    assert {file.suffix for file in Path(study.store.location).rglob("*") if file.is_file()} == {
        ".parquet",
        ".json",
    }


def test_a_coordinator_on_another_host_blocks_only_while_it_lives(copy, monkeypatch):
    monkeypatch.setattr(lock, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(lock, "PATIENCE_SECONDS", 1.5)
    other = lock.Lock(Files(copy), naming.new_run())
    other.claim = replace(other.claim, machine="elsewhere")
    other.acquire()
    with pytest.raises(InputError, match="on another machine"), Writer(Store(copy)):
        pass
    other.released.set()
    with Writer(Store(copy)), pytest.raises(skewbench.RunError, match="took over"):
        other.check()


def test_of_coordinators_that_start_together_exactly_one_goes_on(copy):
    holders, start = [], threading.Barrier(4)

    def contend():
        start.wait()
        try:
            holders.append(Writer(Store(copy)).__enter__())
        except InputError:
            return

    threads = [threading.Thread(target=contend) for _ in range(4)]
    for action in (threading.Thread.start, threading.Thread.join):
        list(map(action, threads))
    assert len(holders) == 1
    for holder in holders:
        holder.__exit__()
    assert not os.listdir(f"{copy}/locks")


def test_queries_read_the_store_and_nothing_else(study):
    Path("private.csv").write_text("a\n1\n")
    for sql in (
        "delete from results",
        "copy results to 'out.csv'",
        "select * from 'private.csv'",
        "select 1; select 2",
        "select nothing",
    ):
        with pytest.raises(InputError):
            study.query(sql)
    assert not Path("out.csv").exists()
    joined = study.query(
        "select count(*) from results join datasets using (dataset) join runs using (run)"
    )
    assert joined.iloc[0, 0] == 6 * 18 * 8
