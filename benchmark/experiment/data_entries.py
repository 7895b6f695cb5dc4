"""An experiment's data sets, in every form that a user may write them."""

import os
from collections.abc import Mapping
from typing import Any

from skewbench.experiment.entries import as_list


def source_entries(written: Any) -> list[Any]:
    """Each data set as the keys of a `Source`."""
    if isinstance(written, Mapping) and not written.keys() & {"path", "frame"}:
        written = list(written.items())
    return list(map(_source_keys, as_list(written)))


def _source_keys(written: Any) -> Any:
    if isinstance(written, tuple) and len(written) == 2 and isinstance(written[0], str):
        return _source_keys(written[1]) | {"name": written[0]}
    if isinstance(written, str | os.PathLike):
        return {"path": os.fspath(written)}
    if hasattr(written, "columns"):
        return {"frame": written}
    if isinstance(written, Mapping):
        return {
            key: os.fspath(value) if isinstance(value, os.PathLike) else value
            for key, value in written.items()
        }
    return written
