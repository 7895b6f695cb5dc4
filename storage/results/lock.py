"""One coordinator per store, with no lock that outlives its holder.

A coordinator files a claim, then looks for others. This needs no atomic operation of the back end,
so it works on object stores and network disks alike.
"""

import json
import os
import socket
import threading
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Self

import psutil

from skewbench.storage.errors import InputError, RunError
from skewbench.storage.privacy import host_secret, label
from skewbench.storage.results.files import Files
from skewbench.storage.results.naming import MANIFEST, claim_name
from skewbench.storage.results.remote import Unreachable

HEARTBEAT_SECONDS = 1.0
PATIENCE_SECONDS = 12.0
BEATS_TO_WAIT_NEARBY = 3


@dataclass(frozen=True)
class Claim:
    machine: str = ""  # within one, a process number means something
    store: str = ""  # where the store was, for a copy of it holds the claim too
    pid: int = 0
    born: float = 0.0
    beat: float = 0.0

    @classmethod
    def ours(cls, files: Files) -> Self:
        namespace = "/proc/self/ns/pid"  # containers may share a host name
        machine = socket.gethostname() + (
            os.readlink(namespace) if os.path.exists(namespace) else ""
        )
        path = os.path.realpath(files.root) if files.local else files.url
        process = psutil.Process()
        return cls(
            label(machine, host_secret()),
            label(path, host_secret()),
            process.pid,
            process.create_time(),
        )

    @classmethod
    def parse(cls, content: bytes) -> Self:
        """Of a claim that cannot be understood, nothing is known. Its heartbeat still tells."""
        try:
            return cls(**json.loads(content))
        except (ValueError, TypeError):
            return cls()

    def process_status(self) -> str | None:
        """None once its process has ended. It must be of this machine."""
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.pid)
            if (
                abs(process.create_time() - self.born) < 2
                and process.status() != psutil.STATUS_ZOMBIE
            ):
                return str(process.status())
        return None

    def holds(self, ours: "Claim") -> bool:
        """Whether its run seems to be writing to this store now, at a glance."""
        fresh = abs(time.time() - self.beat) < PATIENCE_SECONDS
        if self.machine != ours.machine:
            return fresh
        status = self.process_status()
        return (
            self.store == ours.store
            and status is not None
            and (fresh or status == psutil.STATUS_STOPPED)
        )

    def holder(self, ours: "Claim") -> str:
        return (
            f"process {self.pid} on {'this' if self.machine == ours.machine else 'another'} machine"
        )


def live_holder(files: Files) -> str | None:
    """Who is running an experiment on this store, if anyone is."""
    for name in files.our_files("locks"):
        with suppress(FileNotFoundError):
            claim, ours = Claim.parse(files.read(name)), Claim.ours(files)
            if claim.holds(ours):
                return claim.holder(ours)
    return None


class Lock:
    def __init__(self, files: Files, run: str) -> None:
        self.files, self.name, self.claim = files, claim_name(run), Claim.ours(files)
        self.released = threading.Event()
        self.heart = threading.Thread(target=self._beat, daemon=True)

    def acquire(self) -> None:
        self._write(self.files)
        self.heart.start()
        try:
            for name in self.files.our_files("locks"):
                if name != self.name:
                    self._outlast(name)
        except BaseException:
            self.release()
            raise

    def check(self) -> None:
        if self.files.exists(self.name):
            return
        if self.files.exists(MANIFEST):
            raise RunError(
                f"{self.files.url}: another run took over the store while this one was stalled."
            )
        raise RunError(
            f"{self.files.url}: the store was moved or removed during the run. "
            "If it was moved, give its new place with --store."
        )

    def release(self) -> None:
        self.released.set()
        self.heart.join()
        self.files.remove(self.name)

    def _write(self, files: Files) -> None:
        files.write(self.name, json.dumps(asdict(replace(self.claim, beat=time.time()))).encode())

    def _beat(self) -> None:
        # A beat that waited out an outage could bring back a claim that another run has removed.
        files = Files(self.files.url, patience=0)
        while not self.released.wait(HEARTBEAT_SECONDS):
            # A full disk or an outage is reported by the writes that matter.
            with suppress(OSError, Unreachable):
                if files.exists(self.name):
                    self._write(files)

    def _outlast(self, name: str) -> None:
        """Remove a dead coordinator's claim, or refuse to go on beside a live one."""
        if name > self.name:
            time.sleep(0.3)  # of two that start together, the later withdraws
        with suppress(FileNotFoundError):
            first = self.files.read(name)
            other = Claim.parse(first)
            if other.machine != self.claim.machine:
                alive = self._beats(name, first, PATIENCE_SECONDS)
            else:
                # A live process may hold the original of a copied store, or this by another path.
                alive = other.holds(self.claim) or (
                    other.process_status() is not None
                    and self._beats(name, first, BEATS_TO_WAIT_NEARBY * HEARTBEAT_SECONDS)
                )
            if alive:
                raise InputError(
                    f"{self.files.url}: {other.holder(self.claim)} is running an experiment "
                    "on this store. "
                    "Wait for it, stop it, or use another store."
                )
            self.files.remove(name)

    def _beats(self, name: str, first: bytes, seconds: float) -> bool:
        # Watching for a change needs no agreement between two machines' clocks.
        # Looks are counted, and not timed: during an outage, a live run cannot beat either.
        pause = HEARTBEAT_SECONDS / 4
        for _ in range(round(seconds / pause)):
            time.sleep(pause)
            if self.files.read(name) != first:
                return True
        return False
