"""What a supervisor sends to its sandbox."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from skewbench.cluster.shipping import Shipment
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.steps.failure import Failure

OUTPUT = "output"  # the file in the sandbox's folder that takes whatever methods print


class Setup(NamedTuple):
    shipment: Shipment
    folder: Path


class Order(NamedTuple):
    cells: list[Cell]
    condemned: dict[int, Failure]  # by number, the steps that must not run again
    datasets: Sequence[bytes]  # none if the sandbox holds them already
