"""The columns that `predict` does not use come out as they went in."""

import csv
import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import skewbench
from support.tables import modules

TRAIN, NEW = modules(100), modules(6, 1)
LONG = 2**53 + 1
IDS = [LONG, None, -LONG, 7, 2**63 - 1, 0]
WRITTEN = {
    "amount": ["-1.25", "+3", "-1e-5", "-1,25", "007", "-1.250"],
    "key": ["9007199254740993", "", "-9007199254740993", "7", "9223372036854775807", "0"],
    "country": ["NA", "null", "?", " DE ", "", "n/a"],
}
TYPED = pa.table(
    {
        "key": pa.array(IDS, pa.int64()),
        "unsigned": pa.array([2**64 - 1, None, 0, 1, 2, 3], pa.uint64()),
        "double": [0.1 + 0.2, -1.25, None, -1e-5, float("-inf"), 3.0],
        "single": pa.array([0.1, -1.25, None, 1, 2, 3], pa.float32()),
        "money": pa.array([Decimal("-1.250"), None] * 3, pa.decimal128(20, 3)),
        "flag": [True, None, False] * 2,
        "day": [datetime.date(2020, 1, 2), None] * 3,
        "moment": pa.array([1_600_000_000_123_456_789, None] * 3, pa.timestamp("ns", "UTC")),
        "team": pa.array(["b", None, "a"] * 2).dictionary_encode(),
        "parents": [[LONG, None], None, []] * 2,
        "note": ["=1+1", "", None] * 2,
    }
)


def predict(new, out=None, datasets=TRAIN, **keys):
    keys = {"classifiers": "naive-bayes", "pipeline": "none"} | keys
    return skewbench.predict(datasets=datasets, new=new, out=out, **keys)


def cells(column):
    with open("out.csv", newline="", encoding="utf-8") as file:
        return [row[column] for row in csv.DictReader(file)]


def typed_file():
    columns = NEW.to_dict("list") | dict(zip(TYPED.column_names, TYPED.columns))
    pq.write_table(pa.table(columns), "new.parquet")
    return "new.parquet"


@pytest.fixture(params=["csv", "large csv", "xlsx", "parquet", "frame"])
def spelled(request, monkeypatch):
    # In front, since a gap in the last column sends a large file the way of a small one.
    frame = pd.concat([pd.DataFrame(WRITTEN), NEW], axis=1)
    if request.param == "frame":
        return frame
    if request.param == "large csv":
        monkeypatch.setattr("skewbench.storage.datasets.readers.delimited.LARGE_BYTES", 0)
    ending = request.param.split()[-1]
    save = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[ending]
    save(f"new.{ending}", index=False)
    return f"new.{ending}"


def test_text_reaches_csv_as_written(spelled):
    predict(spelled, "out.csv")
    assert {name: cells(name) for name in WRITTEN} == WRITTEN


def test_text_reaches_parquet_as_written(spelled):
    predict(spelled, "out.parquet")
    assert pq.read_table("out.parquet", columns=list(WRITTEN)).to_pydict() == WRITTEN


@pytest.mark.parametrize("name", ["key", "country"])
def test_the_quick_reader_of_large_files_changes_nothing(name, monkeypatch):
    monkeypatch.setattr("skewbench.storage.datasets.readers.delimited.LARGE_BYTES", 0)
    pd.concat([pd.DataFrame(WRITTEN)[name], NEW], axis=1).to_csv("new.csv", index=False)
    predict("new.csv", "out.csv")
    assert cells(name) == WRITTEN[name]


def test_a_large_file_with_neither_header_nor_target_keeps_its_ids(monkeypatch):
    monkeypatch.setattr("skewbench.storage.datasets.readers.delimited.LARGE_BYTES", 0)
    order = ["bug", "key", "loc", "wmc"]
    TRAIN.assign(key=range(100))[order].to_csv("train.csv", index=False, header=False)
    NEW.assign(key="007")[order[1:]].to_csv("new.csv", index=False, header=False)
    found = predict("new.csv", datasets="train.csv", no_header=True, target=1, ignore=2)
    assert found["2"].tolist() == ["007"] * 6


def test_a_workbooks_numbers_get_no_apostrophe():
    NEW.assign(amount=[-1.25, 3, -1e-5, None, -7, 0.5]).to_excel("new.xlsx", index=False)
    predict("new.xlsx", "out.csv")
    assert cells("amount") == ["-1.25", "3", "-1e-05", "", "-7", "0.5"]


def test_parquet_keeps_its_values_and_types():
    predict(typed_file(), "out.parquet")
    given, found = (
        pq.read_table(name, columns=TYPED.column_names) for name in ("new.parquet", "out.parquet")
    )
    assert found.equals(given)


def test_pandas_reads_long_ids_with_a_gap_from_the_parquet_unrounded():
    predict(typed_file(), "out.parquet")
    assert pd.read_parquet("out.parquet")["key"][0] == LONG


