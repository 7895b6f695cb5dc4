"""Benchmarks of balancers, selectors and classifiers on imbalanced data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skewbench.auditing import audit as audit
    from skewbench.experiment import Experiment as Experiment
    from skewbench.listing import collections as collections
    from skewbench.listing import fetch as fetch
    from skewbench.listing import inspect as inspect
    from skewbench.listing import methods as methods
    from skewbench.report.formats import render as render
    from skewbench.results import Results as Results
    from skewbench.running import run as run
    from skewbench.storage.errors import InputError as InputError
    from skewbench.storage.errors import RunError as RunError
    from skewbench.studies import reproduce as reproduce
    from skewbench.tasks.balancers.cir import CIR as CIR

# Imported on first use, so that `--help` and a worker's start do not pay for all of them.
_HOMES = {
    "CIR": "tasks.balancers.cir",
    "Experiment": "experiment",
    "InputError": "storage.errors",
    "Results": "results",
    "RunError": "storage.errors",
    "audit": "auditing",
    "collections": "listing",
    "fetch": "listing",
    "inspect": "listing",
    "methods": "listing",
    "render": "report.formats",
    "reproduce": "studies",
    "run": "running",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'skewbench' has no attribute '{name}'")
    return getattr(import_module(f"skewbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
