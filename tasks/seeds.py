"""Random streams."""

import hashlib


def seed_for(seed: int, *names: object) -> int:
    # From names, not positions, so that adding a method or a data set leaves the other cells unchanged.
    digest = hashlib.sha256("\0".join(map(str, (seed, *names))).encode()).digest()
    return int.from_bytes(digest[:4]) >> 1
