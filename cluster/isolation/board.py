"""Where a sandbox posts its running step.

It is shared memory, for a message would cost as much as a small fit.
"""

import mmap
import struct
from pathlib import Path
from typing import NamedTuple

LAYOUT = struct.Struct("qq")


class Posting(NamedTuple):
    step: int  # 0 between steps
    serial: int  # tells a second run of a step from the first


class Board:
    """A mapped file, which every system can share between processes."""

    def __init__(self, folder: Path) -> None:
        with (folder / "board").open("a+b") as file:
            if not file.tell():
                file.write(bytes(LAYOUT.size))
                file.flush()
            self.memory = mmap.mmap(file.fileno(), LAYOUT.size)
        self.serial = 0

    def post(self, step: int) -> None:
        self.serial += 1
        LAYOUT.pack_into(self.memory, 0, step, self.serial)

    def read(self) -> Posting:
        return Posting(*LAYOUT.unpack_from(self.memory))

    def close(self) -> None:
        self.memory.close()
