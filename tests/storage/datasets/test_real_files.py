"""Well-known public files, and the forms that broke other tools."""

import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import skewbench
from skewbench import Experiment, InputError, Results
from skewbench.storage.datasets.inference.leaks import check_for_leaks
from skewbench.storage.datasets.readers import delimited
from support.processes import cli
from support.tables import computed, modules, read

FRAME = modules(60)
TABLES = {
    "stroke": ({}, 5110, "stroke", 249),
    "telco": ({}, 7043, "Churn", 1869),
    "attrition": ({}, 1470, "Attrition", 237),
    "HMDA": ({"target": "deny"}, 2380, "deny", 285),
    "birthwt": ({"target": "low", "ignore": ["bwt"]}, 189, "low", 59),
    "ai4i2020": (
        {"target": "Machine failure", "ignore": ["TWF", "HDF", "PWF", "OSF"]},
        10_000,
        "Machine failure",
        339,
    ),
    "hmeq": ({"target": "BAD"}, 5960, "BAD", 1189),
    "mammography": ({"no_header": True}, 11_183, "7", 260),
    "german": ({"no_header": True, "positive": 2}, 1000, "21", 300),
    "bugzilla": ({}, 4620, "bug", 1696),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_real_table_is_read_with_no_needless_question(shared, name):
    options, *expected = TABLES[name]
    found = read(shared / f"data/tables/{name}.csv", **options)
    assert [len(found.y), found.provenance.target, found.y.sum()] == expected
    assert not {
        "id",
        "customerID",
        "EmployeeNumber",
        "rownames",
        "UDI",
        "transactionid",
        "commitdate",
    } & {*found.features}
    assert len(found.features) == {"attrition": 33, "bugzilla": 14, "german": 20}.get(
        name, len(found.features)
    )
    assert Experiment(shared / f"data/tables/{name}.csv", **options).dry_run()["cells"][0] == 120


@pytest.mark.parametrize(
    ("name", "options", "pattern"),
    [
        ("HMDA", {}, r'--target.*"deny" \(12% yes\).*"hschool" \(2% no\)'),
        (
            "birthwt",
            {"target": "low"},
            r'"bwt": alone it has an AUC of 1\.000.*--ignore bwt\n.*--keep bwt$',
        ),
        (
            "ai4i2020",
            {"target": "Machine failure"},
            "--ignore TWF --ignore HDF --ignore PWF --ignore OSF\n",
        ),
        ("mammography", {}, "--no-header"),
        ("german", {}, "--no-header"),
    ],
)
def test_what_cannot_be_known_is_asked_before_any_work(shared, name, options, pattern):
    with pytest.raises(InputError, match=f"(?s){pattern}"):
        skewbench.run(datasets=shared / f"data/tables/{name}.csv", store="s", **options)
    assert not Path("s").exists()


def test_a_suspect_can_be_kept_and_inspect_shows_it(shared):
    file = shared / "data/tables/birthwt.csv"
    assert Experiment(file, target="low", keep="bwt").dry_run()["cells"][0] == 120
    flags = skewbench.inspect(shared / "data/tables/ai4i2020.csv", target="Machine failure")[
        "near_perfect"
    ]
    assert flags[0] == "TWF, HDF, PWF, OSF"


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize(
    "leak", ["noisy label", "flag", "level", "gaps", "row number", "shuffled row number"]
)
def test_a_planted_leak_is_caught(shared, name, leak):
    dataset, random = (
        read(shared / f"data/tables/{name}.csv", **TABLES[name][0]),
        np.random.default_rng(0),
    )
    frame = (
        dataset.frame()
        .assign(label=dataset.y)
        .sort_values("label", kind="stable", ignore_index=True)
    )
    y, third = frame["label"], frame["label"] * (np.arange(len(frame)) % 3 == 0)
    frame["v"] = {
        "noisy label": y + random.normal(0, 0.25, len(y)),
        "flag": third,
        "level": np.where(third, "closed", random.choice(["new", "open"], len(y))),
        "gaps": np.where(third, np.nan, random.random(len(y))),
    }.get(leak, random.integers(1, 4, len(y)).cumsum())
    frame = frame.sample(frac=1, random_state=0) if leak.startswith("shuffled") else frame
    if leak.endswith("row number"):
        assert read(frame).findings.left_out["row numbers"] == ["v"]
    else:
        with pytest.raises(InputError, match="--ignore v\n"):
            Experiment(frame).dry_run()


@pytest.mark.full
def test_no_published_file_is_questioned_and_each_has_its_declared_columns(shared):
    for row in (
        pd.concat(map(pd.read_csv, shared.glob("data/manifest*.csv")))
        .query("rows > 0")
        .itertuples()
    ):
        # A file's size column is guessed from a few usual names only.
        sizes = {"commits": "la+ld", "aeeem-61": "ck_oo_numberOfLinesOfCode"}
        found = read(shared / "data" / row.file, size=sizes.get(Path(row.file).parent.name))
        assert (*found.X.shape, found.provenance.target, found.y.sum()) == (
            row.rows,
            row.features,
            row.target,
            row.positives,
        ), row.file
        check_for_leaks(found)
        if (collection := Path(row.file).parent.name) in set(skewbench.collections()["collection"]):
            assert read(f"{collection}:{Path(row.file).stem}").fingerprint == found.fingerprint, (
                row.file
            )


def test_another_target_of_a_collection_leaves_its_own_label_out(shared):
    found = read("promise:ant-1.7", target="noc", positive=">0", keep="version")
    assert "bug" not in found.features and "version" in found.features


@pytest.mark.parametrize(
    ("name", "options", "rows", "gaps"),
    [
        ("declared-na-level.arff", {}, 60, 0),
        ("headerless-words.csv", {"no_header": True}, 60, 0),
        ("stata-dot-few.csv", {}, 60, 6),
        ("spss-null.xlsx", {}, 60, 6),
        ("attribute-comment-braces.arff", {}, 60, 0),
        ("inline-comment.arff", {}, 60, 0),
        ("r-write-table-subset.txt", {}, 45, 1),
        ("excel-unicode.txt", {}, 60, 0),
    ],
)
def test_a_reported_form_is_read(shared, name, options, rows, gaps):
    found = read(shared / "inputs/reported" / name, **options)
    assert (len(found.y), np.isnan(found.X).sum()) == (rows, gaps)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("open-quote.csv", "line 41: a quote"),
        ("headerless-words.csv", "--no-header"),
        ("instance-weights.arff", "weight"),
        ("merged-header.xlsx", "two rows"),
        ("libsvm.txt", "the libsvm format"),
    ],
)
def test_a_reported_form_is_refused_by_its_cause(shared, name, pattern):
    with pytest.raises(InputError, match=pattern):
        read(shared / "inputs/reported" / name)


