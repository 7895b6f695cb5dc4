"""Calls to a store on another host: they wait out a short outage, and fail in our own words."""

import errno
import io
import math
import time
from collections.abc import Callable
from typing import IO, TypeVar

from skewbench.storage.errors import InputError, RunError

Answer = TypeVar("Answer")

PAUSE_SECONDS = 0.25
# By name, since back ends are optional. botocore's ConnectionError is no kin of Python's.
NO_ANSWER = {
    "ConnectionError",
    "TimeoutError",
    "HTTPClientError",
    "ClientConnectionError",
    "ClientPayloadError",
    "IncompleteRead",
    "IncompleteReadError",
    "ResponseParserError",
}
# What s3fs makes of the HTTP statuses from 500 on.
SERVER_FAULTS = (errno.EIO, errno.EBUSY, getattr(errno, "EREMOTEIO", errno.EIO))


class Unreachable(RunError):
    """It is no OSError, so that nothing takes it for a fault of one file."""


class Rejected(InputError, OSError):
    """Asking again would not help, as with a wrong key."""


def _is_outage(error: Exception) -> bool:
    if type(error) is OSError:
        return error.errno in SERVER_FAULTS
    return any(kind.__name__ in NO_ANSWER for kind in type(error).__mro__)


class Link:
    """Its calls share one clock, so that tidying up after a long outage does not wait again."""

    def __init__(self, url: str, patience: float) -> None:
        self.url, self.patience = url, patience
        self.deadline = math.inf  # while the store answers

    def call(self, request: Callable[[], Answer]) -> Answer:
        """The request must be safe to repeat."""
        try:
            return self._repeated(request)
        except KeyboardInterrupt:
            self.deadline = -math.inf
            raise

    def _repeated(self, request: Callable[[], Answer]) -> Answer:
        while True:
            asked = time.monotonic()
            try:
                answer = request()
            except (FileNotFoundError, MemoryError):
                self.deadline = math.inf
                raise
            except Exception as error:  # each back end has errors of its own
                self._wait_or_give_up(error, asked)
            else:
                self.deadline = math.inf
                return answer

    def _wait_or_give_up(self, error: Exception, asked: float) -> None:
        cause = str(error) or type(error).__name__
        if not _is_outage(error):
            raise Rejected(f"{self.url}: cannot use the store: {cause}") from error
        self.deadline = min(self.deadline, asked + self.patience)
        if time.monotonic() >= self.deadline:
            raise Unreachable(
                f"{self.url}: cannot reach the store: {cause}\n"
                "Check its address and the connection, and try again."
            ) from error
        time.sleep(PAUSE_SECONDS)


class LinkedFile(io.RawIOBase):
    """An open file, each of whose reads goes over the link."""

    def __init__(self, file: IO[bytes], link: Link) -> None:
        self.file, self.link = file, link

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self.file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        start = self.file.tell()

        def from_start() -> bytes:
            self.file.seek(start)
            return self.file.read(size)

        return self.link.call(from_start)

    def close(self) -> None:
        self.file.close()
        super().close()
