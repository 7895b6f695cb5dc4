"""A study's balancers by what they do."""

from collections.abc import Mapping
from typing import NamedTuple

from skewbench.tasks.methods.method import Effect


class Balancers(NamedTuple):
    plain: list[str]
    moving: list[str]  # the threshold
    resampling: list[str]  # or weighting
    verb: str  # what the last kind does, as the subject of a sentence


def with_effect(effects: Mapping[str, Effect], *wanted: Effect) -> list[str]:
    return [name for name, effect in effects.items() if effect in wanted]


def by_kind(effects: Mapping[str, Effect]) -> Balancers:
    if not with_effect(effects, Effect.RESAMPLES):
        verb = "Weighting"
    elif with_effect(effects, Effect.WEIGHS):
        verb = "Resampling or weighting"
    else:
        verb = "Resampling"
    return Balancers(
        with_effect(effects, Effect.NONE),
        with_effect(effects, Effect.MOVES_THRESHOLD),
        with_effect(effects, Effect.RESAMPLES, Effect.WEIGHS),
        verb,
    )
