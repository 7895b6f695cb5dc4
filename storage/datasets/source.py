"""What a user can say about a data set."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

Text = Annotated[
    str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)
]
Names = Annotated[
    list[Text],
    BeforeValidator(lambda value: [value] if isinstance(value, str | int | float) else value or []),
]

AsList = BeforeValidator(lambda value: [value] if isinstance(value, int | float) else value)


class ReadOptions(BaseModel):
    """How to turn a table into labels and features."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    target: Text | None = None
    positive: Names = []
    ignore: Names = []
    keep: Names = []
    categorical: Names = []
    size: Text | None = None
    group: Text | None = None
    time: Text | None = None
    time_format: str | None = None
    project_column: Text | None = None
    duplicates: Literal["apart", "keep", "drop", "group"] = "apart"
    no_header: bool | None = None
    missing: Names = []
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: Text | None = None
    fold_column: Text | None = None
    test_data: Any = None  # a path or, in Python, a DataFrame
    imbalance: Annotated[list[Annotated[float, Field(ge=1, allow_inf_nan=False)]], AsList] = []
    label_noise: Annotated[list[Annotated[float, Field(ge=0, lt=1)]], AsList] = []

    @field_validator("test_data")
    @classmethod
    def _one_table(cls, given: Any) -> Any:
        if not (isinstance(given, str | os.PathLike | None) or hasattr(given, "columns")):
            raise ValueError("`test_data` is one file or, in Python, a DataFrame.")
        return given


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
