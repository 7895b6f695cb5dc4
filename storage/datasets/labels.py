"""The target column and its positive class. Both are inferred only where that is safe."""

import re
from dataclasses import dataclass

import numpy as np

from skewbench.storage.datasets.cells import NUMBER_LIKE, word, words
from skewbench.storage.datasets.raw import RawTable, plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

DEFECT_NAME = re.compile(
    r"(is|has|n|num|numberof|noof|total|real)?(bugs?|buggy|defects?|defective|faults?|faulty|problems)(count)?"
)
GENERAL_NAMES = {"class", "label", "target", "outcome", "y"}
TELLING = {"buggy": 1, "clean": 0, "positive": 1, "negative": 0, "defective": 1, "nondefective": 0}
ANSWERS = {"y": 1, "n": 0, "yes": 1, "no": 0, "true": 1, "false": 0, "t": 1, "f": 0}


@dataclass(frozen=True)
class Labels:
    column: int
    y: np.ndarray
    positive: str


def names_a_target(name: str) -> bool:
    return names_defects(name) or plain(name) in GENERAL_NAMES


def names_defects(name: str) -> bool:
    return bool(DEFECT_NAME.fullmatch(plain(name)))


def find_labels(table: RawTable, options: ReadOptions) -> Labels:
    named = options.target or table.target
    columns = [table.find_one(named)] if named else _likely_targets(table, options)
    found = [_read_labels(table, column, options.positive) for column in columns]
    if any((labels.y != found[0].y).any() for labels in found):
        raise InputError(
            f"{table.origin}: the columns {listed(table.header[column] for column in columns)} "
            "could each be the target, and they disagree. Choose one with --target."
        )
    labels = found[0]
    if labels.y.min() == labels.y.max():
        raise InputError(
            f"{table.origin}: {'every' if labels.y[0] else 'no'} row is positive "
            f"({table.header[labels.column]} {labels.positive}). A benchmark needs both classes."
        )
    return labels


def _likely_targets(table: RawTable, options: ReadOptions) -> list[int]:
    ruled_out = {column for name in options.ignore + options.keep for column in table.find(name)}
    names = {i: name for i, name in enumerate(table.header) if name and i not in ruled_out}
    if not names:
        raise InputError(f"{table.origin}: no column is left to be the target.")
    positive = word(options.positive)

    def levels(column: int) -> list[str]:
        return words(table.columns[column].slice(0, 10_000))[1]

    by_name = [i for i, name in names.items() if names_defects(name)]
    # A column called "class" often holds the names of Java classes.
    general = [i for i, name in names.items() if plain(name) in GENERAL_NAMES and len(levels(i)) <= 20]
    labelled = [i for i in general if {plain(text) for text in levels(i)} <= {*TELLING, *ANSWERS, "0", "1"}]
    if named := by_name + labelled if by_name else general:
        return [i for i in named if positive in levels(i)] or named
    last = max(names)
    if positive in levels(last) or (levels(last) and set(levels(last)) <= ANSWERS.keys()):
        return [last]
    if telling := [i for i in names if levels(i) and {plain(text) for text in levels(i)} <= TELLING.keys()]:
        return telling
    hint = ""
    if len(levels(last)) == 2:
        first, second = _spellings(table, last)[:2]
        hint = (
            f'\nThe last column holds "{first}" and "{second}": for it, give '
            f'--target "{names[last]}" and --positive "{first}" or --positive "{second}".'
        )
    raise InputError(
        f"{table.origin}: cannot tell which column is the target. Name it with --target; "
        f"the columns are {listed(names.values(), 12)}.{hint}"
    )


def _spellings(table: RawTable, column: int) -> list[str]:
    return list({text.casefold(): text for text in words(table.columns[column], fold_case=False)[1]}.values())


def _read_labels(table: RawTable, column: int, positive: str | None) -> Labels:
    codes, levels = words(table.columns[column])
    if codes.min() < 0:
        raise table.error(int(codes.argmin()), column, "has no label here.\nFill it in, or remove the row.")
    values = [_number(text) for text in levels]
    rule = (
        _given_rule(levels, values, positive)
        if positive
        else _safe_rule(table.header[column], levels, values)
    )
    if rule:
        return Labels(column, np.array(rule[0], dtype=np.int64)[codes], rule[1])

    # One odd label among known ones is a typing error, not a third class.
    known = np.array(
        [value is not None or plain(text) in TELLING | ANSWERS for text, value in zip(levels, values)]
    )
    if not positive and 0.9 <= known[codes].mean() < 1:
        row = int(known[codes].argmin())
        raise table.error(row, column, f'holds the odd label "{table.columns[column][row]}".\nCorrect it.')
    labels = listed(f'"{text}"' for text in _spellings(table, column))
    problem = f'does not hold "{positive}"' if positive else "does not tell which class is positive"
    rest = " It is then taken against the rest." if len(levels) > 2 else ""
    raise InputError(
        f'{table.origin}: the target "{table.header[column]}" {problem}. Its labels are {labels}.\n'
        f"Name the class of interest with --positive, or another column with --target.{rest}"
    )


Rule = tuple[list[bool], str] | None  # whether each level is positive, and the same in words


def _given_rule(levels: list[str], values: list[float | None], positive: str) -> Rule:
    if positive.replace(" ", "") == ">0" and None not in values:
        return [bool(value and value > 0) for value in values], "> 0"
    number = _number(positive)
    chosen = [
        text == word(positive) or (value is not None and value == number)
        for text, value in zip(levels, values)
    ]
    return (chosen, f"= {positive}") if any(chosen) else None


def _safe_rule(name: str, levels: list[str], values: list[float | None]) -> Rule:
    numbers = [value for value in values if value is not None]
    if len(numbers) == len(levels):
        is_count = all(number >= 0 and number.is_integer() for number in numbers)
        # Without a zero, 1 and 2 are more likely the codes of two classes than counts.
        if (
            is_count
            and re.search("bug|defect|fault|error|problem", plain(name))
            and (0 in numbers or len(numbers) == 1)
        ):
            return [number > 0 for number in numbers], "> 0"
        if set(numbers) <= {0, 1} or set(numbers) == {-1, 1}:
            return [number == 1 for number in numbers], "= 1"
        return None
    meanings = [(TELLING | ANSWERS).get(plain(text)) for text in levels]
    if None in meanings:
        return None
    positives = [text for text, meaning in zip(levels, meanings) if meaning]
    return [bool(meaning) for meaning in meanings], f"= {' or '.join(positives) or 'yes'}"


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if re.match(NUMBER_LIKE, text) else None
    except ValueError:
        return None
