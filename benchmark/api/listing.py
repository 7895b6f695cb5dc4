"""What skewbench has, and what is in a data set."""

from pathlib import Path
from typing import Any

import pandas as pd

from skewbench.analysis.significance.catalogue import TESTS
from skewbench.analysis.tables import titled
from skewbench.experiment.axes import AXES
from skewbench.experiment.toml_file import STUDIES, studies
from skewbench.storage.datasets.collections.catalogue import COLLECTIONS, members
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics.many_classes import CLASS_METRICS
from skewbench.tasks.metrics.two_classes import METRICS
from skewbench.tasks.schemes import SCHEMES


def methods(kind: str | None = None) -> pd.DataFrame:
    """The built-in names, each with a few words.

    Parameters
    ----------
    kind : str, optional
        Only the balancers, selectors, classifiers, preprocessors, transfers, metrics, schemes, tests or
        studies.
    """
    tables: dict[str, dict[str, Any]] = {
        **{name: axis.methods for name, axis in AXES.items()},
        "metric": METRICS,
        "scheme": SCHEMES,
        "test": TESTS,
    }
    rows = [
        (axis, name, _about(axis, name, one))
        for axis, table in tables.items()
        for name, one in table.items()
    ]
    rows += [
        (
            "study",
            name,
            (STUDIES / f"{name}.toml").read_text("utf-8").partition("\n")[0].strip("# ."),
        )
        for name in studies()
    ]
    table = pd.DataFrame(rows, columns=["kind", "name", "about"])
    if kind is not None:
        singular = {"studies": "study"}.get(kind, kind.removesuffix("s"))
        if singular not in set(table["kind"]):
            raise InputError(unknown("kind", kind, table["kind"].unique()))
        table = table[table["kind"] == singular]
    return titled(table, "Built-in names")


def _about(axis: str, name: str, entry: Any) -> str:
    is_for_two = (
        name not in CLASS_METRICS if axis == "metric" else getattr(entry, "two_classes_only", None)
    )
    marks = ["lower is better"] * getattr(entry, "lower_is_better", False) + ["two classes"] * bool(
        is_for_two
    )
    return str(entry.about) + f" ({'; '.join(marks)})" * bool(marks)


def collections(name: str | None = None) -> pd.DataFrame:
    """The public collections, with their credits.

    Parameters
    ----------
    name : str, optional
        List the members of this one instead.
    """
    if name is not None:
        rows = [(one.name, str(one.on_disk() or "not downloaded")) for one in members(name)]
        return titled(
            pd.DataFrame(rows, columns=["dataset", "file"]),
            name,
            [COLLECTIONS[name.partition(":")[0]].credit],
        )
    return titled(
        pd.DataFrame(
            [
                (
                    name,
                    len(members(name)),
                    sum(bool(one.on_disk()) for one in members(name)),
                    own.about,
                    own.credit,
                )
                for name, own in COLLECTIONS.items()
            ],
            columns=["collection", "datasets", "on_disk", "about", "credit"],
        ),
        "Collections",
    )


def fetch(*names: str) -> list[Path]:
    """Download what is lacking of some collections, and give every member's file.

    Parameters
    ----------
    *names : str
        Collections such as "promise", or members such as "nasa:CM1".
    """
    from skewbench.storage.datasets.collections import download

    wanted = [member for name in names for member in members(name)]
    return [download.fetch(member) for member in wanted]


def inspect(datasets: Any, **options: Any) -> pd.DataFrame:
    """Size, imbalance and flaws of data sets.

    Parameters
    ----------
    datasets : str, path, DataFrame, dict or list
        As for `Experiment`.
    **options
        `target` and `positive` name the column to predict and its classes of interest. `ignore`, `keep` and
        `categorical` take columns. `size`, `group`, `time` and `project_column` name the columns with those
        roles. `duplicates` is "apart", "keep", "drop" or "group". `no_header`, `missing`, `decimal`,
        `time_format`, `encoding` and `sheet` are for files that do not tell. `fold_column` and `test_data`
        give folds, and `imbalance` and `label_noise` alter the training rows of a run.
    """
    from skewbench.coordinator.progress import describe
    from skewbench.experiment.specification import Specification
    from skewbench.storage.datasets.inference import inspection
    from skewbench.storage.datasets.inference.leaks import suspects
    from skewbench.storage.datasets.loading import load

    loaded = load(Specification(datasets, **options).sources())
    table = pd.DataFrame(map(inspection.inspect, loaded)).astype({"positives": "Int64"})
    notes = [describe(one, previous) for previous, one in zip([None, *loaded], loaded)]
    if table["duplicates"].any() or table["conflicts"].any():
        notes.append(
            "Duplicates repeat an earlier row. Conflicts have equal features, and labels that disagree."
        )
    notes += [
        f'{one.name}: "{suspect.feature}" may give away the target: {suspect.evidence}.'
        for one in loaded
        for suspect in suspects(one)
    ]
    return titled(table, "Data sets", notes)
