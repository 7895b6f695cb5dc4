"""Choosing how to start child processes."""

import os
import signal
import socket
import sys

from skewbench.cluster.isolation.child import Launcher
from skewbench.cluster.isolation.interpreters import Interpreters

NURSERY_NEEDS = (
    (os, "fork"),
    (os, "killpg"),
    (socket, "AF_UNIX"),
    (socket, "send_fds"),
    (signal, "SIGKILL"),
)


def start_launcher(*modules: str) -> Launcher:
    """`modules` are those that the children will need."""
    # macOS has fork, but its system libraries do not survive one.
    if sys.platform == "linux" and all(hasattr(module, name) for module, name in NURSERY_NEEDS):
        from skewbench.cluster.isolation.nursery import Nursery

        return Nursery.start(*modules)
    return Interpreters()
