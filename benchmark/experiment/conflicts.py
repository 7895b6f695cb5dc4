"""Options that are each valid, but cannot take effect together."""

from collections.abc import Sequence

from skewbench.experiment.entries import Entry
from skewbench.storage.datasets.source import Source
from skewbench.storage.errors import InputError, listed
from skewbench.tasks.schemes import SCHEMES
from skewbench.tasks.schemes.scheme import Scheme


def check_balance_first_data(sources: Sequence[Source], scheme: Scheme) -> None:
    is_grouped = any(source.group or source.duplicates == "group" for source in sources)
    if is_grouped or not scheme.allows_balance_first:
        allowed = [name for name, other in SCHEMES.items() if other.allows_balance_first]
        raise InputError(
            f"balance-first works with {listed(allowed)}, without groups: "
            "a synthetic row belongs to no group, time, release, project or given fold."
        )
    if any(source.imbalance or source.label_noise for source in sources):
        raise InputError("balance-first has no training rows yet for `imbalance` or `label_noise`.")


def check_balance_first_methods(
    before_split: Sequence[Entry], classifiers: Sequence[Entry]
) -> None:
    if any(entry.is_searched for entry in before_split):
        raise InputError(
            "balance-first can tune only the classifier: the other steps run before any split."
        )
    if any("calibrate" in entry.options.in_use() for entry in classifiers):
        raise InputError("balance-first cannot calibrate: that needs real training rows.")
    if any("only" in entry.options.in_use() for entry in classifiers):
        raise InputError(
            "balance-first balances on all features, so no classifier can take `only`."
        )


def check_transfers(
    balancers: Sequence[Entry], preprocess: Sequence[Entry], scheme: Scheme
) -> None:
    transferring = [entry.name for entry in balancers if "transfer" in entry.options.in_use()]
    if not transferring:
        return
    if scheme.draws_test_rows:
        raise InputError(
            f"{transferring[0]} looks at the tested rows' features, so it needs the scheme "
            "cross-project or cross-version.",
            transferring[0],
        )
    if any(entry.options.tune for entry in preprocess):
        raise InputError("Preprocessing comes before a transfer, and so cannot be tuned with one.")
