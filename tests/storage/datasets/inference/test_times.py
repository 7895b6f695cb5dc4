"""A time as people write it."""

import numpy as np
import pandas as pd
import pytest

from skewbench import Experiment, InputError
from skewbench.storage.datasets.dataset import Role
from support.tables import modules, read

SECONDS = 1_400_000_040 + 60 * np.random.default_rng(0).choice(1_500_000, 120, replace=False)
WHEN = pd.to_datetime(SECONDS, unit="s")
FEATURES = ("loc", "churn", "wmc", "cohesion", "age")
SPELLINGS = {
    "date": SECONDS,
    "Timestamp": SECONDS * 1000,
    "commit_time": SECONDS * 10**9,
    "created_at": WHEN.strftime("%Y-%m-%dT%H:%M:%SZ"),
    "author_date": (WHEN + pd.Timedelta(hours=2)).strftime("%Y-%m-%d %H:%M:%S +0200"),
    "commitdate": WHEN.strftime("%Y/%m/%d %H:%M"),
    "Order Date": WHEN.strftime("%m/%d/%Y %H:%M"),
    "date_of_visit": WHEN.strftime("%d/%m/%Y %H:%M"),
    "Datum": WHEN.strftime("%d.%m.%y %H:%M"),
    "committer_date": WHEN.strftime("%a %b %d %H:%M:%S %Y +0000"),
    "datetime": WHEN.strftime("%Y%m%d%H%M%S"),
    "opened": WHEN,
}


@pytest.mark.parametrize("name", SPELLINGS)
@pytest.mark.parametrize("save", ["to_csv", "to_excel", "to_parquet"])
def test_each_spelling_gives_the_same_times(name, save):
    file = {"to_csv": "t.csv", "to_excel": "t.xlsx", "to_parquet": "t.parquet"}[save]
    getattr(modules().assign(**{name: SPELLINGS[name]}), save)(file, index=False)
    data = read(file)
    np.testing.assert_allclose(data.roles[Role.TIME], SECONDS, rtol=0, atol=1e-3)
    assert data.features == FEATURES and data.provenance.time_column.by_clock


def test_what_is_made_from_the_time_is_no_feature_unless_it_is_kept():
    made = {
        "year": WHEN.year,
        "month": WHEN.month_name(),
        "weekday": (WHEN.day_of_week + 1) % 7,
        "days_left": (SECONDS.max() - SECONDS) // 86_400 + 0.5,
        "sprint": SECONDS // 5_000_000,
    }
    frame = modules().assign(
        date=WHEN, **made, last=SECONDS.max() == SECONDS, trend=SECONDS / 1e7 + modules()["age"]
    )
    assert read(frame).findings.left_out == {"the time": ["date"], "made from the time": list(made)}
    assert "year" in read(frame, keep="year").features


@pytest.mark.parametrize(
    "column",
    [
        {"birth_date": WHEN},
        {"time": np.arange(120) % 40 * 7},
        {"date": "2020-01-01"},
        {"commit": SECONDS},
    ],
)
def test_a_column_that_does_not_plainly_tell_is_not_guessed(column):
    assert Role.TIME not in read(modules().assign(**column)).roles


def test_other_dates_get_a_hint_and_can_be_named():
    frame = modules().assign(seen=WHEN)
    assert "name it with --time" in read(frame).findings.notes[0]
    np.testing.assert_array_equal(read(frame, time="seen").roles[Role.TIME], SECONDS)


@pytest.mark.parametrize(
    ("columns", "message", "way_out"),
    [
        (
            {"date": WHEN, "created": WHEN[::-1]},
            '"date", "created" could each be',
            {"time": "created"},
        ),
        (
            {"date": WHEN.strftime("03/%m/%Y")},
            "day or the month comes first",
            {"time_format": "%d/%m/%Y"},
        ),
        (
            {"date": WHEN.where(np.arange(120) != 7)},
            'line 9: column "date".* is empty',
            {"ignore": "date"},
        ),
        (
            {"date": ["soon", *WHEN[1:].astype(str)]},
            'line 2: .*"soon", which is no date',
            {"ignore": "date"},
        ),
    ],
)
def test_a_doubtful_time_stops_only_a_run_that_needs_it(columns, message, way_out):
    modules().assign(**columns).to_csv("t.csv", index=False)
    with pytest.raises(InputError, match=message):
        Experiment("t.csv", folds=2).dry_run()
    for keys in (way_out, {"scheme": "kfold"}):
        assert Experiment("t.csv", folds=2, **keys).dry_run()["folds"][0] == 2


def test_real_commit_files_are_read_like_the_collection(shared):
    bugzilla = read(shared / "data/tables/bugzilla.csv")
    assert (bugzilla.provenance.time_column.name, len(bugzilla.features)) == ("commitdate", 14)
    assert bugzilla.roles[Role.TIME][0] == pd.Timestamp("2001-12-12 17:41").timestamp()
    file, member = read(shared / "data/commits/go.csv", size="la + ld"), read("commits:go")
    assert file.fingerprint == member.fingerprint and member.size_column == "la+ld"
