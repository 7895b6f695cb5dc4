"""Telling a file by its content."""

import hashlib
from pathlib import Path


def file_sha256(file: Path) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
