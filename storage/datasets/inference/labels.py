"""The target column's classes. A positive one is inferred only where that is safe."""

import re
import shlex
from dataclasses import dataclass

import numpy as np

from skewbench.storage.datasets.dataset import TWO_CLASSES
from skewbench.storage.datasets.inference.targets import (
    ANSWERS,
    TELLING,
    likely_targets,
    names_defects,
)
from skewbench.storage.datasets.readers.cells import Words, is_number, tidy
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

COUNT_NAME = re.compile("bug|defect|fault|error|problem")
KIND_NAME = re.compile(
    ".*(severity|priority|type|kind|class|category|level|grade)"
)  # as in bug_severity
MOST_CLASSES, MOST_NUMBERED_CLASSES = 100, 20
FEWEST_FOR_NO_SLIP = 5  # rows, for an odd label to be a class


@dataclass(frozen=True)
class Labels:
    column: int
    y: np.ndarray
    positive: str = ""
    classes: tuple[str, ...] = TWO_CLASSES


def find_labels(table: RawTable, options: ReadOptions) -> Labels:
    named = options.target or table.target
    columns = [table.find_one(named)] if named else likely_targets(table, options)
    found = [_read_labels(table, column, options) for column in columns]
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
    if table.splits and labels.column not in table.named(options.categorical):
        _check_for_a_respelling(table, labels)
    return labels


def _check_for_a_respelling(table: RawTable, labels: Labels) -> None:
    """A class that the test rows lack, beside a label that only they have, may be one under two names."""
    trained, tested = (np.concatenate(side) for side in zip(*table.splits))
    codes = table.words(labels.column).codes
    untested = trained[~np.isin(labels.y[trained], labels.y[tested])]
    novel = tested[~np.isin(codes[tested], codes[trained])]
    if len(untested) and len(novel):
        cells, name = table.columns[labels.column], shlex.quote(table.header[labels.column])
        new, lacking = cells[novel[0]], cells[untested[0]]
        raise table.error(
            int(novel[0]),
            labels.column,
            f'holds "{new}", which no training row has, and no test row has "{lacking}".'
            f"\nSpell each class alike on both sides or, if these really differ, give --categorical {name}.",
        )


def _read_labels(table: RawTable, column: int, options: ReadOptions) -> Labels:
    codes, levels, _ = words = table.words(column)
    if codes.min() < 0:
        raise table.error(
            int(codes.argmin()), column, "has no label here.\nFill it in, or remove the row."
        )
    values = [_number(text) for text in levels]
    is_many = len({text if value is None else value for text, value in zip(levels, values)}) > 2
    are_codes = is_many and column in table.named(options.categorical)
    if options.positive:
        rule = _given_rule(words, values, options.positive)
    else:
        rule = None if are_codes else _safe_rule(table.header[column], levels, values)
    if rule:
        return Labels(column, np.array(rule[0], dtype=np.int64)[codes], rule[1])
    if options.positive:
        raise _unclear(table, column, words, f'does not hold "{listed(options.positive)}"')
    if not are_codes:
        _check_for_a_slip(table, column, words, values)
    if not is_many:
        raise _unclear(table, column, words, "does not tell which class is positive")
    _check_are_classes(table, column, values, trusted=are_codes or column in table.nominal)
    return _numbered(column, words, values)


def _unclear(table: RawTable, column: int, words: Words, problem: str) -> InputError:
    labels = listed(f'"{own[0]}"' for own in words.spellings)
    return InputError(
        f'{table.origin}: the target "{table.header[column]}" {problem}. Its labels are {labels}.\n'
        "Name the class of interest with --positive, or another column with --target."
    )


def _check_for_a_slip(
    table: RawTable, column: int, words: Words, values: list[float | None]
) -> None:
    """A rare odd label among known ones is a typing error, not a further class."""
    known = np.array(
        [
            value is not None or plain(text) in TELLING | ANSWERS
            for text, value in zip(words.levels, values)
        ]
    )
    slips = ~known & (np.bincount(words.codes) < FEWEST_FOR_NO_SLIP)
    if known[words.codes].mean() >= 0.9 and slips.any():
        row = int(slips[words.codes].argmax())
        raise table.error(
            row, column, f'holds the odd label "{table.columns[column][row]}".\nCorrect it.'
        )


def _check_are_classes(
    table: RawTable, column: int, values: list[float | None], *, trusted: bool
) -> None:
    name, numbers = table.header[column], [value for value in values if value is not None]
    lead = f'{table.origin}: the target "{name}" has {len(values):,} distinct values'
    others = 'Name another column with --target, or the positive rows with --positive, as in ">0".'
    if len(numbers) == len(values) and not trusted:
        if_codes = f"If they are codes of classes, give --categorical {shlex.quote(name)}."
        if len(numbers) > MOST_NUMBERED_CLASSES or not all(map(float.is_integer, numbers)):
            raise InputError(f"{lead}, and looks continuous.\n{others} {if_codes}")
        if names_defects(name):
            raise InputError(
                f"{lead}. It is named like a count, but holds no 0.\n{others} {if_codes}"
            )
    if len(values) > min(MOST_CLASSES, max(len(table.columns[column]) / 2, 10)):
        raise InputError(f"{lead}, too many to be classes.\n{others}")


def _numbered(column: int, words: Words, values: list[float | None]) -> Labels:
    """Numbers in their own order, with 1 and 1.0 as one class, and words in that of the alphabet."""
    keys = np.arange(len(values)) if None in values else np.array(values)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return Labels(
        column, numbers[words.codes], classes=tuple(words.spellings[i][0] for i in firsts)
    )


Rule = tuple[list[bool], str] | None  # whether each level is positive, and the same in words


def _given_rule(words: Words, values: list[float | None], positive: list[str]) -> Rule:
    if [text.replace(" ", "") for text in positive] == [">0"] and None not in values:
        return [bool(value and value > 0) for value in values], "> 0"
    chosen = np.zeros(len(values), dtype=bool)
    for text in map(tidy, positive):
        exact = [
            text in own or (value is not None and value == _number(text))
            for own, value in zip(words.spellings, values)
        ]
        alike = [level.casefold() == text.casefold() for level in words.levels]
        if not any(exact) and sum(alike) != 1:
            return None
        chosen |= exact if any(exact) else alike
    return chosen.tolist(), f"= {' or '.join(positive)}"


def _safe_rule(name: str, levels: list[str], values: list[float | None]) -> Rule:
    numbers = [value for value in values if value is not None]
    if len(numbers) == len(levels):
        is_count = all(number >= 0 and number.is_integer() for number in numbers)
        names_kinds = len(set(numbers)) > 2 and KIND_NAME.fullmatch(plain(name))
        names_a_count = COUNT_NAME.search(plain(name)) and not names_kinds
        # Without a zero, 1 and 2 are more likely the codes of two classes than counts.
        if is_count and names_a_count and (0 in numbers or len(numbers) == 1):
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
        return float(text.replace(",", ".")) if is_number(text) else None
    except ValueError:
        return None
