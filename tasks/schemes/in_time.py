"""The scheme in which only the past trains."""

import math
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skewbench.storage.datasets.dataset import Dataset, Role, Split
from skewbench.storage.errors import InputError, counted
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.schemes.scheme import Rows
from skewbench.tasks.schemes.within import Within

DAY = 86_400
SECONDS = {"s": 1, "min": 60, "h": 3600, "d": DAY, "w": 7 * DAY, "y": 365.25 * DAY}
SPELLED = {"second": "s", "minute": "min", "hour": "h", "day": "d", "week": "w", "year": "y"}


class Span(NamedTuple):
    length: float
    by_clock: bool  # in seconds, and otherwise in the time column's own unit

    @classmethod
    def of(cls, text: str) -> "Span":
        found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", text.strip().lower())
        unit = found and SPELLED.get(found[2].removesuffix("s"), found[2])
        if not found or (unit and unit not in SECONDS):
            raise InputError(
                f'"{text}" is no span of time. Give a number and one of {", ".join(SECONDS)}, '
                "as in 60d.",
                text,
            )
        return cls(float(found[1]) * SECONDS.get(unit or "", 1), bool(unit))


@dataclass(frozen=True)
class InTime(Within):
    folds: int = 10
    test_size: float | None = None  # for one split in place of the folds
    gap: str | None = None
    window: str | None = None

    about = "validation in time order"
    allows_balance_first = False
    repeats_differ = False
    needed_roles = frozenset({Role.TIME})

    def __post_init__(self) -> None:
        if self.gap is not None:
            Span.of(self.gap)
        if self.window is not None and not Span.of(self.window).length:
            raise InputError("A window of 0 holds no rows.", "window")

    @classmethod
    def takes(cls, keys: Collection[str]) -> bool:
        return super().takes(keys) and not {"folds", "test_size"} <= set(keys)

    @property
    def n_folds(self) -> int:
        return 1 if self.test_size else self.folds

    def in_words(self) -> str:
        words = f"{self.folds + 1} blocks in time order, each tested after training on its past"
        if self.test_size:
            words = (
                f"one split in time order, with the last {self.test_size:.0%} of the rows tested"
            )
        if self.gap:
            words += f", less a gap of {self.gap}"
        if self.window:
            words += f", within a window of {self.window}"
        return words

    def prepare(self, datasets: Sequence[Dataset]) -> list[Dataset]:
        for dataset in datasets:
            self._check_time(dataset)
        # An equal row of an earlier time is the past, so it may train.
        return [
            replace(dataset.without({Role.COPY}), copies_apart=False).with_copies_note(None)
            for dataset in super().prepare(datasets)
        ]

    def _check_time(self, dataset: Dataset) -> None:
        column = dataset.provenance.time_column
        if column is None or Role.TIME not in dataset.roles:
            lack = (
                f"{dataset.source}: no column plainly tells when each row happened. "
                "Name it with --time."
            )
            raise InputError(dataset.findings.doubts.get(Role.TIME, lack))
        holds, needs = "numbers", "no unit"
        if column.by_clock:
            holds, needs = "dates", "a unit, as in 60d"
        for flag, text in (("--gap", self.gap), ("--window", self.window)):
            if text and (span := Span.of(text)).length and span.by_clock != column.by_clock:
                raise InputError(
                    f'{dataset.source}: the time "{column.name}" holds {holds}, '
                    f"so {flag} takes {needs}."
                )

    def _too_small(self, dataset: Dataset) -> str | None:
        rows = Rows(dataset.y, dataset.roles)
        if not (problem := self._obstacle(rows)):
            return None
        fewer = range(min(self.n_folds, 100) - 1, 1, -1)
        most = next(
            (count for count in fewer if not replace(self, folds=count)._obstacle(rows)), None
        )
        ways = {
            f"--folds {most}": most,
            "a smaller --test-size": self.test_size,
            "a shorter --gap": self.gap,
            "a longer --window": self.window,
        }
        helpful = [way for way, applies in ways.items() if applies]
        return f"in time order, {problem}. Give {' or '.join([*helpful, 'another --scheme'])}."

    def _obstacle(self, rows: Rows) -> str | None:
        if (distinct := len(np.unique(rows.roles[Role.TIME]))) <= self.n_folds:
            return f"{counted(distinct, 'distinct time')} cannot make {self.n_folds + 1} blocks"
        for fold, split in enumerate(self.splits(rows, 0)):
            if not rows.has_two_classes(split.train):
                training = counted(len(split.train), "row")
                return f"fold {fold} would train on {training}, which lack a class"
        return None

    def draw(self, rows: Rows, seed: int) -> list[Split]:
        order = np.argsort(rows.roles[Role.TIME], kind="stable")
        times = rows.roles[Role.TIME][order]
        starts = _at_new_times(times, self._even_starts(len(times)))
        return [
            Split(order[slice(*times.searchsorted(self._past_of(times[start])))], order[start:end])
            for start, end in zip(starts, [*starts[1:], len(times)])
        ]

    def final_rows(self, rows: Rows) -> np.ndarray:
        order = np.argsort(rows.roles[Role.TIME], kind="stable")
        times = rows.roles[Role.TIME][order]
        # New rows come just after the last time, so each bound lies just after its own.
        return order[slice(*times.searchsorted(self._past_of(times[-1]), "right"))]

    def _past_of(self, time: float) -> tuple[float, float]:
        """From when until when rows may train a model that is asked at this time."""
        known_until = time - Span.of(self.gap or "0").length
        window = Span.of(self.window).length if self.window else np.inf
        return known_until - window, known_until

    def _even_starts(self, n_rows: int) -> np.ndarray:
        """Where scikit-learn's `train_test_split` or `TimeSeriesSplit` starts each tested block."""
        if self.test_size:
            return np.array([n_rows - math.ceil(self.test_size * n_rows)])
        return np.asarray(n_rows - (n_rows // (self.folds + 1)) * np.arange(self.folds, 0, -1))

    def inner_splits(self, rows: Rows, folds: int, seed: int) -> list[Split]:
        if Role.TIME not in rows.roles:
            raise ValueError("inner folds in time order need each row's time: use `Results.model`")
        most = min(folds, len(np.unique(rows.roles[Role.TIME])) - 1)
        for gap in dict.fromkeys([self.gap, None]):
            for count in range(most, 0, -1):
                splits = replace(self, folds=count, test_size=None, gap=gap).splits(rows, seed)
                if usable := [split for split in splits if all(map(rows.has_two_classes, split))]:
                    if gap != self.gap:
                        warnings.warn(
                            "the inner folds had no room for the gap", Adjusted, stacklevel=2
                        )
                    return usable
        raise ValueError(
            "by its definition, an inner validation needs each class both early and late"
        )


def _at_new_times(times: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each block's start, moved back to the first of its equal times."""
    firsts, folds = np.r_[0, np.flatnonzero(np.diff(times)) + 1], len(starts)
    wanted, turn = firsts.searchsorted(starts, "right") - 1, np.arange(1, folds + 1)
    # Where many rows share a time, every block must still get a time of its own.
    spare = np.maximum.accumulate(wanted - turn).clip(0, len(firsts) - 1 - folds)
    return np.asarray(firsts[spare + turn])
