"""An option is declared once, and its flag, its key and its keyword all follow from that."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import skewbench
from skewbench import Experiment, InputError
from skewbench.cli import app
from skewbench.experiment.keys import ExperimentKeys, ValidationKeys
from skewbench.report.formats import render
from skewbench.storage.datasets.read_keys import FOR_INSPECTING, FOR_RUNS_ONLY, ReadKeys
from skewbench.storage.options import declarations
from skewbench.tasks.schemes import SCHEMES
from support.tables import modules

OPTIONS = [
    declared
    for keys in (ExperimentKeys, ValidationKeys, ReadKeys)
    for declared in declarations(keys)
]
# For each read option: a file, and a value that changes what is read from it.
READ_OTHERWISE = {
    "target": ("ours.csv", "open"),
    "positive": ("ours.csv", "0"),
    "ignore": ("ours.csv", "wmc"),
    "keep": ("ours.csv", "id"),
    "categorical": ("ours.csv", "team"),
    "size": ("ours.csv", "wmc"),
    "group": ("ours.csv", "team"),
    "time": ("ours.csv", "age"),
    "time_format": ("dated.csv", "%d/%m/%Y"),
    "project_column": ("ours.csv", "part"),
    "duplicates": ("ours.csv", "drop"),
    "no_header": ("numbers.csv", False),
    "missing": ("ours.csv", "5"),
    "decimal": ("commas.csv", ","),
    "encoding": ("cyrillic.csv", "cp1251"),
    "sheet": ("book.xlsx", "second"),
    "fold_column": ("ours.csv", "part"),
    "test_data": ("ours.csv", "more.csv"),
}
NEEDED = {"time_format": {"time": "day"}}


def table(seed=0):
    rows = np.arange(60)
    frame = modules(60, seed, 0.35).assign(team=rows // 5, part=rows % 2, id=rows)
    frame = frame.assign(open=(frame["wmc"] > 5).astype(int))
    return pd.concat([frame, frame[:4]])


def write_files():
    frame = table()
    frame.to_csv("ours.csv", index=False)
    table(seed=1).to_csv("more.csv", index=False)
    days = [f"0{row % 9 + 1}/0{row % 7 + 1}/2020" for row in range(len(frame))]
    frame.assign(day=days).to_csv("dated.csv", index=False)
    modules().to_csv("numbers.csv", index=False, header=False)
    thousands_or_decimals = [f"1,{100 + row % 7}" for row in range(len(frame))]
    frame[["wmc", "bug"]].assign(churn=thousands_or_decimals).to_csv("commas.csv", index=False)
    frame.rename(columns={"wmc": "вес"}).to_csv("cyrillic.csv", index=False, encoding="cp1251")
    with pd.ExcelWriter("book.xlsx") as book:
        frame.to_excel(book, sheet_name="first", index=False)
        frame[:40].to_excel(book, sheet_name="second", index=False)


def invoke(*words):
    return CliRunner().invoke(app, list(words))


def as_flags(keys):
    for key, value in keys.items():
        if key == "no_header":
            yield "--no-header" if value else "--header"
        else:
            yield f"--{key.replace('_', '-')}={value}"


def keys_of(options):
    return [declared.key for declared in options]


@pytest.mark.parametrize("key", keys_of(FOR_INSPECTING))
def test_each_read_flag_of_inspect_takes_effect_as_its_keyword_does(key):
    write_files()
    file, value = READ_OTHERWISE[key]
    needed = NEEDED.get(key, {})
    keys = needed | {key: value}
    flagged = invoke("data", "inspect", file, *as_flags(keys))
    assert flagged.exit_code == 0
    assert flagged.stdout == render(skewbench.inspect(file, **keys), "table")
    assert flagged.stdout != invoke("data", "inspect", file, *as_flags(needed)).stdout


@pytest.mark.parametrize("key", keys_of(FOR_RUNS_ONLY))
def test_inspect_refuses_a_read_option_that_only_a_run_can_show(key):
    assert "No such option" in invoke("data", "inspect", "ours.csv", *as_flags({key: 1})).output
    with pytest.raises(InputError, match=f"`{key}` takes effect only in a run"):
        skewbench.inspect(table(), **{key: 1})


@pytest.mark.parametrize("command", ["run", "audit", "predict"])
def test_a_command_that_runs_an_experiment_has_each_declared_flag(command):
    listed = {word for word in invoke(command, "--help").stdout.split() if word.startswith("--")}
    for key, _, _, option in OPTIONS:
        spellings = (option.flag or f"--{key.replace('_', '-')}").split("/")
        assert listed.issuperset(spellings) == option.has_flag, key


def test_a_flag_a_key_and_a_keyword_make_the_same_experiment(monkeypatch):
    def stop(**keys):
        raise InterruptedError(keys)

    monkeypatch.setattr("skewbench.api.running.run", stop)
    words = "--data a.csv --ignore x --ignore y --imbalance 2 --folds 3 --gaps filled --importance"
    (flags,) = invoke("run", *words.split()).exception.args
    Path("study.toml").write_text(
        'datasets = "a.csv"\nignore = ["x", "y"]\nimbalance = 2\nfolds = 3\n'
        'gaps = "filled"\nimportance = true'
    )
    expected = Experiment(
        "a.csv", ignore=["x", "y"], imbalance=2, folds=3, gaps="filled", importance=True
    ).model_dump(exclude={"name", "file"})
    assert Experiment.load("study.toml").model_dump(exclude={"name", "file"}) == expected
    for how_to_run in ("replace", "verbose"):
        del flags[how_to_run]
    assert Experiment(**flags).model_dump(exclude={"name", "file"}) == expected


@pytest.mark.parametrize(
    ("key", "allowed", "refused"),
    [
        ("folds", 2, 1),
        ("repeats", 1, 0),
        ("test_size", 0.99, 1),
        ("test_size", 0.01, 0),
        ("seed", 2**63 - 1, 2**63),
        ("timeout", 0.1, 0),
        ("cost_ratio", 0.1, 0),
        ("cost_ratio", 1e9, float("inf")),
        ("imbalance", 1, 0.9),
        ("label_noise", 0, 1),
        ("selectors", ["none"], []),
    ],
)
def test_a_declared_bound_holds(key, allowed, refused):
    Experiment("ours.csv", **{key: allowed})
    with pytest.raises(InputError, match=key):
        Experiment("ours.csv", **{key: refused})


def test_the_help_names_every_scheme():
    (scheme,) = (declared for declared in OPTIONS if declared.key == "scheme")
    named = scheme.option.help.rstrip(".").replace(" or ", ", ").split(", ")
    assert named == list(SCHEMES)


def test_every_key_of_a_scheme_is_declared():
    taken = {key for scheme in SCHEMES.values() for key in scheme.key_names()}
    assert taken <= set(keys_of(declarations(ValidationKeys)))


def test_the_command_line_reads_the_declarations_without_a_heavy_import():
    script = "import sys, skewbench.cli; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    imported = set(done.stdout.split())
    assert "skewbench.experiment.keys" in imported
    assert not imported & {"pydantic", "pydantic_core", "numpy", "pandas"}


def test_a_wrong_choice_is_told_alike_for_a_flag_and_a_key():
    modules().to_csv("ours.csv", index=False)
    with pytest.raises(InputError) as by_key:
        Experiment("ours.csv", order="backwards")
    by_flag = CliRunner().invoke(app, ["run", "--data", "ours.csv", "--order", "backwards"])
    assert str(by_flag.exception) == str(by_key.value)
