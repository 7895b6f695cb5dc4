"""One coordinator per store, with no lock that outlives its holder.

A coordinator files a claim, then looks for others. This needs no atomic operation from the back end,
so it works on object stores and network disks alike.
"""

import json
import os
import socket
import threading
import time
from contextlib import suppress
from typing import Any

import psutil

from skewbench.storage.errors import InputError, RunError
from skewbench.storage.results.files import Files

HEARTBEAT_SECONDS = 2.0
PATIENCE_SECONDS = 12.0


def claim_name(run: str) -> str:
    return f"locks/{run}.json"


def _machine() -> list[Any]:
    """What tells whether a claim's process number means anything here."""
    namespace = "/proc/self/ns/pid"  # containers may share a host name
    return [socket.gethostname(), os.readlink(namespace) if os.path.exists(namespace) else ""]


class Lock:
    def __init__(self, files: Files, run: str) -> None:
        self.files, self.name = files, claim_name(run)
        self.claim = {"machine": _machine(), "pid": os.getpid(), "born": psutil.Process().create_time()}
        self.released = threading.Event()
        self.heart = threading.Thread(target=self._beat, daemon=True)

    def acquire(self) -> None:
        self._write()
        self.heart.start()
        try:
            for name in self.files.names("locks", ".json"):
                if name != self.name:
                    self._outlast(name)
        except BaseException:
            self.release()
            raise

    def check(self) -> None:
        if not self.files.exists(self.name):
            raise RunError(f"{self.files.url}: another run took over the store while this one was stalled.")

    def release(self) -> None:
        self.released.set()
        self.heart.join()
        self.files.remove(self.name)

    def _write(self) -> None:
        self.files.write(self.name, json.dumps(self.claim | {"beat": time.time()}).encode())

    def _beat(self) -> None:
        while not self.released.wait(HEARTBEAT_SECONDS):
            with suppress(OSError):  # a full disk is reported by the writes that matter
                if self.files.exists(self.name):
                    self._write()

    def _outlast(self, name: str) -> None:
        """Remove a dead coordinator's claim, or refuse to go on beside a live one."""
        if name > self.name:
            time.sleep(0.3)  # of two that start together, the later withdraws
        with suppress(FileNotFoundError):
            first = self.files.read(name)
            other = json.loads(first)
            if _alive_here(other) if other["machine"] == _machine() else self._beats(name, first):
                raise InputError(
                    f"{self.files.url}: process {other['pid']} on {other['machine'][0]} is running an "
                    "experiment on this store. Wait for it, stop it, or use another store."
                )
            self.files.remove(name)

    def _beats(self, name: str, first: bytes) -> bool:
        # Watching for a change needs no agreement between two machines' clocks.
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            time.sleep(HEARTBEAT_SECONDS / 4)
            if self.files.read(name) != first:
                return True
        return False


def _alive_here(claim: dict[str, Any]) -> bool:
    try:
        process = psutil.Process(claim["pid"])
        return bool(
            abs(process.create_time() - claim["born"]) < 2 and process.status() != psutil.STATUS_ZOMBIE
        )
    except psutil.NoSuchProcess:
        return False
