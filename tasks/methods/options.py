"""The keys of a method that are for skewbench, and not for its estimator.

An entry of an experiment, its recipe and its meaning in the store all go by these fields.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

SHARE, TUNED = "share", "tuned"
Cut = float | str  # a probability, or one of those two
PRIOR = "prior"
LEARNT_CALIBRATIONS = ("sigmoid", "isotonic")  # in inner folds


@dataclass(frozen=True)
class Options:
    tune: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def key_names(cls) -> list[str]:
        return [option.name for option in fields(cls)]

    def in_use(self) -> dict[str, Any]:
        """Those that are not at their default."""
        defaults = vars(type(self)())
        return {key: value for key, value in vars(self).items() if value != defaults[key]}

    def converted(self, convert: Callable[[Any], Any]) -> Self:
        """With `convert` applied to each value, and to each one that tuning tries."""
        tune = {name: list(map(convert, values)) for name, values in self.tune.items()}
        others = {key: convert(value) for key, value in self.in_use().items() if key != "tune"}
        return replace(self, tune=tune, **others)

    @property
    def tunes_the_cut(self) -> bool:
        return False

    @property
    def needs_held_out_scores(self) -> bool:
        return self.tunes_the_cut

    @property
    def may_need_held_out_scores(self) -> bool:
        """With some other method beside it."""
        return self.needs_held_out_scores

    @property
    def sets_one_cut(self) -> bool:
        """Between two classes, which more classes have no use for."""
        return self.tunes_the_cut


@dataclass(frozen=True)
class BalancerOptions(Options):
    standardize: bool = False  # to measure distances
    transfer: Any = None  # the cross-project method that comes first: an entry, or its recipe
    cut: Cut | None = None  # for a balancer that moves the threshold

    @property
    def tunes_the_cut(self) -> bool:
        return self.cut == TUNED

    @property
    def may_need_held_out_scores(self) -> bool:
        return self.cut is not None  # where the classifier gives no probabilities to cut

    @property
    def sets_one_cut(self) -> bool:
        return self.cut not in (None, SHARE)


@dataclass(frozen=True)
class ClassifierOptions(Options):
    standardize: bool = False
    tune_threshold: bool = False
    calibrate: str | None = None
    only: tuple[str, ...] = ()  # the features that its pipeline gets

    @property
    def tunes_the_cut(self) -> bool:
        return self.tune_threshold

    @property
    def needs_held_out_scores(self) -> bool:
        return self.tune_threshold or self.calibrate in LEARNT_CALIBRATIONS
