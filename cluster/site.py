"""A place where tasks run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from distributed import Client

from skewbench.storage.errors import InputError

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Workload:
    # Tasks not handed out, counted only until they would fill the site several times.
    waiting: int = 0
    running: int = 0
    done: int = 0
    busy: frozenset[str] = frozenset()  # the workers that have a task

    @property
    def left(self) -> int:
        return self.waiting + self.running


class Site:
    is_local = False  # its workers are sure to come, and run this very installation

    def __init__(self, client: Client, why_no_worker: str, capacity: int = 0) -> None:
        self.client, self.why_no_worker = client, why_no_worker
        self.capacity = capacity  # the threads to expect, while the scheduler lacks some
        self.retired: set[str] = set()  # workers that were told to leave

    def upkeep(self, workload: Workload) -> None:
        """Called about twice a second while a run lasts."""


@contextmanager
def existing_cluster(scheduler: "str | Client") -> Iterator[Site]:
    """Someone else's cluster, by its client, address or scheduler file. It is left running."""
    if isinstance(scheduler, Client):
        yield _site(scheduler)
        return
    is_file = "://" not in scheduler and (scheduler.endswith(".json") or Path(scheduler).is_file())
    if is_file and not Path(scheduler).is_file():
        raise InputError(f"{scheduler}: no such scheduler file.")
    try:
        where = {"scheduler_file" if is_file else "address": scheduler}
        client = Client(**where, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, KeyError) as error:
        raise InputError(
            f"{scheduler}: cannot connect to a Dask scheduler there: {error}"
        ) from error
    try:
        yield _site(client)
    finally:
        client.close(timeout=2)


def _site(client: Client) -> Site:
    if client.scheduler is None:
        raise InputError("The Dask client is closed.")
    address = client.scheduler.address
    return Site(client, f"the scheduler has none. Start one with `dask worker {address}`")
