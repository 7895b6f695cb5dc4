"""The names of a store's own files. No file with another name is read, changed or deleted."""

import hashlib
import re
import time
import uuid
from typing import NamedTuple, Self

MANIFEST = "store.json"
RESULTS = "results"
# What a cell may write beside its row of results. Each such table starts with the cell's key.
DETAILS = ["predictions", "importances", "tracebacks"]
GROUPS = "groups"  # which rows of a data set belong together
DATASETS_FILE = "datasets/datasets.parquet"
EXPERIMENTS = "experiments"  # what each run was asked
SET_ASIDE = "damaged"
SUCCESSORS = "replacement"  # a store of the cells that are to take the place of stored ones

_RUN = r"\d{8}T\d{6}-[0-9a-f]{8}"
_PARTITION = r"(?:in-fold|balance-first)-[0-9a-f]{16}"
_OTHER_FOLDERS = {
    "datasets": (r"datasets", ".parquet"),
    "runs": (_RUN, ".parquet"),
    EXPERIMENTS: (_RUN, ".parquet"),
    "incoming": (rf"{_RUN}\.{_PARTITION}\.\d{{20}}-[0-9a-f]{{8}}\.[a-z]+", ".parquet"),
    "locks": (_RUN, ".json"),
    "scratch": (r"skewbench-[0-9a-f]{32}", ".tmp"),
}


def cell_tables() -> list[str]:
    """In the order of writing, so that a stored result always has its details."""
    return [*DETAILS, RESULTS]


def table_folders() -> list[str]:
    return [*cell_tables(), "datasets", "runs"]


def data_folders() -> list[str]:
    return [*table_folders(), GROUPS, EXPERIMENTS]


def is_reserved(name: str) -> bool:
    """Whether this entry at the top of a store is the store's."""
    return name.casefold() in (MANIFEST, SET_ASIDE, SUCCESSORS, *data_folders(), *_OTHER_FOLDERS)


def _pattern(name: str) -> tuple[str, str, str]:
    folder, _, file = name.partition("/")
    return file, *_OTHER_FOLDERS.get(folder, (_PARTITION, ".parquet"))


def is_own(name: str) -> bool:
    file, stem, ending = _pattern(name)
    return bool(re.fullmatch(stem + re.escape(ending), file))


def is_copy(name: str) -> bool:
    """Whether a file manager or a sync tool named this after an own file, as in `… (1).parquet`."""
    file, stem, ending = _pattern(name)
    decorated = rf"(Copy of {stem}|{stem} ?[-(\d ].*|{stem} copy.*|{stem}\.sync-conflict.*)"
    return bool(re.fullmatch(decorated + re.escape(ending), file))


def new_run() -> str:
    return f"{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}-{uuid.uuid4().hex[:8]}"


def set_aside_name(name: str, run: str) -> str:
    return f"{SET_ASIDE}/{run}-{name.replace('/', '-')}.bad"


def run_behind(name: str) -> str | None:
    """The run whose row this file holds, also once it was set aside."""
    found = re.search(rf"runs[-/]({_RUN})\.parquet", name)
    return found[1] if found else None


def new_scratch() -> str:
    return f"scratch/skewbench-{uuid.uuid4().hex}.tmp"


def claim_name(run: str) -> str:
    return f"locks/{run}.json"


def partition_of(dataset: str, protocol: str) -> str:
    # A hash, because a user's name may be no valid file name.
    return f"{protocol}-{hashlib.sha256(dataset.encode()).hexdigest()[:16]}"


def stored_name(table: str, partition: str) -> str:
    return f"{table}/{partition}.parquet"


def groups_name(dataset: str) -> str:
    return stored_name(GROUPS, partition_of(dataset, "in-fold"))


def partition_in(stored: str) -> str:
    return stored.partition("/")[2].removesuffix(".parquet")


class PartName(NamedTuple):
    """What the files of one part under `incoming/` have in common. Later parts sort last."""

    run: str
    partition: str
    stamp: str

    @classmethod
    def new(cls, run: str, partition: str) -> Self:
        return cls(run, partition, f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}")

    @classmethod
    def of(cls, file: str) -> Self:
        return cls(*file.removeprefix("incoming/").split(".")[:3])

    def file(self, table: str) -> str:
        return f"incoming/{self.run}.{self.partition}.{self.stamp}.{table}.parquet"
