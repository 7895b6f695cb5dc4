"""What a user can say about a data set."""

import os
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, field_validator, model_validator

from skewbench.storage.datasets.read_keys import ReadKeys
from skewbench.storage.options import Text


class ReadOptions(ReadKeys, BaseModel):
    """How to turn a table into labels and features."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    @field_validator("test_data")
    @classmethod
    def _is_a_table(cls, value: Any) -> Any:
        if not (isinstance(value, str | os.PathLike | None) or hasattr(value, "columns")):
            raise ValueError("`test_data` is one file or, in Python, a DataFrame.")
        return value


class Source(ReadOptions):
    """A file, glob, collection or DataFrame, with its options."""

    path: str | None = None
    frame: Any = None
    name: Text | None = None
    project: Text | None = None
    version: str | None = None  # text, because the number 1.10 is 1.1

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.path is None) == (self.frame is None):
            raise ValueError("A data set needs a `path` or, in Python, a `frame`.")
        if self.name is not None and not (self.name.strip() and self.name.isprintable()):
            raise ValueError(f"The data set name {self.name!r} must be printable and not empty.")
        return self
