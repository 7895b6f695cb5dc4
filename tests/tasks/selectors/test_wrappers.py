"""The wrappers against searches written by hand."""

import itertools

import numpy as np
import pytest
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale

from skewbench.tasks.selectors.wrappers import AntColony, ForwardSelection, RecursiveElimination


def problem(seed):
    random = np.random.default_rng(seed)
    y = (np.arange(150) % 3 == 0).astype(int)
    return (
        random.normal(size=(150, 7)) + np.outer(y, random.uniform(0, 0.6, 7))
    ) * 10.0 ** np.arange(-3, 4), y


def merit(X, y, subset):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return cross_val_score(
        GaussianNB(), scale(X)[:, list(subset)], y, cv=folds, scoring="roc_auc"
    ).mean()


@pytest.mark.parametrize("seed", range(3))
def test_forward_selection_is_greedy_by_auc(seed):
    X, y, chosen = *problem(seed), set()
    for _ in range(3):
        chosen.add(max(set(range(7)) - chosen, key=lambda column: merit(X, y, {*chosen, column})))
    assert set(ForwardSelection(3, random_state=0).fit(X, y).get_support(indices=True)) == chosen


@pytest.mark.parametrize("seed", range(3))
def test_recursive_elimination_drops_the_smallest_coefficient_in_turn(seed):
    X, y, kept = *problem(seed), list(range(7))
    while len(kept) > 3:
        del kept[np.abs(LogisticRegression().fit(scale(X)[:, kept], y).coef_).argmin()]
    assert RecursiveElimination(3).fit(X, y).get_support(indices=True).tolist() == kept


@pytest.mark.parametrize("seed", range(3))
def test_the_ants_find_the_best_of_few_subsets(seed):
    X, y = problem(seed)
    best = max(itertools.combinations(range(7), 2), key=lambda subset: merit(X, y, subset))
    assert tuple(AntColony(2, random_state=0).fit(X, y).get_support(indices=True)) == best


def test_a_constant_feature_is_never_searched():
    X, y = problem(0)
    X[:, 2:] = 1
    assert ForwardSelection(3).fit(X, y).get_support(indices=True).tolist() == [0, 1]


@pytest.mark.parametrize("features", [9, 100])
def test_recursive_elimination_drops_a_fiftieth_at_a_time(features):
    random = np.random.default_rng(0)
    X, y = (
        random.normal(size=(60, 3)) @ random.normal(size=(3, features))
        + random.normal(size=(60, features)),
        np.arange(60) % 2,
    )
    by_hand = RFE(
        LogisticRegression(), n_features_to_select=3, step=1 if features < 100 else 2
    ).fit(scale(X), y)
    np.testing.assert_array_equal(
        RecursiveElimination(3).fit(X, y).get_support(), by_hand.get_support()
    )


def test_pheromone_evaporates_and_the_best_subset_lays_more():
    X, y = problem(0)
    drawn = []

    class Watched(np.random.RandomState):
        def choice(self, *arguments, p, **keys):
            drawn.append((p, found := super().choice(*arguments, p=p, **keys)))
            return found

    AntColony(2, ants=1, iterations=2, random_state=Watched(0)).fit(X, y)
    (before, subset), (after, _) = drawn
    appeal = np.array([abs(roc_auc_score(y, column) - 0.5) + 0.05 for column in X.T])
    np.testing.assert_allclose(before, appeal / appeal.sum())
    gains = after / before
    folds = StratifiedKFold(3, shuffle=True, random_state=np.random.RandomState(0))
    laid = cross_val_score(
        GaussianNB(), scale(X)[:, subset], y, cv=list(folds.split(X, y)), scoring="roc_auc"
    ).mean()
    np.testing.assert_allclose(
        gains / gains.min(), np.where(np.isin(range(7), subset), (0.8 + 0.2 * laid) / 0.8, 1)
    )
