"""The interval of `recommend` has the level that it states."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from skewbench.analysis.bootstrap import Resampled, estimate
from support.tables import run


@pytest.mark.parametrize(("alpha", "ends"), [(0.05, (0.025, 0.975)), (0.2, (0.1, 0.9))])
def test_the_interval_is_the_middle_of_the_winners_scores(alpha, ends):
    evenly_spread = np.linspace(0, 1, 401)[None]
    resampled = Resampled(drawn=np.full_like(evenly_spread, 0.5), missed=evenly_spread)
    found = estimate(np.array([0.5]), resampled, alpha)
    assert (found.low, found.high) == pytest.approx(ends)


def test_by_default_the_interval_is_as_wide_as_95_percent_of_a_normal():
    """The accuracy on the share 1/e of rows that a resampling misses is all but normal."""
    rows, accuracy = 1000, 0.7
    frames = {
        f"set{seed}": pd.DataFrame(
            {
                "noise": np.random.default_rng(seed).random(rows),
                "bug": (np.arange(rows) >= accuracy * rows).astype(int),
            }
        )
        for seed in range(6)
    }
    results = run(datasets=frames, classifiers="majority", folds=2)
    table = results.recommend("accuracy").tables["recommendation"].set_index("dataset")
    widths = (table["high"] - table["low"])[list(frames)]
    # Those rows are a sample without replacement.
    error = np.sqrt(accuracy * (1 - accuracy) * (np.e - 1) / rows)
    # At 90% it would be narrower by 16%.
    assert widths.mean() == pytest.approx(2 * norm.ppf(0.975) * error, rel=0.06)
