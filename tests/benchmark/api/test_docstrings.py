import inspect
import pkgutil
import re

import pytest

import skewbench
from skewbench.experiment.axes import AXES
from skewbench.experiment.validation import Validation
from skewbench.storage.datasets.source import ReadOptions

METHODS = (
    ["load", "replace", "pipeline"],
    [
        "frame",
        "query",
        "scores",
        "summary",
        "compare",
        "stats",
        "figure",
        "classes",
        "report",
        "answer",
        "recommend",
        "importance",
        "recommended",
        "model",
    ],
)
PUBLIC = [
    *(
        call
        for call in map(skewbench.__getattr__, skewbench.__all__)
        if not call.__name__.endswith("Error")
    ),
    *(
        getattr(kind, name)
        for kind, names in zip((skewbench.Experiment, skewbench.Results), METHODS)
        for name in names
    ),
    *{
        path: pkgutil.resolve_name(path)
        for axis in AXES.values()
        for method in axis.methods.values()
        for path in (method.path, method.compiled)
        if path and path.startswith("skewbench")
    }.values(),
]


@pytest.mark.parametrize("call", PUBLIC, ids=lambda call: call.__qualname__)
def test_each_public_call_and_estimator_documents_its_parameters(call):
    names = set(inspect.signature(call).parameters) - {"self"}
    if call is skewbench.Experiment:
        names = set(call.model_fields)
    section = inspect.getdoc(call).partition("Parameters\n----------\n")[2]
    assert names - set(re.findall(r"\w+", section)) == set()


def entries_of(call):
    return set(re.findall(r"^(\w+) : ", inspect.getdoc(call), re.MULTILINE))


def test_each_key_of_an_experiment_has_an_entry_of_its_own():
    keys = {*skewbench.Experiment.model_fields, *Validation.model_fields}
    assert entries_of(skewbench.Experiment) == keys


def test_inspect_has_an_entry_for_each_read_option_that_it_takes():
    keys = {"datasets", *ReadOptions.model_fields} - {"imbalance", "label_noise"}
    assert entries_of(skewbench.inspect) == keys


@pytest.mark.parametrize(
    "entry",
    [
        "seed : int, default=0\n",
        "decimal : {'.', ','}\n    The decimal mark, where a file does not tell.\n",
        "ignore : str or list\n    A column that is no feature.\n",
        "timeout : float\n    The most that one step of a cell may take. In seconds.\n",
    ],
)
def test_an_entry_gives_the_type_the_default_and_the_help(entry):
    assert entry in inspect.getdoc(skewbench.Experiment)
