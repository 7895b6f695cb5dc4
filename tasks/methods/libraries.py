"""What the three well-known boosting libraries need that scikit-learn's conventions do not give."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

# CatBoost hears none of the usual variables for threads, and logs into the working folder.
CATBOOST_MANNERS = {"thread_count": 1, "allow_writing_files": False}
SEED_ALIASES = {"catboost": {"random_seed"}}


def library_of(estimator: Any) -> str | None:
    """It takes a class or an instance, and knows a user's subclass too."""
    kind = estimator if isinstance(estimator, type) else type(estimator)
    homes = (base.__module__.partition(".")[0] for base in kind.__mro__)
    return next((home for home in homes if home in ("catboost", "lightgbm", "xgboost")), None)


def restrain(estimator: Any) -> None:
    """Keep any CatBoost inside to one thread and out of the working folder, unless told not to."""
    held = estimator.get_params().values() if hasattr(estimator, "get_params") else ()
    for part in (estimator, *held):
        if library_of(part) == "catboost" and not isinstance(part, type):
            stated = part.get_params()
            part.set_params(
                **{name: value for name, value in CATBOOST_MANNERS.items() if name not in stated}
            )


@cache
def keywords_of(library: str | None) -> frozenset[str] | None:
    """The parameters that a library takes through `**kwargs`. It would swallow a misspelt one."""
    if library == "lightgbm":
        from lightgbm.basic import _ConfigAliases

        return frozenset().union(*_ConfigAliases._get_all_param_aliases().values())
    if library == "xgboost":
        return frozenset(_xgboost_keywords())
    return None


def _xgboost_keywords() -> Iterator[str]:
    import numpy as np
    import xgboost

    def names(section: Any) -> Iterator[str]:
        if isinstance(section, list):
            yield from (name for part in section for name in names(part))
        elif isinstance(section, dict):
            yield from (*section, *names(list(section.values())))

    # Only a trained booster lists them.
    rows = xgboost.DMatrix(np.eye(2), label=[0, 1], nthread=1)
    for booster in ("gbtree", "dart", "gblinear"):
        settings = {
            "booster": booster,
            "objective": "binary:logistic",
            "nthread": 1,
            "verbosity": 0,
        }
        yield from names(json.loads(xgboost.train(settings, rows, 1).save_config()))
