"""The read options: each is a flag, a key of an experiment or of one data set, and a keyword."""

from typing import Annotated, Any, Literal

from skewbench.storage.options import Bounds, Converted, Keys, Names, Option, Text, declarations


def _number_as_list(value: Any) -> Any:
    return [value] if isinstance(value, int | float) else value


Ratio = Annotated[float, Bounds(ge=1, allow_inf_nan=False)]
Share = Annotated[float, Bounds(ge=0, lt=1)]


class ReadKeys(Keys):
    target: Annotated[Text | None, Option("The column to predict.", "COLUMN")] = None
    positive: Annotated[
        Names, Option("A class to set against the rest. Several count together.", "VALUE")
    ] = []
    ignore: Annotated[Names, Option("A column that is no feature.", "COLUMN")] = []
    keep: Annotated[
        Names, Option("A feature that would be left out as an identifier or a leak.", "COLUMN")
    ] = []
    categorical: Annotated[Names, Option("A column whose numbers are categories.", "COLUMN")] = []
    size: Annotated[
        Text | None,
        Option("The module size, for effort-aware metrics. It may be a sum: la+ld.", "COLUMN"),
    ] = None
    group: Annotated[
        Text | None, Option("Rows that share its value stay in one fold.", "COLUMN")
    ] = None
    time: Annotated[Text | None, Option("When each row happened.", "COLUMN")] = None
    time_format: Annotated[
        str | None, Option("How its dates are written, such as %d/%m/%Y.", "FORMAT")
    ] = None
    project_column: Annotated[
        Text | None, Option("Each row's project. Default: a column named project.", "COLUMN")
    ] = None
    duplicates: Annotated[
        Literal["apart", "keep", "drop", "group"],
        Option("Equal rows: apart (the default), keep, drop or group.", "HOW"),
    ] = "apart"
    no_header: Annotated[
        bool | None,
        Option(
            "Whether the first row is data, where that is unclear.", flag="--no-header/--header"
        ),
    ] = None
    missing: Annotated[
        Names, Option("A further mark for a missing value, such as -999.", "MARK", is_layout=True)
    ] = []
    decimal: Annotated[
        Literal[".", ","] | None,
        Option("The decimal mark, where a file does not tell.", "MARK", is_layout=True),
    ] = None
    encoding: Annotated[
        str | None,
        Option("The text encoding, if not UTF-8, UTF-16 or Windows-1252.", "NAME", is_layout=True),
    ] = None
    sheet: Annotated[Text | None, Option("The sheet of a workbook.", "NAME", is_layout=True)] = None
    fold_column: Annotated[
        Text | None, Option("Given folds: each row's fold, or train and test.", "COLUMN")
    ] = None
    test_data: Annotated[
        Any,
        Option(
            "Given test rows, for the training rows in --data.",
            "FILE",
            details="A path or a DataFrame.",
        ),
    ] = None
    imbalance: Annotated[
        list[Ratio],
        Converted(_number_as_list),
        Option(
            "Thin the training minority to 1 : N. Repeat for a series.",
            "N",
            details="One number, or a list.",
            needs_a_run=True,
        ),
    ] = []
    label_noise: Annotated[
        list[Share],
        Converted(_number_as_list),
        Option("Flip this share of the training labels. Likewise.", "SHARE", needs_a_run=True),
    ] = []


FOR_RUNS_ONLY = [declared for declared in declarations(ReadKeys) if declared.option.needs_a_run]
FOR_INSPECTING = [declared for declared in declarations(ReadKeys) if declared not in FOR_RUNS_ONLY]


LAYOUT_KEYS = [declared.key for declared in declarations(ReadKeys) if declared.option.is_layout]
