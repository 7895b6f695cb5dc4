"""Which of two pipelines is the simpler one to build, explain and keep."""

from collections.abc import Mapping
from typing import NamedTuple

from skewbench.storage.results.manifest import Meaning
from skewbench.tasks.balancers import effect_of
from skewbench.tasks.methods.method import Effect
from skewbench.tasks.methods.options import TUNED

LEARN_NOTHING = ("majority", "largest-first", "smallest-first", "cla")
READABLE = ("logistic-regression", "naive-bayes", "naive-bayes-weka", "decision-tree")
# How much a balancer adds. Any that touches the training rows adds 1.
LIGHT_BALANCING = {Effect.NONE: 0.0, Effect.MOVES_THRESHOLD: 0.5}


class Complexity(NamedTuple):
    classifier: int  # 0 learns nothing, 1 can be read, and 2 is any other
    additions: float  # a balancer, a selector, and each thing that is learnt in inner folds


def complexity(meanings: Mapping[str, Meaning]) -> Complexity:
    """`meanings` are those of a pipeline's balancer, selector and classifier, by factor."""
    uses = {factor: meaning.get("use") for factor, meaning in meanings.items()}
    classifier = (
        0 if uses["classifier"] in LEARN_NOTHING else 1 if uses["classifier"] in READABLE else 2
    )
    balancing = LIGHT_BALANCING.get(effect_of(str(uses["balancer"])), 1.0)
    learnt = sum(
        len(meaning.keys() & {"tune", "tune_threshold", "calibrate", "transfer"})
        + (meaning.get("cut") == TUNED)
        for meaning in meanings.values()
    )
    return Complexity(classifier, balancing + (uses["selector"] != "none") + learnt)
