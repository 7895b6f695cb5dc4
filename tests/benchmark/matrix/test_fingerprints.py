"""Whatever changes a method's results changes its meaning, and nothing else does."""

import functools
import importlib
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from skewbench import Experiment, InputError
from skewbench.matrix.matrix import Matrix
from support.tables import assert_same_store, computed, modules, run

SCORER = """
import numpy as np
{top}
{decorator}
class Mine:
    {body}
    def fit(self, X, y):
        {inside}
        self.sign = {sign}
        return self
    def decision_function(self, X): return self.sign * X[:, 1]
    def predict(self, X): return (self.decision_function(X) > 0).astype(int)
"""


def scorer(sign, top="", decorator="", body="", inside=""):
    return SCORER.format(**locals())


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(autouse=True)
def no_modules_left_behind(tmp_path):
    yield
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in ("plug", "lib", "knob", "booster"):
            del sys.modules[name], module


def assert_edit_is_noticed(classifier, edit, **placement):
    keys = {"datasets": modules(signal=2), "folds": 2, "store": "s"} | placement
    assert run(classifiers=classifier(), **keys).frame()["auc"].min() > 0.8
    edit()
    with pytest.raises(InputError, match="from before these changes"):
        run(classifiers=classifier(), repeats=2, **keys)
    assert run(classifiers=classifier(), replace=True, **keys).frame()["auc"].max() < 0.2


HELPERS = {
    "a folder with no __init__": ("lib/knob.py", scorer("lib.knob.SIGN", top="import lib.knob")),
    "a deeper one": ("lib/deep/knob.py", scorer("k.SIGN", top="import lib.deep.knob as k")),
    "inside fit": ("knob.py", scorer("knob.SIGN", inside="import knob")),
    "from, inside fit": ("lib/knob.py", scorer("knob.SIGN", inside="from lib import knob")),
    "by name": ("knob.py", scorer("importlib.import_module('knob').SIGN", top="import importlib")),
    "from a folder put on the path": (
        "lib/knob.py",
        scorer("knob.SIGN", inside="import sys; sys.path.append('lib'); import knob"),
    ),
}


@pytest.mark.parametrize("kind", HELPERS)
def test_an_edited_helper_is_noticed(kind):
    helper, source = HELPERS[kind]
    write("plug.py", source)
    write(helper, "SIGN = 1")
    assert_edit_is_noticed(lambda: "plug:Mine", lambda: write(helper, "SIGN = -1"))


OBJECTS = {
    "a dataclass": {
        "top": "import dataclasses",
        "decorator": "@dataclasses.dataclass",
        "body": "k: int = 1",
    },
    "its own repr": {"body": "def __repr__(self): return 'Mine'"},
    "slots": {"body": "__slots__ = ('sign',)"},
}


@pytest.mark.full
@pytest.mark.parametrize("kind", OBJECTS)
def test_an_objects_code_is_noticed_and_shipped(kind, monkeypatch):
    monkeypatch.syspath_prepend("lab")

    def instance():
        sys.modules.pop("plug", None)
        importlib.invalidate_caches()
        return importlib.import_module("plug").Mine()

    write("lab/plug.py", scorer("1", **OBJECTS[kind]))
    edit = functools.partial(write, "lab/plug.py", scorer("-1", **OBJECTS[kind]))
    # Only a worker shows that the file is shipped: it does not have the folder on its path.
    assert_edit_is_noticed(instance, edit, workers=int(kind == "a dataclass"))


