"""Random streams."""

import hashlib
import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


def seed_for(seed: int, *names: object) -> int:
    # From names, not positions, so that adding a method or a data set changes no other cell.
    digest = hashlib.sha256("\0".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1


def seed_generators(seed: int) -> None:
    """A user's method may draw from the global generators."""
    random.seed(seed)
    np.random.seed(seed)


@contextmanager
def seeded_generators(seed: int) -> Iterator[None]:
    """The same for a while, in a process whose generators are the caller's."""
    pythons, numpys = random.getstate(), np.random.get_state()
    seed_generators(seed)
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)
