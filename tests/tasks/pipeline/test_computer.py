"""What cells share, what they forget, and the room that they leave for more."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pyarrow as pa
from imblearn.under_sampling import RandomUnderSampler

from skewbench import Experiment, Results
from skewbench.matrix.matrix import Matrix
from skewbench.storage.results import naming
from skewbench.tasks.classifiers.trees import ranking
from skewbench.tasks.pipeline import computer as walking
from skewbench.tasks.pipeline import outcomes
from skewbench.tasks.pipeline.plan import Cell
from skewbench.tasks.steps.cache import StepId, StepKey
from support.tables import computed, modules, run


def test_a_shared_step_and_a_ranking_run_once_per_training_set(monkeypatch):
    calls = Counter()
    for home, name in ((RandomUnderSampler, "fit_resample"), (ranking, "rank")):
        real = getattr(home, name)
        monkeypatch.setattr(
            home, name, lambda *all, name=name, real=real: calls.update([name]) or real(*all)
        )
    keys = {
        "balancers": ["rus", "class-weight"],
        "classifiers": ["adaboost", "decision-tree", "extra-tree"],
    }
    together = computed(modules(), folds=3, **keys)[0]
    assert calls == {"fit_resample": 3, "rank": 6}
    alone = computed(modules(), folds=3, balancers="class-weight", classifiers="extra-tree")[0]
    assert together.query("balancer == 'class-weight' and classifier == 'extra-tree'")[
        "brier"
    ].tolist() == list(alone["brier"])


def test_earlier_training_sets_are_forgotten():
    matrix = Matrix(
        Experiment(modules(), balancers=["rus", "ros"], classifiers="majority", repeats=3)
    )
    computer = walking.Computer(matrix.plan, [matrix.datasets["data"]])
    cells = [
        Cell("data", balancer, "none", "majority", "in-fold", repeat, fold)
        for repeat in range(3)
        for fold in range(10)
        for balancer in ("rus", "ros")
    ]
    assert {
        (len(computer.stages.known), len(computer.splits.known)) for _ in computer.outcomes(cells)
    } == {
        (3, 1)  # the fold, its balanced rows and the answers
    }


def test_a_steps_number_is_the_same_in_another_interpreter():
    key = StepKey("in-fold", 1, 2, (StepId("balancer", "smote"),))
    program = f"from skewbench.tasks.steps.cache import *; print({key!r}.number())"
    assert (
        int(subprocess.check_output([sys.executable, "-c", program]))
        == key.number()
        != key.in_fold(3).number()
    )


def test_a_cell_can_write_a_further_table(monkeypatch):
    def with_weights(cell, *more, real=walking.scored):
        (outcome := real(cell, *more)).details["weights"] = {"weight": np.full(cell.fold, 0.5)}
        return outcome

    monkeypatch.setattr(walking, "scored", with_weights)
    monkeypatch.setattr(naming, "DETAILS", [*naming.DETAILS, "weights"])
    monkeypatch.setitem(outcomes.DETAIL_TYPES, "weights", {"weight": pa.float64()})
    for keys in ({}, {"repeats": 2}, {"repeats": 2, "seed": 1, "replace": True}):
        run(datasets=modules(), classifiers="majority", folds=3, store="s", **keys)
    assert Results("s").frame("weights")["fold"].tolist() == [1, 2, 2] * 2
    assert Results("s").query("select sum(weight) from weights").iloc[0, 0] == 3
