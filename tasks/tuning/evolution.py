"""Differential evolution with early stopping, as Agrawal and Menzies (2018) use it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

POPULATION, CROSSOVER, WEIGHT = 10, 0.3, 0.7


def evolve(
    space: Mapping[str, Sequence[float]], merit: Callable[[dict[str, Any]], float], seed: int
) -> dict[str, Any]:
    """The best settings met. It starts with one life, pays one a generation, wins one a record."""
    random, levels = np.random.default_rng(seed), list(space.values())
    judged = cache(lambda settings: merit(dict(zip(space, settings))))

    def mutant(old: tuple[float, ...]) -> tuple[float, ...]:
        x, y, z = (np.array(frontier[i]) for i in random.choice(POPULATION, 3, replace=False))
        mixed = np.where(random.random(len(old)) < CROSSOVER, x + WEIGHT * (z - y), old)
        return tuple(
            allowed[int(np.abs(np.subtract(allowed, value)).argmin())]
            for allowed, value in zip(levels, mixed)
        )

    frontier = [
        tuple(allowed[int(random.integers(len(allowed)))] for allowed in levels)
        for _ in range(POPULATION)
    ]
    best, lives = frontier[0], 1
    while lives:
        lives -= 1
        frontier = [max(old, mutant(old), key=judged) for old in frontier]
        for candidate in frontier:
            if judged(candidate) > judged(best):
                best, lives = candidate, lives + 1
    return dict(zip(space, best))
