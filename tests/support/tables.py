"""Generated data, and results without a cluster."""

import io
import itertools

import numpy as np
import pandas as pd

import skewbench
from skewbench import Experiment
from skewbench.matrix.matrix import Matrix
from skewbench.storage.datasets.loading import load
from skewbench.tasks.pipeline.computer import Computer
from skewbench.tasks.pipeline.outcomes import as_part
from skewbench.tasks.pipeline.plan import Cell

KEY = ["dataset", "balancer", "selector", "classifier", "protocol", "repeat", "fold"]


def modules(rows=120, seed=0, positives=0.2, signal=1.0):
    """Five features, of which `loc` and `churn` carry the signal, and a `bug` column."""
    random = np.random.default_rng(seed)
    bug = random.permutation(np.arange(rows) < round(positives * rows)).astype(int)
    return pd.DataFrame(
        {
            "loc": np.exp(random.normal(4 + 0.8 * signal * bug, 0.8)).round().astype(int) + 1,
            "churn": random.normal(signal * bug, 1).round(6),
            "wmc": random.poisson(5, rows),
            "cohesion": random.random(rows).round(6),
            "age": random.normal(0, 1, rows).round(6),
            "bug": bug,
        }
    )


def tickets(rows=180, seed=0, shares=(0.6, 0.28, 0.12), signal=1.0):
    """Five features, of which `loc` and `churn` carry the signal, and a `class` of three levels or
    more.
    """
    random = np.random.default_rng(seed)
    level = random.permutation(np.cumsum(shares).searchsorted((np.arange(rows) + 0.5) / rows))
    frame = modules(rows, seed, signal=0).drop(columns="bug")
    frame["loc"] = (frame["loc"] * np.exp(0.8 * signal * (level % 2))).round()
    frame["churn"] += signal * (level // 2)
    return frame.assign(**{"class": np.array(["a minor", "b major", "c blocker", "d", "e"])[level]})


def read(source, **options):
    (dataset,) = load(Experiment([source], **options).sources())
    return dataset


def run(*arguments, **keys):
    """A run with a real store that, unless it is told otherwise, starts no cluster and says
    nothing.
    """
    return skewbench.run(*arguments, **{"workers": 0, "quiet": True} | keys)


def computed(datasets, **keys):
    """The results and predictions of an experiment, computed in this process."""
    matrix = Matrix(Experiment(datasets, **keys))
    extent, parts = matrix.extent, []
    for name, others in matrix.trainers.items():
        axes = (
            range(extent.repeats),
            range(extent.folds),
            extent.balancer,
            extent.selector,
            extent.classifier,
        )
        cells = [
            Cell(name, *methods, extent.protocol, repeat, fold)
            for repeat, fold, *methods in itertools.product(*axes)
        ]
        computer = Computer(matrix.plan, [matrix.datasets[member] for member in (name, *others)])
        parts.append(as_part(list(computer.outcomes(cells)), "", "").tables)
    found = [
        [pd.read_parquet(io.BytesIO(part[table])) for part in parts if table in part]
        for table in ("results", "predictions")
    ]
    return tuple(pd.concat(frames, ignore_index=True) if frames else None for frames in found)


def stored(store, table="results"):
    """A store's table by pandas alone, in a fixed order, less what may differ between runs."""
    frame = pd.read_parquet(f"{store}/{table}")
    frame = frame.drop(
        columns=[name for name in frame if name.endswith("seconds") or name in ("run", "host")]
    )
    return frame.sort_values(KEY, kind="stable", ignore_index=True)


def assert_same_store(store, other):
    for table in ("results", "predictions"):
        pd.testing.assert_frame_equal(stored(store, table), stored(other, table), check_exact=True)
