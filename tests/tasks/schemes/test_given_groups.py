"""Given folds test the rows that were given, and train on no row of those rows' groups."""

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit
from sklearn.naive_bayes import GaussianNB

from support.tables import computed, modules

ROWS = modules(90, positives=0.4)
# Rows 60 to 89 are tested. The team of rows 56 to 63 lies on both sides.
TEAMS, FOLDS = np.arange(90) // 8, np.repeat([-1, 0], [60, 30])
TABLE = ROWS.assign(team=TEAMS)
SOURCES = {
    "column": {"datasets": TABLE.assign(part=FOLDS), "fold_column": "part"},
    "test data": {"datasets": TABLE[:60], "test_data": TABLE[60:]},
    "splitter": {"datasets": TABLE, "splitter": PredefinedSplit(FOLDS)},
}


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("source", SOURCES)
def test_a_training_row_in_a_tested_group_stays_out(source):
    results, predictions = computed(**SOURCES[source], group="team", classifiers=GaussianNB)
    X, y = ROWS.drop(columns="bug"), ROWS["bug"]
    expected = GaussianNB().fit(X[:56], y[:56]).predict_proba(X[60:])[:, 1]
    assert results["n_train"].tolist() == [56]
    assert predictions["row"].tolist() == list(range(60, 90))
    np.testing.assert_allclose(predictions["score"], expected)
