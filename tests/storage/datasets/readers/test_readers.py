import gzip
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skewbench
from skewbench import Experiment, InputError
from skewbench.storage.datasets.readers import delimited, limits
from support.tables import computed, modules, read

FRAME = modules(60)
CSV = FRAME.to_csv(index=False)


def written(text, name="ours.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


def assert_is_frame(dataset):
    np.testing.assert_array_equal(dataset.X, FRAME.drop(columns="bug"))
    np.testing.assert_array_equal(dataset.y, FRAME["bug"])


@pytest.mark.parametrize(
    "name",
    [
        "excel-europe.csv",
        "title-and-gaps.csv",
        "titled.xlsx",
        "pandas-index.csv",
        "r-row-names.csv",
        "identifiers.csv",
        "typed-labels.csv",
        "bytes-labels.csv",
        "label-first.tsv",
        "count-and-label.csv",
        "keel.dat",
        "ranges-and-quotes.arff",
        "sparse.arff",
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(shared, name):
    clean, found = pd.read_csv(shared / "inputs/clean.csv"), read(shared / "inputs" / name)
    np.testing.assert_array_equal(found.X, clean.drop(columns="bug"))
    np.testing.assert_array_equal(found.y, clean["bug"] > 0)
    np.testing.assert_array_equal(found.rows, range(60))
    np.testing.assert_array_equal(found.size, clean["loc"])


@pytest.mark.full
@pytest.mark.parametrize("name", ["missing", "category", "identical-positives", "four-positives"])
def test_awkward_data_runs_with_every_balancer(shared, name):
    balancers = list(skewbench.methods("balancers")["name"])
    results, _ = computed(
        shared / f"inputs/{name}.csv", balancers=balancers, classifiers="naive-bayes", folds=4
    )
    assert results["error"].dropna().tolist() == []
    assert (results.groupby("balancer")["n_test"].sum() == 60).all()


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("stray-word", r'line 18: column "wmc".*"twelve"'),
        ("missing-label", r'line 8: column "bug"'),
        ("infinite", r'line 12: column "churn" is infinite'),
        ("cut-short", "line 61"),
        ("one-class", "no row is positive"),
        ("unknown-labels", r'(?s)"A" and "B".*--target.*--positive'),
        ("four-positives", "At most 4 folds"),
    ],
)
def test_bad_data_is_refused_by_place_and_cause(shared, name, pattern):
    with pytest.raises(InputError, match=pattern) as refusal:
        skewbench.run(datasets=shared / f"inputs/{name}.csv", store="store")
    assert f"{name}.csv" in str(refusal.value)
    assert not Path("store").exists()


SAVED = {
    "semicolons and decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "old line ends": CSV.replace("\n", "\r"),
    "a separator hint": "sep=,\n" + CSV,
    "spaces": CSV.replace(",", " , "),
    "a title with a number": "Export,2024\n\n" + CSV + "\n,,,,,\n   \n",
    "totals": FRAME.assign(name="x").to_csv(index=False) + "9000,1,2,3,4,12,Total\n",
    "closing separators on the rows": re.sub(r"(\d)\n", r"\1,\n", CSV),
    "write.table": FRAME.set_axis(range(1, 61)).to_csv(sep=" ", index_label=False),
    "a count and its parts": FRAME.assign(
        majorBugs=FRAME.bug * (FRAME.age > 0), severity=FRAME.bug.map({1: "high"})
    ).to_csv(index=False),
    "a renamed copy of the label": FRAME.assign(
        ok=1 - FRAME.bug, density=FRAME.bug / FRAME["loc"]
    ).to_csv(index=False),
    "identifiers": FRAME.assign(
        n=range(5, 65), moduleId=FRAME.wmc, file=FRAME.age, day="01.02.2024"
    ).to_csv(index=False),
    "totals and means": FRAME.assign(name="x").to_csv(index=False)
    + "9000,1,2,3,4,12,Total\n90,1,2,3,4,1,Mean\n",
    "bare totals": CSV + ",".join(f"{total:g}" for total in FRAME.sum()),
    "remarks": FRAME.assign(Remarks=["checked", "see log"] * 30).to_csv(index=False),
    "a line break in a text": FRAME.assign(name="a\nb").to_csv(index=False),
}


@pytest.mark.parametrize("kind", SAVED)
@pytest.mark.parametrize("large_from", [0, 2**23])
def test_ways_of_saving_give_the_same_data(kind, large_from, monkeypatch):
    for module in (delimited, limits):
        monkeypatch.setattr(module, "LARGE_BYTES", large_from)
    assert_is_frame(read(written(SAVED[kind])))


def test_every_format_gives_the_same_data():
    FRAME.to_parquet("a.parquet")
    FRAME.to_excel("a.xlsx", startrow=2, startcol=1, index=False)
    for source in (
        "a.parquet",
        "a.xlsx",
        written(gzip.compress(CSV.encode()), "a.CSV.gz"),
        FRAME,
        FRAME.astype({"bug": bool}),
        FRAME.convert_dtypes(),
        FRAME.astype(str),
    ):
        assert_is_frame(read(source))


@pytest.mark.parametrize("seed", range(20))
def test_a_stray_word_is_reported_on_its_own_line(seed, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", seed % 2 * 2**23)
    random = np.random.default_rng(seed)
    lines = ["A title", *CSV.splitlines()]
    for at in random.integers(2, 60, 4):
        lines.insert(at, random.choice(["", ",,,,,", "  "]))
    at = random.choice([i for i, line in enumerate(lines) if line[:1].isdigit()])
    lines[at] = "n.a.," + lines[at].partition(",")[2]
    with pytest.raises(InputError, match=rf'line {at + 1}: column "loc"'):
        read(written(str(random.choice(["\n", "\r\n"])).join(lines)))


@pytest.mark.parametrize("row", ["1,2,3", "1,2,3,4,5,0,7", "1,inf,3,4,5,0", "1,2,3,4,5,"])
def test_a_large_file_is_checked_as_a_small_one_is(row, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", 0)
    with pytest.raises(InputError, match="line 63"):
        read(written(f"{CSV}\n{row}\n1,2,3,4,5,0\n"))


def test_digit_groups_are_read_only_where_the_file_tells():
    assert read(written('a,b,bug\n"1,234",0.5,1\n7,1.25,0\n')).X[0, 0] == 1234
    assert read(written("a;b;bug\n1.234;0,5;1\n7;1,25;0\n")).X[0, 0] == 1234
    for text in ("a;b;bug\n1,234;5;1\n7;1;0\n", "a;b;bug\n1.234;5;1\n7;1;0\n"):
        with pytest.raises(InputError, match=r"(?s)line 2.*--decimal"):
            read(written(text))
        assert {read("ours.csv", decimal=mark).X[0, 0] for mark in ".,"} == {1234, 1.234}


def test_other_refusals_name_the_way_out():
    with pd.ExcelWriter("two.xlsx") as book:
        for sheet in ("old", "new"):
            FRAME.to_excel(book, sheet_name=sheet, index=False)
    cases = {
        "two.xlsx": "--sheet",
        written(CSV.partition("\n")[2], "bare.csv"): "header",
        written("", "empty.csv"): "no rows",
        written("not a zip", "fake.xlsx"): "cannot read",
        written(gzip.compress(CSV.encode())[:200], "cut.csv.gz"): "cannot read",
        written(
            "@attribute a real\n@attribute bug {Y,N}\n@data\n1,Y\n2,M\n", "a.arff"
        ): r'line 5.*"M"',
        "promis": 'mean "promise"',
        "nasa:KC4": "no rows",
    }
    for source, pattern in cases.items():
        with pytest.raises(InputError, match=pattern):
            read(source)
    assert_is_frame(read("two.xlsx", sheet="new"))
    written(
        FRAME.rename(columns={"age": "век"}).to_csv(index=False).encode("cp1251"), "russian.csv"
    )
    assert read("russian.csv", encoding="cp1251").features[-1] == "век"
    with pytest.raises(InputError, match="line 1: the text is not utf-8"):
        read("russian.csv", encoding="utf-8")


def test_oversized_input_is_refused_before_it_is_held():
    with open("huge.csv", "wb") as file:
        file.truncate(limits.MOST_BYTES + 1)
    header = "".join(f"@attribute a{i} real\n" for i in range(20_000))
    for source in (
        "huge.csv",
        written(header + "@data\n" + "{}\n" * 20_000, "sparse.arff"),
        written(("a," * 100_001 + "bug\n") * 2),
    ):
        with pytest.raises(InputError, match="limit"):
            read(source)
    with pytest.raises(InputError, match="limit"):
        Experiment(FRAME, repeats=10**9).dry_run()
