"""What travels to the workers."""

import pickle
import sys
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from skewbench.tasks.plan import Plan


@dataclass(frozen=True)
class SourceFile:
    root: str  # the folder that imports start from
    name: str  # the path below it
    content: bytes


@dataclass(frozen=True)
class Shipment:
    """A run's plan with the user's code that it needs. Only a sandbox unpacks it."""

    run: str
    store: str
    timeout: float | None
    kernels: tuple[str, ...]
    plan: bytes
    sources: tuple[SourceFile, ...]

    @classmethod
    def of(
        cls, plan: Plan, sources: list[SourceFile], run: str, store: str, timeout: float | None
    ) -> "Shipment":
        return cls(run, store, timeout, tuple(plan.kernels()), cloudpickle.dumps(plan), tuple(sources))

    def unpack(self, scratch: Path) -> Plan:
        sys.dont_write_bytecode = True
        roots = list(dict.fromkeys(source.root for source in self.sources))
        # In its own folder a plug-in finds the files beside it, so that is better while it is unchanged.
        if all(map(_unchanged, self.sources)):
            sys.path[:0] = roots
        else:
            for source in self.sources:
                (scratch / source.name).parent.mkdir(parents=True, exist_ok=True)
                (scratch / source.name).write_bytes(source.content)
            sys.path[:0] = [str(scratch), *roots]
        plan: Plan = pickle.loads(self.plan)
        return plan


def _unchanged(source: SourceFile) -> bool:
    try:
        return Path(source.root, source.name).read_bytes() == source.content
    except OSError:
        return False
