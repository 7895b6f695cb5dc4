"""The target column's positive class. It is inferred only where that is safe."""

import re
from dataclasses import dataclass

import numpy as np

from skewbench.storage.datasets.cells import Words, is_number, tidy
from skewbench.storage.datasets.raw import RawTable, plain
from skewbench.storage.datasets.source import ReadOptions
from skewbench.storage.datasets.targets import ANSWERS, TELLING, likely_targets
from skewbench.storage.errors import InputError, listed


@dataclass(frozen=True)
class Labels:
    column: int
    y: np.ndarray
    positive: str


def find_labels(table: RawTable, options: ReadOptions) -> Labels:
    named = options.target or table.target
    columns = [table.find_one(named)] if named else likely_targets(table, options)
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


def _read_labels(table: RawTable, column: int, positive: list[str]) -> Labels:
    codes, levels, spellings = words = table.words(column)
    if codes.min() < 0:
        raise table.error(int(codes.argmin()), column, "has no label here.\nFill it in, or remove the row.")
    values = [_number(text) for text in levels]
    rule = (
        _given_rule(words, values, positive) if positive else _safe_rule(table.header[column], levels, values)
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
    labels = listed(f'"{own[0]}"' for own in spellings)
    problem = f'does not hold "{listed(positive)}"' if positive else "does not tell which class is positive"
    rest = " It is then taken against the rest." if len(levels) > 2 else ""
    raise InputError(
        f'{table.origin}: the target "{table.header[column]}" {problem}. Its labels are {labels}.\n'
        f"Name the class of interest with --positive, or another column with --target.{rest}"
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
        return float(text.replace(",", ".")) if is_number(text) else None
    except ValueError:
        return None
