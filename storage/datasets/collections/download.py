"""Fetching the members of a collection."""

import os
from pathlib import Path
from urllib.parse import quote

from skewbench.storage.cache import cache_folder
from skewbench.storage.datasets.collections.catalogue import COLLECTIONS, Member
from skewbench.storage.errors import InputError

ORIGIN = "https://raw.githubusercontent.com"


def address(member: Member) -> str:
    host = os.environ.get("SKEWBENCH_MIRROR", ORIGIN).rstrip("/")
    collection = COLLECTIONS[member.collection]
    file = collection.remote_file.format(file=member.file, stem=member.stem)
    return f"{host}/{quote(f'{collection.remote}/{file}')}"


def fetch(member: Member) -> Path:
    """The member's file: from SKEWBENCH_DATA, the cache or, failing those, its pinned address."""
    if found := member.on_disk():
        return found
    import pooch

    folder = cache_folder() / "data" / member.collection
    try:
        return Path(
            pooch.retrieve(address(member), f"sha256:{member.sha256}", str(member.file), folder)
        )
    except (OSError, ValueError) as error:
        raise InputError(
            f"{member.collection}:{member.stem}: cannot download {address(member)} ({error}).\n"
            f"Get the file another way, save it as FOLDER/{member.collection}/{member.file}, "
            "and set SKEWBENCH_DATA to FOLDER."
        ) from error
