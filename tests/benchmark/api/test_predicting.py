from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import skewbench
from skewbench import InputError
from support.processes import cli
from support.tables import modules, run

NUMBERS = ["loc", "churn", "wmc", "cohesion", "age"]
ONE = {
    "balancers": ["none", "threshold-moving"],
    "classifiers": "logistic-regression",
    "quiet": True,
}


def table(rows, seed):
    frame = modules(rows, seed).assign(team=np.resize(["Web", "Core", "Core", "Ops"], rows))
    frame.loc[::7, "churn"] = np.nan
    frame.insert(0, "id", [f"{number:04}" for number in range(rows)])
    return frame


TRAIN, NEW = table(200, 0), table(30, 1)


def by_hand(new):
    columns = make_column_transformer(
        (SimpleImputer(strategy="median", add_indicator=True), NUMBERS), (OneHotEncoder(), ["team"])
    )
    model = make_pipeline(columns, StandardScaler(), LogisticRegression()).fit(TRAIN, TRAIN["bug"])
    return model.predict_proba(new)[:, 1]


def predict(new, datasets=TRAIN, **keys):
    return skewbench.predict(
        datasets=datasets, new=new, **ONE | {"pipeline": "threshold-moving"} | keys
    )


def saved(frame, name="new.csv", **keys):
    frame.to_csv(name, index=False, **keys)
    return name


@pytest.mark.parametrize(
    "form",
    [
        lambda: NEW,
        lambda: saved(NEW),
        lambda: saved(NEW.drop(columns="bug").iloc[:, ::-1]),
        lambda: saved(NEW.assign(bug="", team=NEW["team"].str.upper()).rename(columns=str.title)),
        lambda: saved(NEW, sep=";", decimal=",", na_rep="?", encoding="utf-16"),
        lambda: NEW.to_excel("new.xlsx", index=False) or "new.xlsx",
        lambda: NEW.to_parquet("new.parquet") or "new.parquet",
    ],
)
def test_it_equals_a_pipeline_built_by_hand_however_the_file_is_saved(form):
    found = predict(form())
    assert list(map(str.lower, found.columns)) == ["row", "id", "score", "predicted"]
    assert found.iloc[:, 1].tolist() == NEW["id"].tolist() and found["row"].tolist() == list(
        range(30)
    )
    np.testing.assert_allclose(found["score"], by_hand(NEW), atol=1e-9)
    np.testing.assert_array_equal(found["predicted"], by_hand(NEW) >= 0.2)


@pytest.mark.parametrize("rows", [1, 30])
def test_unseen_categories_and_new_gaps_take_the_usual_values(rows, capsys):
    found = predict(
        saved(NEW[:rows].assign(team="Mars", age=np.nan, wmc=-999)), missing="-999", quiet=False
    )
    usual = NEW[:rows].assign(team="Core", age=TRAIN["age"].median(), wmc=TRAIN["wmc"].median())
    np.testing.assert_allclose(found["score"], by_hand(usual), atol=1e-9)
    assert 'has not seen "Mars"' in capsys.readouterr().err


def test_codes_are_known_when_they_are_saved_as_fractions():
    train, new = (
        frame.assign(team=frame["team"].map({"Web": 1, "Core": 2, "Ops": 10}))
        for frame in (TRAIN, NEW)
    )
    found = predict(saved(new.astype({"team": float})), train, categorical="team")
    np.testing.assert_allclose(found["score"], by_hand(NEW), atol=1e-9)


def test_a_large_files_identifiers_stay_as_written(monkeypatch):
    monkeypatch.setattr("skewbench.storage.datasets.readers.delimited.LARGE_BYTES", 0)
    new = NEW.assign(key=[str(2**62 + number) for number in range(30)], note="=1+1", score=-4)
    predict(saved(new), out="out.csv")
    found = pd.read_csv("out.csv", dtype=str)
    assert found[["id", "key"]].equals(new[["id", "key"]].astype(str))
    assert (found["note"][0], found["score (given)"][0]) == ("'=1+1", "-4")


