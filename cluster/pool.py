"""What a coordinator asks of the place where tasks run, and what it hears back."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from skewbench.cluster.shipping import Shipment
from skewbench.storage.datasets.dataset import Dataset
from skewbench.storage.results.parts import Part
from skewbench.tasks.pipeline.plan import Task


@dataclass
class Receipt:
    host: str  # its label
    parts: list[Part] = field(default_factory=list)  # results that the coordinator must write
    cannot_write: bool = False  # the worker does not reach the store
    printed: bool = False  # a method printed something, which was not shown


@dataclass(frozen=True)
class Done:
    task: Task
    receipt: Receipt


@dataclass(frozen=True)
class News:
    message: str


Event = Done | News


class Pool(Protocol):
    def check(self, packages: Iterable[str]) -> None:
        """Raise `InputError` if a worker would compute other numbers with these packages."""

    def expected_threads(self) -> int: ...

    def threads_each(self, n_tasks: int) -> int:
        """What a task may use, so that a few tasks leave no core of ours idle."""

    def events(
        self, shipment: Shipment, datasets: Mapping[str, Dataset], tasks: Iterator[Task]
    ) -> Generator[Event, None, None]:
        """Run the tasks. Each gives one `Done`."""
