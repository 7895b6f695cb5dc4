"""The flags that say what an analysis covers, and their keywords."""

from typing import Annotated, Any

from typer import Context, Option

from skewbench.cli.flags import flag, set_by_user, switch
from skewbench.cli.run_flags import BY_KEY
from skewbench.storage.errors import InputError

_ON_METRICS = "A name from `skewbench list`, or module:function."
Metrics = Annotated[list[str] | None, Option("--metric", help=_ON_METRICS)]

METRICS = flag("metric", list[str], _ON_METRICS)
# A list, so that a second metric is refused and does not displace the first.
SINGLE_METRIC = flag("metric", list[str], "Only one. Default: auc.")
FACTOR = flag(
    "factor", str, "balancer, selector, classifier or pipeline. Default: the first that varies."
)
BY = flag("by", str, "Compare within each dataset, balancer, selector or classifier.")
ALPHA = flag("alpha", float, "The significance level. Default: 0.05.")
WHERE = flag("where", list[str], "Keep (=) or leave out (!=) names; * is a wildcard.", "AXIS=NAME")
AGGREGATE = flag(
    "aggregate", str, "How folds become a score: pooled (the default), fold-mean or pooled-scores."
)
LOWER_IS_BETTER = switch("lower_is_better", "For a CSV of scores.")

WHICH_CELLS = [WHERE, BY_KEY["protocol"]]
HOW_TO_SCORE = [AGGREGATE, BY_KEY["cost_ratio"]]


def scope_of(context: Context, *without: str) -> dict[str, Any]:
    """The options that the user set, as the keywords of `Results`."""
    scope = set_by_user(context, "store", "format", "where", *without)
    for condition in context.params.get("where") or ():
        axis, sign, name = condition.partition("=")
        if not sign:
            raise InputError(
                f'--where takes AXIS=NAME or AXIS!=NAME, as in classifier=knn, not "{condition}".'
            )
        if axis == "protocol":
            if scope.setdefault("protocol", name) != name:
                raise InputError(f"Protocols are never mixed. Give {scope['protocol']} or {name}.")
        else:
            keyword = "exclude" if axis.endswith("!") else "where"
            names_by_axis = scope.setdefault(keyword, {})
            names_by_axis.setdefault(axis.rstrip("! "), []).append(name.strip())
    return scope
