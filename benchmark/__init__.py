"""Benchmarks of balancers, selectors and classifiers on imbalanced data."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skewbench.api.auditing import audit as audit
    from skewbench.api.experiment import Experiment as Experiment
    from skewbench.api.listing import collections as collections
    from skewbench.api.listing import fetch as fetch
    from skewbench.api.listing import inspect as inspect
    from skewbench.api.listing import methods as methods
    from skewbench.api.predicting import predict as predict
    from skewbench.api.results import Results as Results
    from skewbench.api.running import run as run
    from skewbench.report.formats import render as render
    from skewbench.storage.errors import InputError as InputError
    from skewbench.storage.errors import RunError as RunError
    from skewbench.studies import reproduce as reproduce
    from skewbench.tasks.balancers.cir import CIR as CIR

# Imported on first use, so that `--help` and a worker's start do not pay for all of them.
_HOMES = {
    "CIR": "tasks.balancers.cir",
    "Experiment": "api.experiment",
    "InputError": "storage.errors",
    "Results": "api.results",
    "RunError": "storage.errors",
    "audit": "api.auditing",
    "collections": "api.listing",
    "fetch": "api.listing",
    "inspect": "api.listing",
    "methods": "api.listing",
    "predict": "api.predicting",
    "render": "report.formats",
    "reproduce": "studies",
    "run": "api.running",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'skewbench' has no attribute '{name}'")
    return getattr(import_module(f"skewbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
