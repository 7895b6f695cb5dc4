"""What skewbench has, and what is in a data set."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from skewbench.analysis.significance.catalogue import TESTS
from skewbench.analysis.tables import titled
from skewbench.api.docstrings import documenting
from skewbench.experiment.axes import AXES
from skewbench.experiment.toml_file import STUDIES, studies
from skewbench.storage.datasets.collections.catalogue import COLLECTIONS, members
from skewbench.storage.datasets.read_keys import FOR_INSPECTING, FOR_RUNS_ONLY
from skewbench.storage.errors import InputError, unknown
from skewbench.tasks.metrics import METRICS
from skewbench.tasks.schemes import SCHEMES


def methods(kind: str | None = None) -> pd.DataFrame:
    """The built-in names, each with a few words.

    Parameters
    ----------
    kind : str, optional
        Only the balancers, selectors, classifiers, preprocessors, transfers, metrics, schemes,
        tests or studies.
    """
    tables: dict[str, Mapping[str, Any]] = {
        **{name: axis.methods for name, axis in AXES.items()},
        "metric": METRICS,
        "scheme": SCHEMES,
        "test": TESTS,
    }
    rows = [
        (axis, name, _about(entry))
        for axis, table in tables.items()
        for name, entry in table.items()
    ]
    rows += [("study", name, _about_study(name)) for name in studies()]
    table = pd.DataFrame(rows, columns=["kind", "name", "about"])
    if kind is not None:
        singular = {"studies": "study"}.get(kind, kind.removesuffix("s"))
        if singular not in set(table["kind"]):
            raise InputError(unknown("kind", kind, table["kind"].unique()))
        table = table[table["kind"] == singular]
    return titled(table, "Built-in names")


def _about(entry: Any) -> str:
    marks = []
    if getattr(entry, "lower_is_better", False):
        marks.append("lower is better")
    if getattr(entry, "two_classes_only", False):
        marks.append("two classes")
    return f"{entry.about} ({'; '.join(marks)})" if marks else str(entry.about)


def _about_study(name: str) -> str:
    first_line = (STUDIES / f"{name}.toml").read_text("utf-8").partition("\n")[0]
    return first_line.strip("# .")


def collections(name: str | None = None) -> pd.DataFrame:
    """The public collections, with their credits.

    Parameters
    ----------
    name : str, optional
        List the members of this one instead.
    """
    if name is not None:
        return _members_of(name)
    rows = []
    for key, collection in COLLECTIONS.items():
        on_disk = [bool(member.on_disk()) for member in members(key)]
        rows.append((key, len(on_disk), sum(on_disk), collection.about, collection.credit))
    table = pd.DataFrame(rows, columns=["collection", "datasets", "on_disk", "about", "credit"])
    return titled(table, "Collections")


def _members_of(name: str) -> pd.DataFrame:
    rows = [(member.name, str(member.on_disk() or "not downloaded")) for member in members(name)]
    credit = COLLECTIONS[name.partition(":")[0]].credit
    return titled(pd.DataFrame(rows, columns=["dataset", "file"]), name, [credit])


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


@documenting(*FOR_INSPECTING)
def inspect(datasets: Any, **options: Any) -> pd.DataFrame:
    """Size, imbalance and flaws of data sets.

    Parameters
    ----------
    datasets : str, path, DataFrame, dict or list
        As for `Experiment`.
    **options
        The read options, which follow.
    """
    from skewbench.coordinator.progress import describe
    from skewbench.experiment.specification import Specification
    from skewbench.storage.datasets.inference import inspection
    from skewbench.storage.datasets.inference.leaks import suspects
    from skewbench.storage.datasets.loading import load

    for declared in FOR_RUNS_ONLY:
        if options.get(declared.key) is not None:
            raise InputError(f"`{declared.key}` takes effect only in a run. Leave it out.")
    loaded = load(Specification(datasets, **options).sources())
    table = pd.DataFrame(map(inspection.inspect, loaded)).astype({"positives": "Int64"})
    notes = [describe(dataset, previous) for previous, dataset in zip([None, *loaded], loaded)]
    if table["duplicates"].any() or table["conflicts"].any():
        notes.append(
            "Duplicates repeat an earlier row. "
            "Conflicts have equal features, and labels that disagree."
        )
    notes += [
        f'{dataset.name}: "{suspect.feature}" may give away the target: {suspect.evidence}.'
        for dataset in loaded
        for suspect in suspects(dataset)
    ]
    return titled(table, "Data sets", notes)
