"""Controlled imbalance and label noise, as a user asks for them."""

from typing import NamedTuple


class Alteration(NamedTuple):
    """What is done to each fold's training rows."""

    imbalance: float | None = None  # the largest class's size over that of each other one, at least
    label_noise: float | None = None  # the share of the labels that are flipped

    def settings(self) -> dict[str, float]:
        return {key: value for key, value in self._asdict().items() if value is not None}