def test_the_other_reported_files(shared):
    folder = shared / "inputs/reported"
    assert read(folder / "labels-differ-by-case.arff", positive="hid").y.sum() == 10
    assert len(set(read(folder / "int64-group-ids.parquet", group="account").groups)) == 20
    assert (
        abs(
            computed(folder / "r-row-numbers.csv", classifiers="random-forest")[0]["auc"].mean()
            - 0.5
        )
        < 0.15
    )
    cells = computed(folder / "borderline-adds-nothing.csv", balancers="borderline-smote", folds=4)[
        0
    ]
    assert cells["warnings"].str.contains("added and removed no row").all()
    wide = Results(folder / "scores-with-average-rows.csv").stats()
    assert wide["friedman"][["datasets", "chi2"]].iloc[0].tolist() == pytest.approx([14, 4])
    long = folder / "scores-long-format.csv"
    pivoted = Results(pd.read_csv(long).pivot(index="dataset", columns="method", values="auc"))
    pd.testing.assert_frame_equal(
        Results(long).stats()["friedman"], pivoted.stats(metric="auc")["friedman"]
    )


def test_a_long_table_of_scores_names_its_metrics():
    wide = pd.DataFrame({"z": [0.1, 0.3, 0.2], "a": [0.2, 0.4, 0.5]}, ["d3", "mean", "d1"])
    long = wide.stack().rename_axis(["dataset", "model"]).reset_index(name="brier").assign(auc=0.5)
    np.testing.assert_array_equal(Results(long).scores("brier"), wide)
    assert Results(long).summary("brier").set_index("method")["best"].to_dict() == {
        "z": True,
        "a": False,
    }
    for table, pattern in ((long, "--metric"), (pd.concat([long, long]), "occurs twice")):
        with pytest.raises(InputError, match=pattern):
            Results(table).summary()


