"""Where skewbench takes a quicker way than imbalanced-learn, it must reach the very same rows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from imblearn import over_sampling
from sklearn.svm import SVC

from skewbench.tasks.balancers.balancer import Balancer
from skewbench.tasks.balancers.smote import SMOTE
from skewbench.tasks.preprocessing.encoding import codes


def table(seed, n_classes, n_numeric, rows=300):
    random = np.random.default_rng(seed)
    y = np.minimum(random.geometric(0.6, rows) - 1, n_classes - 1)
    levels = random.integers(2, 9, 5)
    # Every other code is unused, as where a fold lacks some of a table's categories.
    columns = [
        pd.Categorical.from_codes(2 * ((random.integers(0, n, rows) + y) % (n + 1)), range(20))
        for n in levels
    ]
    columns += [random.normal(y) for _ in range(n_numeric)]
    return pd.DataFrame({f"x{i}": column for i, column in enumerate(columns)}), y


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("n_numeric", [0, 2])
def test_smote_on_categories_gives_the_librarys_rows(seed, n_classes, n_numeric):
    X, y = table(seed, n_classes, n_numeric)
    keys = {"random_state": seed, "k_neighbors": 1 + seed}
    library = (
        over_sampling.SMOTENC(list(range(5)), **keys) if n_numeric else over_sampling.SMOTEN(**keys)
    )
    expected_rows, expected_labels = library.fit_resample(codes(X), y)
    rows, labels = Balancer(SMOTE(**keys), compiled=True).fit_resample(X, y)
    assert len(labels) > len(y)
    np.testing.assert_array_equal(labels, expected_labels)
    np.testing.assert_array_equal(codes(rows), expected_rows)


def test_smote_on_categories_never_holds_all_distances():
    X, y = table(0, 2, 0, rows=12_000)
    tracemalloc.start()
    Balancer(SMOTE(random_state=0), compiled=True).fit_resample(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * y.sum() ** 2 / 4


def test_svm_smote_gives_each_class_the_librarys_rows_from_one_fit(monkeypatch):
    X, y = table(0, 4, 3)
    X, largest = codes(X)[:, 5:], int(np.bincount(y).max())
    expected = [
        over_sampling.SVMSMOTE(sampling_strategy={label: largest}, random_state=0).fit_resample(
            X, y
        )[0][300:]
        for label in (1, 2, 3)
    ]
    fits, fit = [], SVC.fit
    monkeypatch.setattr(SVC, "fit", lambda self, *rows: fits.append(self) or fit(self, *rows))
    rows, _ = Balancer(over_sampling.SVMSMOTE(random_state=0)).fit_resample(X, y)
    np.testing.assert_array_equal(rows[300:], np.vstack(expected))
    assert len(fits) == 1
