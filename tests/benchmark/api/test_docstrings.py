import inspect
import pkgutil
import re

import pytest

import skewbench
from skewbench.experiment.entries import AXES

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
        one
        for one in map(skewbench.__getattr__, skewbench.__all__)
        if not one.__name__.endswith("Error")
    ),
    *(
        getattr(kind, name)
        for kind, names in zip((skewbench.Experiment, skewbench.Results), METHODS)
        for name in names
    ),
    *{
        path: pkgutil.resolve_name(path)
        for table in AXES.values()
        for method in table.values()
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
