"""Scott-Knott ESD: groups of methods that differ by more than a negligible effect."""

import numpy as np
import pandas as pd

from skewbench.analysis.comparison import Comparison
from skewbench.analysis.significance.wording import Options, Result
from skewbench.storage.errors import counted, listed

NEGLIGIBLE_D = 0.2


def scott_knott(comparison: Comparison, options: Options) -> Result:
    order = np.argsort(-comparison.merit.mean(axis=0), kind="stable")
    sizes = _group_sizes(comparison.merit[:, order])
    scores = comparison.scores.iloc[:, order]
    groups = pd.DataFrame(
        {
            comparison.factor: scores.columns,
            "group": np.repeat(np.arange(len(sizes)) + 1, sizes),
            "mean": scores.mean().to_numpy(),
            "sd": scores.std().to_numpy(),
        }
    )
    sentence = (
        f"Scott-Knott ESD puts the {comparison.factor}s in {counted(len(sizes), 'group')} by "
        f"{comparison.subject}. "
        f"The first holds {listed(scores.columns[: sizes[0]])}."
    )
    return sentence, {"scott_knott": groups}


def _group_sizes(ranked: np.ndarray) -> list[int]:
    means = ranked.mean(axis=0)
    gap, spread = means[0] - means[-1], np.sqrt(ranked[:, [0, -1]].var(axis=0, ddof=1).mean())
    if gap < 1e-12 or gap < NEGLIGIBLE_D * spread:
        return [len(means)]
    before = np.arange(1, len(means))
    cut = int(np.argmax((means - means.mean()).cumsum()[:-1] ** 2 / (before * (len(means) - before)))) + 1
    return _group_sizes(ranked[:, :cut]) + _group_sizes(ranked[:, cut:])
