"""How a step ended, if not well."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Failure:
    status: str  # "failed" or "timeout"
    error: str
    traceback: str = ""


class StepFailed(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.error)
        self.failure = failure
