"""The kinds of method, each with its table of names, its options, and what its estimators need."""

from collections.abc import Mapping
from typing import NamedTuple

from skewbench.tasks.balancers import BALANCERS
from skewbench.tasks.classifiers import CLASSIFIERS
from skewbench.tasks.methods.method import BalancerMethod, ClassifierMethod, Method
from skewbench.tasks.methods.options import BalancerOptions, ClassifierOptions, Options
from skewbench.tasks.preprocessing import PREPROCESSORS
from skewbench.tasks.selectors import SELECTORS
from skewbench.tasks.transfers import TRANSFERS

UNKNOWN_COST = 30.0


class Axis(NamedTuple):
    methods: Mapping[str, Method]
    needs: tuple[str, ...]  # the methods that an estimator must have
    options: type[Options] = Options
    row: type[Method] = Method
    aliases: Mapping[str, str] = {}  # short names for parameters

    @property
    def users_row(self) -> Method:
        """What is assumed of a method that is in no table."""
        return self.row(None, "", cost=UNKNOWN_COST)


AXES = {
    "balancer": Axis(
        BALANCERS,
        ("fit_resample",),
        BalancerOptions,
        BalancerMethod,
        {"ratio": "sampling_strategy"},
    ),
    "selector": Axis(SELECTORS, ("fit", "get_support")),
    "classifier": Axis(CLASSIFIERS, ("fit", "predict"), ClassifierOptions, ClassifierMethod),
    "preprocessor": Axis(PREPROCESSORS, ("fit", "transform")),
    "transfer": Axis(TRANSFERS, ("fit_transfer",)),
}