@pytest.mark.parametrize("target", [1, 7])
def test_with_no_header_columns_go_by_place_with_or_without_the_target(target):
    order = [*NUMBERS, "team"]
    order.insert(target - 1, "bug")
    keys = {
        "datasets": saved(TRAIN[order], "train.csv", header=False),
        "no_header": True,
        "target": target,
    }
    for new in (NEW[order], NEW[order].drop(columns="bug")):
        for form in (saved(new, header=False), pd.read_csv("new.csv", header=None)):
            np.testing.assert_allclose(predict(form, **keys)["score"], by_hand(NEW), atol=1e-9)
    named = NEW[order].set_axis(list("1234567"), axis=1).iloc[:, ::-1]
    found = predict(named, **keys, pipeline="threshold-moving+none+logistic-regression")
    np.testing.assert_allclose(found["score"], by_hand(NEW), atol=1e-9)
    with pytest.raises(InputError, match="5 columns and no header"):
        predict(saved(NEW[NUMBERS], header=False), **keys)


@pytest.mark.parametrize(
    ("new", "keys", "pattern"),
    [
        (NEW.drop(columns=["age", "team"]), {}, 'new.csv lacks 2 features: "age", "team"'),
        (NEW.assign(age=["1.5"] * 29 + ["old"]), {}, 'new.csv, line 31: column "age" .* "old"'),
        (NEW, {"out": "new.csv"}, "new.csv exists"),
        (NEW, {"out": "out.xlsx"}, "CSV or Parquet"),
        (NEW, {"pipeline": "threshold-movin"}, 'mean "threshold-moving"'),
        (NEW, {"pipeline": "logistic-regression"}, "could be any"),
        (NEW, {"datasets": {"a": TRAIN, "b": TRAIN}}, "Name the dataset"),
    ],
)
def test_bad_input_is_named_before_any_work(new, keys, pattern):
    with pytest.raises(InputError, match=pattern):
        predict(saved(new), **{"pipeline": None, "workers": 0} | keys)
    assert [path.name for path in Path().iterdir()] == ["new.csv"]


@pytest.mark.full
def test_the_command_runs_what_is_lacking_and_takes_the_recommended_pipeline():
    flags = [
        "--data",
        saved(TRAIN, "train.csv"),
        "--store",
        "s",
        "--folds",
        "3",
        "--new",
        saved(NEW),
        "--out",
        "o.csv",
    ]
    for metric in ("auc", "gmean"):
        said = cli("predict", *flags, "--metric", metric).stderr
        best = skewbench.Results("s").recommend(metric)["recommendation"]["pipeline"][0]
        assert f"{best} was fitted" in said
        named = skewbench.predict(datasets="train.csv", new="new.csv", pipeline=best, quiet=True)
        pd.testing.assert_frame_equal(
            pd.read_csv("o.csv", dtype={"id": str}), named, check_dtype=False
        )
    assert "0 to compute" in said


@pytest.mark.parametrize(
    "keys",
    [
        {
            "balancers": "smote",
            "selectors": "relief",
            "classifiers": "random-forest",
            "preprocess": "log1p",
        },
        {"balancers": "threshold-moving", "classifiers": 'knn(calibrate="isotonic")'},
        {
            "classifiers": 'svm(calibrate="sigmoid", tune={C=[1, 2]}, tune_threshold=true)',
            "tuning": {"metric": "popt"},
        },
        {"balancers": "class-weight", "classifiers": 'naive-bayes(calibrate="prior")'},
    ],
)
def test_the_model_has_feature_names_and_survives_joblib(keys):
    model = run(datasets=TRAIN, folds=2, **keys).model()
    joblib.dump(model, "model.joblib")
    loaded = joblib.load("model.joblib")
    assert loaded.feature_names_in_.tolist() == [*NUMBERS, "team"]
    np.testing.assert_array_equal(loaded.predict_proba(NEW.iloc[:, ::-1]), model.predict_proba(NEW))
    assert set(loaded.predict(TRAIN)) == {0, 1}


def test_telco_is_scored_as_pandas_reads_it_blank_cells_and_all(shared):
    file = shared / "data/tables/telco.csv"
    raw, results = pd.read_csv(file), run(datasets=file, classifiers="logistic-regression", folds=2)
    assert (raw["TotalCharges"] == " ").any()
    scores = results.model().predict_proba(raw)[:, 1]
    np.testing.assert_allclose(
        results.pipeline().fit(raw, raw["Churn"] == "Yes").predict_proba(raw)[:, 1], scores
    )
    found = predict(file, file, pipeline="none")
    np.testing.assert_allclose(found["score"], scores)
    assert found["customerID"].equals(raw["customerID"])
