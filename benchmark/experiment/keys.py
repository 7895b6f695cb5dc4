"""An experiment's options, beyond the read options of `storage/datasets/read_keys.py`."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from skewbench.storage.options import AtLeastOne, AtLeastTwo, Bounds, Keys, Names, Option, Text
from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.preprocessing import PREPROCESSORS
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.transfers import TRANSFERS

Entries = list[Any]  # of Entry, which holds arbitrary estimators
SomeEntries = Annotated[Entries, Bounds(min_length=1)]


def _methods(flag: str, names: Iterable[str], remark: str = "") -> Option:
    details = f"Also estimators, or dicts with `use` and parameters. {remark}"
    return Option(f"{', '.join(names)}, or module:Class.", "NAME", flag, details=details)


class ExperimentKeys(Keys):
    name: Annotated[str, Option("It names the default store.", has_flag=False)] = "experiment"
    datasets: Annotated[
        list[Any],
        Option(
            "A file, a glob, or COLLECTION[:NAME].",
            "DATA",
            flag="--data",
            details="Also DataFrames. A dict or a `(name, value)` pair names them.",
        ),
    ]
    balancers: Annotated[
        SomeEntries,
        _methods(
            "--balancer",
            BALANCERS | TRANSFERS,
            "With no balancer, selector or classifier named, the usual balancers are tried.",
        ),
    ] = ["none"]
    selectors: Annotated[SomeEntries, _methods("--selector", SELECTORS)] = ["none"]
    classifiers: Annotated[SomeEntries, _methods("--classifier", CLASSIFIERS)] = [
        "naive-bayes",
        "logistic-regression",
        "random-forest",
    ]
    preprocess: Annotated[
        Entries,
        _methods(
            "--preprocess",
            PREPROCESSORS,
            "They are applied to the numeric features, in order, before balancing.",
        ),
    ] = []
    gaps: Annotated[
        Literal["visible", "filled"],
        Option(
            "Missing values: visible (the default) or only filled.",
            details="Visible means that the classifier is told where a value was missing.",
        ),
    ] = "visible"
    order: Annotated[
        Literal["balance-select", "select-balance"],
        Option("balance-select (the default) or select-balance."),
    ] = "balance-select"
    protocol: Annotated[
        Literal["in-fold", "balance-first"],
        Option(
            "in-fold (the default) or balance-first.",
            details="Balancing first inflates scores. It is for reproducing papers.",
        ),
    ] = "in-fold"
    engine: Annotated[
        Literal["compiled", "sklearn"], Option("For trees: compiled (the default) or sklearn.")
    ] = "compiled"
    seed: Annotated[int, Bounds(gt=-(2**63), lt=2**63), Option("Default: 0.")] = 0
    shuffle_labels: Annotated[
        bool, Option("Permute the labels, so that the truth is chance.", has_flag=False)
    ] = False
    shuffle_times: Annotated[
        bool,
        Option(
            "Permute the rows' times, so that time order keeps its sizes and loses its meaning.",
            has_flag=False,
        ),
    ] = False
    metrics: Annotated[Names, Option("Those that tables show by default.", has_flag=False)] = []
    timeout: Annotated[
        Annotated[float, Bounds(gt=0)] | None,
        Option("The most that one step of a cell may take.", "SECONDS", details="In seconds."),
    ] = None
    cost_ratio: Annotated[
        Annotated[float, Bounds(gt=0, allow_inf_nan=False)] | None,
        Option(
            "How many false alarms a miss is worth.",
            "N",
            details="It gives `expected_cost`, and threshold-moving's cut.",
        ),
    ] = None
    importance: Annotated[bool, Option("Store each cell's permutation importances.")] = False


class ValidationKeys(Keys):
    """The keys of `[validation]`. Each defaults to None, which leaves it to the scheme."""

    scheme: Annotated[
        str | None,
        Option(
            # Spelt out, because importing SCHEMES imports NumPy.
            "kfold, holdout, grouped, bootstrap, 5x2, given, time, cross-version or cross-project.",
            details=(
                "Also a scikit-learn splitter. By default 10-fold, in time order for rows with a "
                "time, or the folds that the data give."
            ),
        ),
    ] = None
    folds: Annotated[AtLeastTwo | None, Option("Default: 10.")] = None
    repeats: Annotated[AtLeastOne | None, Option("Default: 1, and 100 for the bootstrap.")] = None
    test_size: Annotated[
        Annotated[float, Bounds(gt=0, lt=1)] | None,
        Option("The share that a holdout tests (0.3), or one split in time order."),
    ] = None
    train_on: Annotated[
        Literal["all-earlier", "previous"] | None,
        Option("Across versions, the releases that train.", has_flag=False),
    ] = None
    gap: Annotated[
        Text | None, Option("In time order, how long a label takes to arrive, as in 60d.", "SPAN")
    ] = None
    window: Annotated[
        Text | None, Option("In time order, how far back training goes, as in 1y.", "SPAN")
    ] = None
    splitter: Annotated[
        Any, Option("A scikit-learn splitter, which gives the folds.", has_flag=False)
    ] = None
