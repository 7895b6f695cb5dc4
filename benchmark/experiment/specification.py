"""An experiment: which methods to try on which data, and how to validate them."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from skewbench.experiment import conflicts
from skewbench.experiment.data_entries import source_entries
from skewbench.experiment.entries import Entry, method_entries
from skewbench.experiment.keys import ExperimentKeys
from skewbench.experiment.toml_file import explained, find_experiment, read_toml
from skewbench.experiment.validation import Validation, overridden_validation
from skewbench.storage.datasets.source import ReadOptions, Source
from skewbench.storage.errors import InputError
from skewbench.storage.options import AtLeastOne, AtLeastTwo, Bounds, Option
from skewbench.tasks.metrics.two_classes import EXPECTED_COST
from skewbench.tasks.pipeline.plan import BALANCE_FIRST

# For an experiment that names no balancer, selector or classifier.
USUAL_BALANCERS = ("none", "threshold-moving", "smote", "rus")


class Tuning(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    search: Literal["grid", "random"] = "grid"
    iterations: AtLeastOne = 10
    folds: AtLeastTwo = 3
    metric: str | Callable[..., float] = "auc"
    # By default MCC, or the expected cost if there is one.
    threshold_metric: str | Callable[..., float] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        usual_iterations = type(self).model_fields["iterations"].default
        if self.search == "grid" and self.iterations != usual_iterations:
            raise InputError(
                'A grid tries every combination. `iterations` is for search = "random".',
                "iterations",
            )
        return self


class Queue(BaseModel):
    """Keys beyond these go to dask-jobqueue."""

    model_config = ConfigDict(extra="allow", frozen=True)
    kind: Literal["slurm", "pbs", "sge", "lsf"] | None = None
    min_jobs: Annotated[int, Bounds(ge=0)] = 0
    max_jobs: AtLeastOne = 4


def _keys_of(section: type[BaseModel]) -> str:
    return ", ".join(f"`{key}`" for key in section.model_fields)


class Specification(ExperimentKeys, ReadOptions):
    """Takes the keys of an experiment file, and `scheme`, `folds` or `repeats` as short forms."""

    model_config = ConfigDict(validate_default=True)  # so that default names become entries

    # What `ExperimentKeys` cannot declare without pydantic, and what only `load` sets.
    datasets: Annotated[list[Source], Bounds(min_length=1)]
    validation: Annotated[Validation, Option(f"{_keys_of(Validation)}, together.")] = Validation()
    tuning: Annotated[Tuning, Option(f"{_keys_of(Tuning)}, for methods that are tuned.")] = Tuning()
    cluster: Annotated[
        Queue, Option(f"{_keys_of(Queue)}, and dask-jobqueue's keys for one batch job.")
    ] = Queue()
    file: Annotated[
        Path | None,
        Option("The file that it was loaded from. Relative paths start from its folder."),
    ] = None

    def __init__(self, datasets: Any = None, **keys: Any) -> None:
        keys = _in_sections(keys | {"datasets": datasets})
        unknown_keys = keys.keys() - type(self).model_fields.keys()
        if "datasets" not in keys and not unknown_keys:
            raise InputError(
                f"{keys.get('file') or 'The experiment'} names no data: give `datasets`, or --data."
            )
        if not keys.keys() & {"balancers", "selectors", "classifiers"}:
            keys["balancers"] = list(USUAL_BALANCERS)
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
        keys = {"name": file.stem} | read_toml(file) | {"file": file}
        return cls(**_overridden(keys, overrides))

    def replace(self, **overrides: Any) -> Self:
        """A changed copy.

        Parameters
        ----------
        **overrides
            Parameters of `Experiment` that take the place of this one's.
        """
        return type(self)(**_overridden(_as_keys(self), overrides))

    @field_validator("datasets", mode="before")
    @classmethod
    def _sources(cls, written: Any) -> list[Any]:
        return source_entries(written)

    @field_validator("balancers", "selectors", "classifiers", "preprocess", mode="before")
    @classmethod
    def _methods(cls, written: Any, info: Any) -> list[Entry]:
        key = info.field_name
        axis = "preprocessor" if key == "preprocess" else key.removesuffix("s")
        return method_entries(axis, written)

    @model_validator(mode="after")
    def _check(self) -> Self:
        scheme = self.validation.resolved
        if self.protocol == BALANCE_FIRST:
            conflicts.check_balance_first_data(self.sources(), scheme)
            before_split = [*self.balancers, *self.selectors, *self.preprocess]
            conflicts.check_balance_first_methods(before_split, self.classifiers)
        conflicts.check_transfers(self.balancers, self.preprocess, scheme)
        return self

    @property
    def folder(self) -> Path:
        return self.file.parent if self.file else Path()

    def sources(self) -> list[Source]:
        """The data sets, each with the experiment's own read options as its defaults."""
        general = self.model_fields_set & ReadOptions.model_fields.keys()
        sources = []
        for source in self.datasets:
            defaults = {key: getattr(self, key) for key in general - source.model_fields_set}
            sources.append(source.model_copy(update=defaults))
        return sources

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
