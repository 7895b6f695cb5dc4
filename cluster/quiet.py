"""Opening a Dask cluster so that it logs nothing until it is gone."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from distributed import SpecCluster
from distributed.utils import silence_logging_cmgr


@contextmanager
def quiet_cluster(
    factory: Callable[..., SpecCluster], silence_logs: int | str = logging.CRITICAL, **options: Any
) -> Iterator[SpecCluster]:
    """`silence_logs` means what it does in Dask, and a user's [cluster] table may set it."""
    with ExitStack() as held:
        # A cluster's own silence ends before its last connections do.
        if silence_logs:
            held.enter_context(silence_logging_cmgr(silence_logs))
        yield held.enter_context(factory(silence_logs=False, **options))
