"""A store gets handed on, so what goes into it shows neither folders nor host names."""

import hashlib
import hmac
import os
import re
import secrets
import socket
from collections.abc import Mapping
from contextlib import suppress
from functools import cache

from skewbench.storage.cache import cache_folder

# The columns that may quote a path or a host.
FREE_TEXT = ("error", "warnings", "tuned", "traceback")
_START = r"(?:/|[A-Za-z]:[\\/]|\\\\)"
_QUOTED_FOLDERS = re.compile(rf"""(?<=['"]){_START}[^'"\n]*[\\/]""")
_NAME = r"""[^\s'"\\/]+"""
_BARE_FOLDERS = re.compile(rf"(?<![\w/\\.)\]]){_START}(?:{_NAME}(?: {_NAME}){{0,5}}[\\/]+)+")


def without_folders(text: str) -> str:
    """The text with each absolute path cut down to its last name."""
    return _BARE_FOLDERS.sub("", _QUOTED_FOLDERS.sub("", text))


def veiled(text: str) -> str:
    """The same, but two different paths stay different."""
    short = without_folders(text)
    return text if short == text else f"{short} #{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def anonymous(text: str, host: str) -> str:
    """A message without folders, and with the label `host` in place of this machine's name."""
    text = re.sub(r"\b(tcp|tls)://[^\s'\"]+", "a Dask address", without_folders(text))
    return without_hosts(text, {socket.gethostname(): host})


def without_hosts(text: str, labels: Mapping[str, str]) -> str:
    for name, stand_in in labels.items():
        text = re.sub(rf"(?<![\w-]){re.escape(name)}(?![\w-])", stand_in, text)
    return text


@cache
def host_secret() -> str:
    """Kept out of the store, since a plain hash of a host's name is easily guessed."""
    file, fresh = cache_folder() / "host-secret", secrets.token_hex(16)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as new:
            new.write(fresh)
    with suppress(OSError):
        return file.read_text() or fresh
    return fresh


def label(name: str, secret: str) -> str:
    return hmac.new(secret.encode(), name.encode(errors="replace"), "sha256").hexdigest()[:12]


def host_label(secret: str) -> str:
    return f"host-{label(socket.gethostname(), secret)}"
