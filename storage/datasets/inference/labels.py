"""The target column's classes. A positive one is inferred only where that is safe."""

import re
import shlex
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import TWO_CLASSES
from skewbench.storage.datasets.inference.targets import ANSWERS, TELLING, likely_targets
from skewbench.storage.datasets.readers.cells import Words, is_number, tidy
from skewbench.storage.datasets.readers.raw import RawTable, plain
from skewbench.storage.datasets.readers.target_names import names_defects
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.errors import InputError, listed

COUNT_NAME = re.compile("bug|defect|fault|error|problem")
# As in bug_severity.
KIND_NAME = re.compile(".*(severity|priority|type|kind|class|category|level|grade)")
MOST_CLASSES, MOST_NUMBERED_CLASSES = 100, 20
FEWEST_FOR_NO_SLIP = 5  # rows, for an odd label to be a class


class _Rule(NamedTuple):
    is_positive: list[bool]  # for each level
    in_words: str


@dataclass(frozen=True)
class Labels:
    column: int
    words: Words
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
    return labels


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
        rule = _asked_rule(words, values, options.positive)
    else:
        rule = None if are_codes else _safe_rule(table.header[column], levels, values)
    if rule:
        return Labels(column, words, np.array(rule.is_positive, np.int64)[codes], rule.in_words)
    if options.positive:
        raise _unclear(table, column, words, f'does not hold "{listed(options.positive)}"')
    if not are_codes:
        _check_for_an_odd_label(table, column, words, values)
    if not is_many:
        raise _unclear(table, column, words, "does not tell which class is positive")
    _check_are_classes(table, column, values, trusted=are_codes or column in table.nominal)
    return _numbered(column, words, values)


def _unclear(table: RawTable, column: int, words: Words, problem: str) -> InputError:
    labels = listed(f'"{spellings[0]}"' for spellings in words.spellings)
    return InputError(
        f'{table.origin}: the target "{table.header[column]}" {problem}. Its labels are {labels}.\n'
        "Name the class of interest with --positive, or another column with --target."
    )


def _check_for_an_odd_label(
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
    """Numbers in their own order, with 1 and 1.0 as one class, and words in the alphabet's."""
    keys = np.arange(len(values)) if None in values else np.array(values)
    _, firsts, numbers = np.unique(keys, return_index=True, return_inverse=True)
    classes = tuple(words.spellings[i][0] for i in firsts)
    return Labels(column, words, numbers[words.codes], classes=classes)


def _asked_rule(words: Words, values: list[float | None], positive: list[str]) -> _Rule | None:
    if [text.replace(" ", "") for text in positive] == [">0"] and None not in values:
        return _Rule([bool(value and value > 0) for value in values], "> 0")
    chosen = np.zeros(len(values), dtype=bool)
    for text in map(tidy, positive):
        exact = [
            text in spellings or (value is not None and value == _number(text))
            for spellings, value in zip(words.spellings, values)
        ]
        alike = [level.casefold() == text.casefold() for level in words.levels]
        if not any(exact) and sum(alike) != 1:
            return None
        chosen |= exact if any(exact) else alike
    return _Rule(chosen.tolist(), f"= {' or '.join(positive)}")


def _safe_rule(name: str, levels: list[str], values: list[float | None]) -> _Rule | None:
    numbers = [value for value in values if value is not None]
    if len(numbers) == len(levels):
        is_count = all(number >= 0 and number.is_integer() for number in numbers)
        names_kinds = len(set(numbers)) > 2 and KIND_NAME.fullmatch(plain(name))
        names_a_count = COUNT_NAME.search(plain(name)) and not names_kinds
        # Without a zero, 1 and 2 are more likely the codes of two classes than counts.
        if is_count and names_a_count and (0 in numbers or len(numbers) == 1):
            return _Rule([number > 0 for number in numbers], "> 0")
        if set(numbers) <= {0, 1} or set(numbers) == {-1, 1}:
            return _Rule([number == 1 for number in numbers], "= 1")
        return None
    meanings = [(TELLING | ANSWERS).get(plain(text)) for text in levels]
    if None in meanings:
        return None
    positives = [text for text, meaning in zip(levels, meanings) if meaning]
    return _Rule([bool(meaning) for meaning in meanings], f"= {' or '.join(positives) or 'yes'}")


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", ".")) if is_number(text) else None
    except ValueError:
        return None
