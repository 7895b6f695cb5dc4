"""An experiment: which methods to try on which data, and how to validate them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from skewbench.experiment.entries import Entry, method_entries
from skewbench.experiment.sources import source_entries
from skewbench.experiment.toml_file import explained, find_experiment, read_toml
from skewbench.experiment.validation import Validation, overridden_validation
from skewbench.storage.datasets.source import Names, ReadOptions, Source
from skewbench.storage.errors import InputError, listed
from skewbench.tasks.metrics.two_classes import EXPECTED_COST
from skewbench.tasks.pipeline.plan import BALANCE_FIRST
from skewbench.tasks.schemes import SCHEMES

Entries = list[Any]  # of Entry, which holds arbitrary estimators
AtLeastOne = Annotated[int, Field(ge=1)]
AtLeastTwo = Annotated[int, Field(ge=2)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Tuning(_Section):
    search: Literal["grid", "random"] = "grid"
    iterations: AtLeastOne = 10
    folds: AtLeastTwo = 3
    metric: str | Callable[..., float] = "auc"
    threshold_metric: str | Callable[..., float] | None = (
        None  # MCC, or the expected cost if there is one
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (
            self.search == "grid"
            and self.iterations != type(self).model_fields["iterations"].default
        ):
            raise InputError(
                'A grid tries every combination. `iterations` is for search = "random".',
                "iterations",
            )
        return self


class Queue(BaseModel):
    """Keys beyond these go to dask-jobqueue."""

    model_config = ConfigDict(extra="allow", frozen=True)
    kind: Literal["slurm", "pbs", "sge", "lsf"] | None = None
    min_jobs: Annotated[int, Field(ge=0)] = 0
    max_jobs: AtLeastOne = 4


class Specification(ReadOptions):
    """Takes the keys of an experiment file, and `scheme`, `folds` or `repeats` as short forms."""

    name: str = "experiment"
    datasets: Annotated[list[Source], Field(min_length=1)]
    balancers: Annotated[Entries, Field(min_length=1, validate_default=True)] = ["none"]
    selectors: Annotated[Entries, Field(min_length=1, validate_default=True)] = ["none"]
    classifiers: Annotated[Entries, Field(min_length=1, validate_default=True)] = [
        "naive-bayes",
        "logistic-regression",
        "random-forest",
    ]
    preprocess: Entries = []
    gaps: Literal["visible", "filled"] = "visible"
    order: Literal["balance-select", "select-balance"] = "balance-select"
    protocol: Literal["in-fold", "balance-first"] = "in-fold"
    engine: Literal["compiled", "sklearn"] = "compiled"
    seed: Annotated[int, Field(gt=-(2**63), lt=2**63)] = 0
    shuffle_labels: bool = False
    shuffle_times: bool = False
    metrics: Names = []  # of the tables that `run` prints
    timeout: Annotated[float, Field(gt=0)] | None = None
    cost_ratio: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    importance: bool = False
    validation: Validation = Validation()
    tuning: Tuning = Tuning()
    cluster: Queue = Queue()
    file: Path | None = None  # relative paths start from its folder

    def __init__(self, datasets: Any = None, **keys: Any) -> None:
        keys = _in_sections(keys | {"datasets": datasets})
        if "datasets" not in keys and not keys.keys() - type(self).model_fields.keys():
            raise InputError(
                f"{keys.get('file') or 'The experiment'} names no data: give `datasets`, or --data."
            )
        if not keys.keys() & {"balancers", "selectors", "classifiers"}:
            keys["balancers"] = ["none", "threshold-moving", "smote", "rus"]
        try:
            super().__init__(**keys)
        except ValidationError as error:
            raise explained(error, type(self), keys.get("file")) from None

    @classmethod
    def load(cls, source: str | os.PathLike[str], **overrides: Any) -> Self:
        """Read an experiment.

        Parameters
        ----------
        source : path or str
            A TOML file, or the name of a built-in study.
        **overrides
            Parameters of `Experiment` that take the place of the file's.
        """
        file = find_experiment(source)
        return cls(**_overridden({"name": file.stem} | read_toml(file) | {"file": file}, overrides))

    def replace(self, **overrides: Any) -> Self:
        """A changed copy.

        Parameters
        ----------
        **overrides
            Parameters of `Experiment` that take the place of this one's.
        """
        return type(self)(
            **_overridden({key: getattr(self, key) for key in self.model_fields_set}, overrides)
        )

    @field_validator("datasets", mode="before")
    @classmethod
    def _sources(cls, given: Any) -> list[Any]:
        return source_entries(given)

    @field_validator("balancers", "selectors", "classifiers", "preprocess", mode="before")
    @classmethod
    def _methods(cls, given: Any, info: Any) -> list[Entry]:
        return method_entries(
            {"preprocess": "preprocessor"}.get(info.field_name, info.field_name[:-1]), given
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.protocol == BALANCE_FIRST:
            grouped = any(source.group or source.duplicates == "group" for source in self.sources())
            if grouped or not self.validation.resolved.allows_balance_first:
                allowed = [name for name, scheme in SCHEMES.items() if scheme.allows_balance_first]
                raise InputError(
                    f"balance-first works with {listed(allowed)}, without groups: "
                    "a synthetic row belongs to no group, time, release, project or given fold."
                )
            if any(source.imbalance or source.label_noise for source in self.sources()):
                raise InputError(
                    "balance-first has no training rows yet for `imbalance` or `label_noise`."
                )
            if any(
                entry.is_searched for entry in (*self.balancers, *self.selectors, *self.preprocess)
            ):
                raise InputError(
                    "balance-first can tune only the classifier: the other steps run before any split."
                )
            if any(entry.options.calibrate for entry in self.classifiers):
                raise InputError("balance-first cannot calibrate: that needs real training rows.")
            if any(entry.options.only for entry in self.classifiers):
                raise InputError(
                    "balance-first balances on all features, so no classifier can take `only`."
                )
        if transfers := [entry.name for entry in self.balancers if entry.options.transfer]:
            if self.validation.resolved.draws_test_rows:
                raise InputError(
                    f"{transfers[0]} looks at the tested rows' features, so it needs the scheme "
                    "cross-project or cross-version.",
                    transfers[0],
                )
            if any(entry.options.tune for entry in self.preprocess):
                raise InputError(
                    "Preprocessing comes before a transfer, and so cannot be tuned with one."
                )
        return self

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def sources(self) -> list[Source]:
        """The data sets, each with the experiment's own read options as its defaults."""
        general = self.model_fields_set & ReadOptions.model_fields.keys()
        return [
            source.model_copy(
                update={key: getattr(self, key) for key in general - source.model_fields_set}
            )
            for source in self.datasets
        ]

    def entries(self, axis: str) -> list[Entry]:
        if axis != "balancer":
            return list(self.preprocess if axis == "preprocessor" else getattr(self, f"{axis}s"))
        return [entry.with_usual_cut(self.cost_ratio) for entry in self.balancers]

    @property
    def threshold_metric(self) -> str | Callable[..., float]:
        return self.tuning.threshold_metric or (EXPECTED_COST if self.cost_ratio else "mcc")


