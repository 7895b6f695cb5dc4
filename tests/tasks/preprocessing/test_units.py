"""A feature's unit and offset change no built-in method's result, unless its definition says so."""

import functools

import numpy as np
import pytest

from skewbench.experiment.axes import AXES
from skewbench.tasks.preprocessing.scaling import StandardUnits, WithinFloat32
from support.tables import computed, modules

CHANGES = {
    "tiny": lambda x: x * 2.0**-30,
    "huge": lambda x: x * 2.0**30,
    "shifted": lambda x: x + 2.0**30,
}
BY_DEFINITION = {
    "cir": CHANGES,  # it adds a multiple of the centroid to the row nearest to it
    "log1p": CHANGES,
    "camargo-cruz": CHANGES,
    "watanabe": ["shifted"],  # it multiplies by a ratio of means
    "naive-bayes-weka": ["shifted"],  # WEKA rounds to multiples of a precision, counted from 0
}
KEYWORDS = {
    "balancer": "balancers",
    "selector": "selectors",
    "classifier": "classifiers",
    "preprocessor": "preprocess",
    "transfer": "balancers",
}
CASES = [(axis, name, "compiled") for axis in AXES for name in AXES[axis].methods]
CASES += [
    pytest.param("classifier", name, "sklearn", marks=pytest.mark.full)
    for name, method in AXES["classifier"].methods.items()
    if method.compiled
]


@functools.cache
def predictions(axis, name, engine, column=None, change=None):
    frame = modules(160, seed=4, positives=0.25)
    # Multiples of a power of two, so that the changes themselves round nothing.
    frame[["churn", "cohesion", "age"]] = (
        frame[["churn", "cohesion", "age"]] * 2**16
    ).round() / 2**16
    frame["rare"] = np.arange(160) == 7  # constant in some training sets
    frame = frame.astype(float)
    if column:
        frame[column] = CHANGES[change](frame[column])
    keys = {"classifiers": "logistic-regression", KEYWORDS[axis]: name}
    if axis == "transfer":
        return computed({"a": frame[:80], "b": frame[80:]}, **keys, scheme="cross-project")[1]
    return computed(frame, **keys, engine=engine, folds=2)[1]


@pytest.mark.parametrize(("axis", "name", "engine"), CASES)
def test_scaling_or_shifting_a_column_leaves_the_predictions(axis, name, engine):
    expected = predictions(axis, name, engine)
    for column, change in [
        *(("churn", change) for change in CHANGES),
        ("rare", "huge"),
        ("loc", "tiny"),
    ]:
        found = predictions(axis, name, engine, column, change)
        scores = found["score"].rank() if name.endswith("-first") else found["score"]
        same = np.allclose(
            scores,
            expected["score"].rank() if name.endswith("-first") else expected["score"],
            atol=1e-4,
        )
        if change not in BY_DEFINITION.get(name, ()):
            assert same and found["predicted"].equals(expected["predicted"]), (column, change)
        elif column == "churn" and name != "cir":
            assert not same, "it needs no exception"


@pytest.mark.parametrize("name", ["random-forest", "easy-ensemble"])
def test_trees_see_a_tiny_unit(shared, name):
    files = (shared / f"inputs/reported/tiny-values{kind}.csv" for kind in ("", ".control"))
    tiny, control = (
        computed({"same folds": file}, classifiers=name, folds=3)[0]["auc"].mean() for file in files
    )
    assert tiny == pytest.approx(control, abs=0.005) and tiny > 0.85


def test_only_what_float32_would_blur_is_changed():
    random = np.random.default_rng(0)
    ordinary = np.c_[
        random.normal(size=400), random.integers(1990, 2025, 400), np.arange(400) == 1, np.ones(400)
    ]
    blurred = np.c_[
        1.7e9 + random.integers(0, 300, 400),
        np.r_[1, random.random(399) * 1e-9],
        (np.arange(400) == 1) * 1e-9,
    ]
    X = np.c_[ordinary, blurred]
    changed = WithinFloat32().fit_transform(X)
    np.testing.assert_array_equal(changed[:, :4], ordinary)
    for before, after in zip(blurred.T, changed[:, 4:].T.astype(np.float32)):
        assert np.diff(np.unique(after)).min() > 1e-7
        np.testing.assert_array_equal(
            *(np.unique(column, return_inverse=True)[1] for column in (before, after))
        )


def test_known_values_come_back_from_standard_units_exactly():
    X = np.random.default_rng(0).poisson(1, (50, 3)) * 0.1
    units = StandardUnits(X, np.array([True, True, False]))
    np.testing.assert_allclose(
        [units.rows.mean(axis=0)[:2], units.rows.std(axis=0)[:2]], [[0, 0], [1, 1]], atol=1e-12
    )
    np.testing.assert_array_equal(units.rows[:, 2], X[:, 2])
    np.testing.assert_array_equal(units.restored(units.rows[::-1]), X[::-1])
    np.testing.assert_allclose(
        units.restored((units.rows[:9] + units.rows[9:18]) / 2), (X[:9] + X[9:18]) / 2, atol=1e-12
    )
