"""What a run records of itself: its row of the `runs` table, and its experiment."""

import json
import platform
from datetime import UTC, datetime

from skewbench.cluster.versions import differences, version_probe
from skewbench.matrix.matrix import Matrix
from skewbench.matrix.recording import record_of
from skewbench.storage.privacy import host_label, host_secret
from skewbench.storage.results.manifest import by_axis
from skewbench.storage.results.records import records_in
from skewbench.storage.results.writer import Writer


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class RunRow:
    """Written at the start, so that a run which is killed is on record too."""

    def __init__(self, matrix: Matrix, writer: Writer) -> None:
        experiment, versions = matrix.experiment, version_probe()() | matrix.fingerprints.packages
        last = writer.store.small_table("runs").to_pylist()[-1:]
        self.changed_versions = (
            differences(json.loads(last[0]["versions"]), versions) if last else []
        )
        self.writer, self.hosts = writer, {host_label(host_secret())}
        self.row = {
            "started": _now(),
            "finished": "",
            "experiment": json.dumps(
                {
                    "name": experiment.name,
                    "matrix": matrix.extent.to_json(),
                    **by_axis(matrix.meanings),
                }
            ),
            "data_hashes": json.dumps(
                {name: dataset.fingerprint for name, dataset in matrix.datasets.items()}
            ),
            "versions": json.dumps(versions),
            "engine": experiment.engine,
            "seed": experiment.seed,
            "protocol": experiment.protocol,
            "platform": platform.platform(),
            "hosts": sorted(self.hosts),
        }
        writer.record_run(self.row)

    def finish(self) -> None:
        self.writer.record_run(self.row | {"finished": _now(), "hosts": sorted(self.hosts)})


def record_experiment(matrix: Matrix, writer: Writer) -> None:
    """Also by a run with nothing to compute, which may be the first to tell what was run."""
    record = record_of(matrix)
    if not any(last.as_table() == record.as_table() for last in records_in(writer.store, last=1)):
        writer.record_experiment(record)