def meanings_in_a_notebook(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return Matrix(Experiment(modules(), classifiers={"mine": namespace["mine"]})).meanings


HOLDER = "class Holder:\n    def __init__(self, held): self.held = held\nmine = Holder({})"


@pytest.mark.parametrize(
    "source",
    [
        scorer("ONE", **OBJECTS["a dataclass"]) + "mine = Mine()",
        scorer("1", **OBJECTS["its own repr"]) + "mine = Mine(); mine.hidden = ONE",
        scorer("1", body="def __init__(self, lambda_): self.lambda_ = lambda_")
        + "mine = Mine(ONE)",
        scorer("ONE", body="def __init__(self): self.source = 'x'") + "mine = Mine()",
        scorer("cached()", top="import functools\n@functools.cache\ndef cached(): return ONE")
        + "mine = Mine",
        scorer("ONE") + HOLDER.format("Mine().fit"),
        "import types\n" + HOLDER.format("types.SimpleNamespace(f=lambda: ONE)"),
        "import typing\nclass T(typing.NamedTuple):\n  a: int\n  def f(self): return ONE\n"
        + HOLDER.format("T(1)"),
        "import enum\nclass E(enum.Enum):\n  a = ONE\n  b = 7\n" + HOLDER.format("E.a"),
        "import numpy\n" + HOLDER.format("numpy.random.default_rng(ONE)"),
    ],
)
def test_a_notebooks_edit_is_noticed_wherever_it_hides(source):
    first, again, edited = (
        meanings_in_a_notebook(source.replace("ONE", number)) for number in "112"
    )
    assert first == again != edited


@pytest.mark.full
def test_a_script_may_import_its_helper_inside_fit():
    modules(signal=2).to_csv("ours.csv", index=False)
    write("lab/knob.py", "SIGN = 1")
    write(
        "lab/study.py",
        scorer("knob.SIGN", inside="import knob")
        + "from skewbench import run\nprint(run(datasets='ours.csv', "
        "classifiers=Mine).scores().min())",
    )
    for said in ("Mine    0.8", "its source code changed"):
        done = subprocess.run([sys.executable, "lab/study.py"], capture_output=True, text=True)
        assert said in done.stdout + done.stderr
        write("lab/knob.py", "SIGN = -1")


def install(version, sign):
    write("site-packages/booster/__init__.py", scorer(sign))
    write(
        "site-packages/booster_cpu-1.dist-info/METADATA", f"Name: booster-cpu\nVersion: {version}\n"
    )
    write("site-packages/booster_cpu-1.dist-info/top_level.txt", "booster\n")
    sys.modules.pop("booster", None)


@pytest.mark.parametrize("path", ["booster:Mine", "plug:Mine"])
def test_the_version_of_an_installed_plug_in_is_noticed_and_recorded(path, monkeypatch):
    install("1.0.0", "1")
    monkeypatch.syspath_prepend("site-packages")
    monkeypatch.setenv("PYTHONPATH", str(Path("site-packages").resolve()), prepend=":")
    write("plug.py", scorer("booster.Mine().fit(X, y).sign", inside="import booster"))
    assert_edit_is_noticed(lambda: path, lambda: install("1.0.1", "-1"))
    versions = run(datasets=modules(signal=2), classifiers=path, folds=2, store="s").frame("runs")[
        "versions"
    ]
    assert sorted(json.loads(text)["booster-cpu"] for text in versions) == ["1.0.0", "1.0.1"]


def test_a_store_with_no_record_of_a_plug_ins_version_says_so(monkeypatch, capsys):
    install("1.0.0", "1")
    monkeypatch.syspath_prepend("site-packages")
    keys = {"datasets": modules(), "classifiers": "booster:Mine", "folds": 2, "store": "s"}
    run(**keys)
    manifest = json.loads(Path("s/store.json").read_text())
    del manifest["meanings"]["classifier"]["Mine"]["packages"]
    Path("s/store.json").write_text(json.dumps(manifest))
    run(**keys, quiet=False)
    assert (
        "which version of booster-cpu" in (said := capsys.readouterr().err)
        and "0 to compute" in said
    )


def test_two_helpers_of_one_name_are_refused():
    for folder, sign in (("one", 1), ("two", -1)):
        write(f"{folder}/plug.py", scorer("knob.SIGN", top="import knob"))
        write(f"{folder}/knob.py", f"SIGN = {sign}")
    with pytest.raises(InputError, match=r"two files named knob\.py"):
        Experiment(
            modules(), classifiers={name: f"{name}/plug.py:Mine" for name in ("one", "two")}
        ).dry_run()


class Coin(ClassifierMixin, BaseEstimator):
    """Its scores come from the global generator, or from its own."""

    def __init__(self, has_generator=False, random_state=None):
        self.has_generator = has_generator
        self.random_state = random_state

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        generator = np.random.default_rng(self.random_state) if self.has_generator else np.random
        return generator.random(len(X)) > X.sum(axis=1) % 1


@pytest.mark.parametrize(
    "keys",
    [
        {"estimator": Coin()},
        {"estimator": Coin(has_generator=True)},
        {"tune": {"estimator": [{"use": Coin(has_generator=True)}]}},
    ],
)
def test_a_users_estimator_inside_a_built_in_one_is_seeded(keys):
    selector = {"use": "forward-selection", "k": 2, **keys}
    first, again = (
        computed(modules(), selectors=selector, classifiers="majority", folds=6)[0]
        for _ in range(2)
    )
    assert first["features"].map(tuple).tolist() == again["features"].map(tuple).tolist()
    assert first["features"].map(tuple).nunique() > 1


def test_computing_in_this_process_gives_a_workers_rows_and_leaves_the_generators_alone():
    write("plug.py", scorer("np.random.normal()"))
    keys = {
        "datasets": modules(),
        "balancers": "smote",
        "classifiers": ["plug:Mine", "random-forest"],
        "folds": 4,
    }
    np.random.seed(1)
    run(**keys, store="here")
    assert np.random.random() == np.random.RandomState(1).random()
    run(**keys, store="there", workers=1)
    assert_same_store("here", "there")
