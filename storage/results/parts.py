"""What a worker hands in: the results of some cells with their predictions."""

import time
import uuid
from dataclasses import dataclass

import pyarrow as pa

from skewbench.storage.results.files import Files, parquet_bytes
from skewbench.storage.results.store import part_name, partition_of


@dataclass(frozen=True)
class Part:
    partition: str
    results: bytes
    predictions: bytes

    @classmethod
    def of(cls, results: pa.Table, predictions: pa.Table) -> "Part":
        partition = partition_of(results["dataset"][0].as_py(), results["protocol"][0].as_py())
        return cls(partition, parquet_bytes(results), parquet_bytes(predictions))

    def write(self, files: Files, run: str) -> None:
        stamp = f"{time.time_ns():020d}-{uuid.uuid4().hex[:8]}"
        # Results go last: a part counts only once they exist.
        files.write(part_name(run, self.partition, stamp, "predictions"), self.predictions)
        files.write(part_name(run, self.partition, stamp, "results"), self.results)
