"""What a worker hands in: the results of some cells, with their rows of the other tables."""

from collections.abc import Mapping
from dataclasses import dataclass

import pyarrow as pa

from skewbench.storage.results.files import Files, parquet_bytes
from skewbench.storage.results.naming import RESULTS, PartName, cell_tables, partition_of


@dataclass(frozen=True)
class Part:
    partition: str
    tables: dict[str, bytes]  # as Parquet

    @classmethod
    def of(cls, tables: Mapping[str, pa.Table]) -> "Part":
        first = tables[RESULTS].select(["dataset", "protocol"]).slice(0, 1).to_pylist()[0]
        return cls(
            partition_of(**first), {name: parquet_bytes(rows) for name, rows in tables.items()}
        )

    def write(self, files: Files, run: str) -> None:
        name = PartName.new(run, self.partition)
        # Results go last: a part counts only once they exist.
        for table in sorted(self.tables, key=cell_tables().index):
            files.write(name.file(table), self.tables[table])
