"""The flags of the commands that compute, in the order of their help."""

from skewbench.cli.flags import Flag, flag, flags_for, switch
from skewbench.experiment.keys import ExperimentKeys, ValidationKeys
from skewbench.storage.datasets.read_keys import ReadKeys
from skewbench.storage.options import declarations

_EXPERIMENT = flags_for(declarations(ExperimentKeys))
_VALIDATION = flags_for(declarations(ValidationKeys))
_READING = flags_for(declarations(ReadKeys))
BY_KEY = _EXPERIMENT | _VALIDATION | _READING

STORE = flag("store", str, "A folder or URL. Default: stores/ and the experiment's name.", "DIR")
WORKERS = flag(
    "workers", int, "Local processes. Default: one per core. 0 computes in this one, for debugging."
)
SCHEDULER = flag(
    "scheduler",
    str,
    "A Dask scheduler's address or file.",
    "ADDRESS",
    spellings=["--scheduler", "--scheduler-file"],
)
CLUSTER = flag("cluster", str, "slurm, pbs, sge or lsf, as set up under [cluster] in the file.")
DRY_RUN = switch("dry_run", "Check everything and print the matrix's size.")
REPLACE = switch("replace", "Recompute cells whose data or method has changed.")
RECOMPUTE = flag("recompute", list[str], "Recompute this method's cells, changed or not.", "METHOD")
VERBOSE = switch("verbose", "List every feature.")


def _what_to_run() -> list[Flag]:
    """A key stands where it is first mentioned, so a new one comes with the rest of its class."""
    methods = ["datasets", "balancers", "selectors", "classifiers", "preprocess", "gaps", "order"]
    splitting = ["group", "fold_column", "test_data", "imbalance", "label_noise", "seed"]
    keys = dict.fromkeys([*methods, *_VALIDATION, *splitting, *_EXPERIMENT, *_READING])
    del keys["timeout"]  # it stands with the workers
    return [BY_KEY[key] for key in keys]


WHAT_TO_RUN = _what_to_run()
WHERE_TO_RUN = [WORKERS, SCHEDULER, CLUSTER, BY_KEY["timeout"]]