def saved(frame=FRAME, name="ours.csv", **keys):
    frame.to_csv(name, index=False, **keys)
    return name


def old_excel():
    import xlwt

    sheet = (book := xlwt.Workbook()).add_sheet("modules")
    for (row, column), value in np.ndenumerate(np.vstack([FRAME.columns, FRAME.to_numpy(object)])):
        sheet.write(row, column, value)
    book.save("ours.xls")
    return "ours.xls"


def zipped():
    with zipfile.ZipFile("ours.csv.zip", "w") as archive:
        for name in ("ours/ours.csv", "__MACOSX/._ours.csv", "README.txt"):
            archive.writestr(name, FRAME.to_csv(index=False))
    return "ours.csv.zip"


def text(content, name="ours.txt"):
    Path(name).write_text(content)
    return name


WAYS = {
    "xls": old_excel,
    "ods": lambda: FRAME.to_excel("ours.ods", index=False, startrow=1) or "ours.ods",
    "zip": zipped,
    "data": lambda: saved(name="ours.data"),
    "dat": lambda: saved(name="ours.dat", sep=" "),
    "aligned": lambda: text(FRAME.to_string(index=False)),
    "utf-16": lambda: saved(FRAME.assign(name="é"), encoding="utf-16", sep="\t"),
    "windows-1252": lambda: saved(FRAME.assign(name="€é"), encoding="cp1252"),
    "a row named mean": lambda: saved(FRAME.assign(name=[*map(str, range(100, 159)), "mean"])),
    "a row named total": lambda: saved(FRAME.assign(name=[*map(str, range(100, 159)), "Total"])),
    "true means": lambda: saved(
        pd.concat([FRAME, FRAME.mean().round(2).to_frame().T]).assign(name=[*[""] * 60, "Avg."])
    ),
    "ticket codes": lambda: saved(
        FRAME.assign(ticket=[f"A/{i} 21" if i % 4 else str(900 + i) for i in range(60)])
    ),
    "ids by name": lambda: saved(
        FRAME.assign(
            orderno=np.arange(60)[::-1] ** 4, created=1_700_000_000 + np.arange(60) * 37 % 60
        )
    ),
    "another defect label": lambda: saved(FRAME.assign(heuristicBugCount=FRAME["wmc"])),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_way_of_saving_gives_the_same_data(way):
    found = read(WAYS[way]())
    np.testing.assert_array_equal(np.c_[found.X, found.y], FRAME)
    assert found.name == "ours"


def test_earlier_defects_and_sparse_whole_numbers_are_features():
    more = {
        "priorBugs": FRAME["wmc"],
        "default": FRAME["wmc"],
        "price": np.random.default_rng(0).choice(10**5, 60, False),
    }
    assert read(FRAME.assign(**more)).features[-3:] == tuple(more)


@pytest.mark.parametrize("large_from", [0, 2**23])
@pytest.mark.parametrize("later", ["ok", '"too', 'ten"'])
def test_an_open_quote_never_swallows_rows(later, large_from, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_BYTES", large_from)
    notes = ["ok"] * 60
    notes[40], notes[50] = '"big', later
    with pytest.raises(InputError, match="line 42: a quote"):
        read(saved(FRAME.assign(note=notes), quoting=3))


@pytest.mark.parametrize("mark", [".", ".a", "#NULL!"])
def test_a_column_that_is_mostly_a_known_mark_is_numbers(mark):
    found = read(
        saved(FRAME.astype({"age": object}).assign(age=[mark] * 50 + list(FRAME["age"][50:])))
    )
    np.testing.assert_array_equal(found.X[:, 4], np.r_[[np.nan] * 50, FRAME["age"][50:]])


@pytest.mark.parametrize(("mark", "count"), [("-", 50), ("unknown", 50), ("n.a.", 5)])
def test_an_unknown_mark_is_asked_about_and_can_be_named(mark, count):
    file = saved(
        FRAME.assign(
            age=[mark] * count + list(FRAME["age"][count:]), churn=[-999.0, *FRAME["churn"][1:]]
        )
    )
    with pytest.raises(InputError, match="--missing"):
        read(file)
    assert np.isnan(read(file, missing=[mark, -999]).X).sum(axis=0).tolist() == [0, 1, 0, 0, count]
    assert np.isnan(read(FRAME.assign(churn=-999.0 * FRAME["age"].gt(0)), missing=-999).X).any()


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (["Red", "RED", "red", "blue"], ("blue", "red")),
        (["hid", "hId", "had", "had"], ("hId", "had", "hid")),
        (["AA", "Aa", "aa", "aa"], ("AA", "Aa", "aa")),
        (["a", "A", "b", "B"], ("A", "B", "a", "b")),
        (["GO", "go", "Java.", "java"], ("go", "java")),
        (["0", "1", "2", "3+"], ("0", "1", "2", "3+")),
        (["2", "4", "more", "2"], ("2", "4", "more")),
    ],
)
def test_spellings_merge_only_where_they_are_plainly_typing(values, levels):
    found = read(saved(FRAME.assign(kind=values * 15)))
    assert found.categories["kind"] == levels
    assert any("RED and Red and red are taken as one" in note for note in found.findings.notes) == (
        "red" in levels
    )


