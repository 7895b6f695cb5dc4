"""The wrappers against searches written by hand."""

import itertools

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale

from skewbench.tasks.selectors.wrappers import AntColony, ForwardSelection, RecursiveElimination


def problem(seed):
    random = np.random.default_rng(seed)
    y = (np.arange(150) % 3 == 0).astype(int)
    return (random.normal(size=(150, 7)) + np.outer(y, random.uniform(0, 0.6, 7))) * 10.0 ** np.arange(
        -3, 4
    ), y


def merit(X, y, subset):
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    return cross_val_score(GaussianNB(), scale(X)[:, list(subset)], y, cv=folds, scoring="roc_auc").mean()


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