def _in_sections(keys: dict[str, Any]) -> dict[str, Any]:
    """With each short form in its section, and without the keys that are None."""
    keys = {key: value for key, value in keys.items() if value is not None}
    short = {key: keys.pop(key) for key in Validation.model_fields if key in keys}
    if not short and "validation" not in keys:
        return keys
    section = _as_keys(keys.get("validation", {})) | short
    if "group" in section:  # a read option, but this is where people look
        keys.setdefault("group", section.pop("group"))
    return keys | {"validation": section}


def _overridden(keys: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    replaces_section = overrides.get("validation") is not None
    keys, overrides = _in_sections(keys), _in_sections(overrides)
    if not replaces_section and "validation" in keys:
        later = overrides.get("validation", {})
        if overrides.keys() & {"fold_column", "test_data"} and not keys["validation"].get("scheme"):
            later = {"scheme": "given"} | later
        overrides["validation"] = overridden_validation(keys["validation"], later)
    forced = overrides.keys() & ReadOptions.model_fields.keys()
    if forced and "datasets" in keys:
        sources = map(_as_keys, source_entries(keys["datasets"]))
        keys["datasets"] = [
            {key: value for key, value in source.items() if key not in forced} for source in sources
        ]
    return keys | overrides


def _as_keys(section: Any) -> dict[str, Any]:
    if isinstance(section, BaseModel):
        return {key: getattr(section, key) for key in section.model_fields_set}
    if not isinstance(section, dict):
        raise InputError(f"Expected a table of keys, not {section!r}.")
    return section