def test_several_classes_can_be_positive_and_columns_go_by_position():
    saved(FRAME.assign(bug=np.arange(60) % 4 + 3), header=False)
    flags = ["--no-header", "--target", "-1", "--positive", 5, "--positive", 6, "--format", "csv"]
    assert "ours,60,5,30," in cli("data", "inspect", "ours.csv", *flags).stdout
    years = saved(FRAME.set_axis([*range(2020, 2025), 2025], axis=1))
    assert read(years, no_header=False).features[0] == "2020"


def test_with_no_header_a_label_at_either_end_is_asked_about():
    with pytest.raises(InputError, match=r'"1" .*"6" '):
        read(saved(FRAME.assign(loc=["left", "right"] * 30), header=False), no_header=True)


def test_arff_as_wekas_specification_has_it():
    found = read(
        text(
            "@relation r % a comment\n@attribute 'a % b' real\n@attribute day date \"yyyyMMdd\"\n"
            "@attribute code string\n@attribute kind {'it\\'s', \"x, y\", '?'}\n"
            "@attribute class {no,yes}\n@data\n"
            "1,20240131,007,'it\\'s',no, % a comment\n"
            "2 20240201 '7' \"x, y\" yes\n"
            "{0 3, 1 20240202, 2 7, 3 '?', 4 yes}, {1}\n"
            "{1 20240203, 2 \"7\", 3 'it\\'s'}\n"
            "?,20240204,'007',?,no\n",
            "ours.arff",
        )
    )
    assert found.features == ("a % b", "code", "kind") and found.y.tolist() == [0, 1, 1, 0, 0]
    assert found.categories == {"code": ("007", "7"), "kind": ("?", "it's", "x, y")}
    np.testing.assert_array_equal(
        found.X.T, [[1, 2, 3, 0, np.nan], [0, 1, 1, 1, 0], [1, 2, 0, 1, np.nan]]
    )
