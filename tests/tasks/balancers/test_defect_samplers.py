"""ROSE, MAHAKIL and SMOTUNED against their sources."""

import json

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ttest_ind

from skewbench import Experiment, InputError
from skewbench.tasks.balancers.mahakil import MAHAKIL
from skewbench.tasks.balancers.rose import ROSE
from skewbench.tasks.balancers.smotuned import Smotuned
from skewbench.tasks.methods.method import Adjusted
from skewbench.tasks.tuning.evolution import evolve
from support.tables import computed, modules


def test_rose_draws_from_the_distribution_of_the_r_package():
    """From 20,000 draws by ROSE 0.0-4: the positives, and each class's means and mean squares."""
    means = [30.033, 5.692, 3.843, 56.714, 26.315, 5.900, 3.989, 52.177, 26.301]
    sds = np.array([3.833, 0.904, 0.624, 11.859, 5.472, 0.777, 0.592, 9.786, 5.194])
    i = np.arange(60)
    X, y, draws = np.c_[i * 7 % 13, i * i % 17 / 2], (i % 6 == 0).astype(int), []
    for seed in range(1500):
        rows, labels = ROSE(random_state=seed).fit_resample(X, y)
        moments = [
            (rows[labels == label] ** power).mean(axis=0) for label in (1, 0) for power in (1, 2)
        ]
        draws.append(np.r_[labels.sum(), *moments])
    assert len(rows) == 60
    assert (np.abs(np.mean(draws, axis=0) - means) < 4 * sds / np.sqrt(1500)).all()
    np.testing.assert_allclose(np.std(draws, axis=0), sds, rtol=0.08)


def test_rose_copies_categories_with_their_rows():
    frame = modules(200).assign(side=lambda frame: np.where(frame["bug"], "left", "right"))
    pipeline = Experiment(frame, keep="side", balancers="rose", classifiers="majority").pipeline()
    rows, labels = pipeline[:2].fit_resample(frame, frame["bug"])
    assert ((rows["side"] == "left") == labels).all() and not rows["churn"].isin(
        frame["churn"]
    ).any()


@pytest.mark.parametrize("majority", [14, 30, 43, 100])
def test_mahakil_breeds_as_its_paper_does(majority):
    random = np.random.default_rng(majority)
    minority = random.normal(size=(11, 3)) @ random.normal(size=(3, 3))
    far = cdist(
        minority, minority.mean(axis=0)[None], "mahalanobis", VI=np.linalg.inv(np.cov(minority.T))
    )
    ranked = minority[np.argsort(-far.ravel())]
    couples, children = [(ranked[:5], ranked[6:])], []
    while len(children) < majority - 11:
        young = [(mother + father) / 2 for mother, father in couples]
        children += [family[pair] for pair in range(5) for family in young]
        couples = [
            pair for (a, b), child in zip(couples, young) for pair in ((a, child), (child, b))
        ]
    X = np.vstack([minority, random.normal(size=(majority, 3))])
    rows, labels = MAHAKIL().fit_resample(X, np.repeat([1, 0], [11, majority]))
    np.testing.assert_allclose(rows, np.vstack([X, children[: majority - 11]]))
    assert np.bincount(labels).tolist() == [majority] * 2


@pytest.mark.parametrize("minority", [1, 2, 5])
def test_mahakil_says_when_the_minority_is_too_small_for_a_covariance(minority):
    X, y = np.random.default_rng(0).normal(size=(40, 8)), np.arange(40) < minority
    with pytest.warns(Adjusted, match="too few rows"):
        rows, labels = MAHAKIL().fit_resample(X, y)
    assert labels.sum() == 40 - minority and (rows[labels] <= X[y].max(axis=0)).all()


@pytest.mark.parametrize(("m", "r"), [(50, 0.3), (400, 4.0)])
def test_smotuned_samples_as_its_authors_program_does(m, r):
    X, y = np.random.default_rng(0).normal(size=(230, 12)), (np.arange(230) < 30).astype(int)
    rows, labels = Smotuned(k=2, m=m, r=r, random_state=0).fit_resample(X, y)
    assert np.bincount(labels).tolist() == [min(m, 200), 30 + m]
    assert len(np.unique(rows[:-m], axis=0)) == len(rows) - m and np.isin(rows[:-m], X).all()
    nearest = (np.abs(X[:30, None] - X[:30]) ** r).sum(axis=2).argsort(axis=1)[:, 1:3]
    steps = (rows[-m:, None, None] - X[:30, None]) / (X[nearest] - X[:30, None])
    between = ((steps >= 0) & (steps <= 1)).all(axis=3)
    assert between.any(axis=(1, 2)).all() and steps[between].std(axis=1).min() > 0.1


def test_evolution_returns_the_best_that_it_met_and_beats_its_first_draws():
    space, gains = {"a": range(100), "b": range(100)}, []
    for seed in range(30):
        met = {}

        def merit(params, met=met):
            key = tuple(params.values())
            assert key not in met
            met[key] = -abs(params["a"] - 70) - abs(params["b"] - 20)
            return met[key]

        best = evolve(space, merit, seed)
        assert met[tuple(best.values())] == max(met.values())
        gains.append(max(met.values()))
    blind = [
        -np.abs(neighbourhood - [70, 20]).sum(axis=1).min()
        for neighbourhood in np.random.default_rng(0).integers(100, size=(300, 10, 2))
    ]
    assert ttest_ind(gains, blind, alternative="greater").pvalue < 0.01


def test_smotuned_is_tuned_for_each_classifier_but_not_in_what_the_user_set():
    keys = {"classifiers": ["naive-bayes", "decision-tree"], "folds": 2}
    results, _ = computed(
        modules(200), balancers=["smotuned", 'smotuned(m=70, name="set")'], **keys
    )
    chosen = results.set_index("balancer")["tuned"].map(json.loads)
    assert set(map(tuple, chosen["smotuned"])) == {("balancer.k", "balancer.m", "balancer.r")}
    assert (
        set(map(tuple, chosen["set"])) == {("balancer.k", "balancer.r")}
        and chosen.map(str).nunique() > 4
    )
    made = np.array([choice.get("balancer.m", 70) for choice in chosen])
    np.testing.assert_array_equal(results["n_balanced"], 20 + made + np.minimum(made, 80))
    with pytest.raises(InputError, match="balance-first can tune only the classifier"):
        Experiment(modules(), balancers="smotuned", protocol="balance-first")