def test_typed_values_reach_csv_unrounded():
    predict(typed_file(), "out.csv")
    expected = {
        "key": WRITTEN["key"],
        "unsigned": ["18446744073709551615", "", "0", "1", "2", "3"],
        "double": ["0.30000000000000004", "-1.25", "", "-1e-05", "-inf", "3.0"],
        "single": ["0.1", "-1.25", "", "1.0", "2.0", "3.0"],
        "money": ["-1.250", ""] * 3,
        "moment": ["2020-09-13 12:26:40.123456789+00:00", ""] * 3,
    }
    assert {name: cells(name) for name in expected} == expected


def test_the_returned_table_is_neither_rounded_nor_guarded():
    found = predict(typed_file(), "out.csv")
    assert found["key"].to_numpy(object, na_value=None).tolist() == IDS
    assert found["note"][0] == "=1+1"


def test_a_parquet_files_index_and_totals_shift_no_value():
    rows = modules(12, 1).assign(key=pd.array(IDS * 2, "Int64"))
    rows.index = pd.Index(list("abcdefghijkl"), name="module")
    rows.loc["total"] = rows.drop(columns="key").sum()
    stored = pa.Table.from_pandas(rows.assign(key=pd.array([*IDS * 2, None], "Int64")))
    pq.write_table(stored.select(["module", *rows.columns]), "new.parquet")
    predict("new.parquet", "out.parquet")
    assert pq.read_table("out.parquet")["key"].to_pylist() == IDS * 2


def test_a_dataframes_columns_come_back_in_their_own_types():
    others = pd.DataFrame(
        {
            "key": pd.array(IDS, "Int64"),
            "double": 0.1 + 0.2,
            "team": pd.Categorical(list("abcabc")),
            "day": pd.date_range("2020-01-01", periods=6),
        }
    )
    found = predict(pd.concat([NEW, others], axis=1).set_axis([5, 5, 3, 2, 1, 0]))
    pd.testing.assert_frame_equal(found[list(others)], others, check_exact=True)


@pytest.mark.parametrize("dtype", ["Int64", "int64[pyarrow]", object])
def test_a_dataframes_long_ids_reach_both_formats(dtype):
    new = NEW.assign(key=pd.Series(IDS, dtype=dtype))
    predict(new, "out.csv")
    predict(new, "out.parquet")
    assert cells("key") == WRITTEN["key"]
    assert pq.read_table("out.parquet")["key"].to_pylist() == IDS


def test_a_column_of_mixed_types_reaches_parquet_as_text_and_that_is_said(capsys):
    predict(NEW.assign(mixed=[1, "a", None, 2**70, 0.5, True]), "out.parquet")
    found = pq.read_table("out.parquet")["mixed"].to_pylist()
    assert found == ["1", "a", None, "1180591620717411303424", "0.5", "True"]
    assert 'column "mixed", so they are text' in capsys.readouterr().err


def test_a_type_that_parquet_lacks_reaches_it_as_text():
    predict(NEW.assign(extras=[{}] * 6), "out.parquet")
    assert pq.read_table("out.parquet")["extras"].to_pylist() == ["{}"] * 6


def test_string_views_come_back_in_a_table_that_pandas_can_print():
    views = pa.array(["=1+1"] * 6, pa.string_view())
    try:
        pq.write_table(pa.table(NEW.to_dict("list") | {"note": views}), "new.parquet")
    except pa.ArrowNotImplementedError:
        pq.write_table(pa.table(NEW.assign(note="=1+1")), "new.parquet")  # an older Arrow has none
    assert "=1+1" in repr(predict("new.parquet", "out.parquet"))


def test_columns_of_one_name_all_reach_parquet():
    notes = pd.DataFrame([["a", "b", "c"]] * 6, columns=["note", "note", "note (2)"])
    predict(pd.concat([NEW, notes], axis=1), "out.parquet")
    first_row = pd.read_parquet("out.parquet").filter(like="note").iloc[0]
    assert first_row.to_dict() == {"note": "a", "note (3)": "b", "note (2)": "c"}


def test_guarded_cells_are_counted_and_their_columns_named(capsys):
    predict(NEW.assign(note=["=1+1", "-1.5"] * 3, amount=-1.5, owner="@ann"), "out.csv")
    said = capsys.readouterr().err.splitlines()[-1]
    assert cells("note") == ["'=1+1", "-1.5"] * 3
    assert "9 cells" in said
    assert 'columns "note", "owner". For the exact values, write a .parquet file.' in said


def test_a_carriage_return_in_a_cell_starts_no_row():
    notes = ["a\r=1+1", 'b"\r\n', "c\n"] * 2
    predict(NEW.assign(note=notes), "out.csv")
    assert cells("note") == notes


def printed(text):
    table = pd.DataFrame({"name": np.array([text], object), "n": 1})
    return next(csv.DictReader(skewbench.render(table, "csv").splitlines()))["name"]


@pytest.mark.parametrize(
    "number", ["-1.25", "+3", "-1e-5", "-1,25", "-.5", "-1,234.50", "+1E+10", "-5%", " -2", "-inf"]
)
def test_a_number_is_no_formula_in_any_csv(number):
    assert printed(number) == number


@pytest.mark.parametrize("text", ["-1+1", "+1-A1", "-e5", "=1", "@1", "-2+SUM(A:A)", "\t1"])
def test_text_that_only_starts_like_a_number_is_guarded(text):
    assert printed(text) == f"'{text}"
