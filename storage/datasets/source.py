"""What a user can say about a data set."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
Names = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class ReadOptions(BaseModel):
    """How to turn a table into labels and features."""

    model_config = ConfigDict(extra="forbid", frozen=True, arbitrary_types_allowed=True)

    target: Text | None = None
    positive: Text | None = None
    ignore: Names = []
    keep: Names = []
    categorical: Names = []
    size: Text | None = None
    group: Text | None = None
    duplicates: Literal["keep", "drop", "group"] = "keep"
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8-sig"
    sheet: Text | None = None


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
