"""Wherever features meet, nothing is learnt from a test, and a cell is its pipeline fitted by hand.

Each seed draws a table and an experiment. A spy tells rows by their first column, `tag`, which only
copies share and which no step changes.
"""

import functools
import itertools
import json
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import PredefinedSplit
from sklearn.naive_bayes import GaussianNB
from threadpoolctl import threadpool_limits

from skewbench import Experiment
from skewbench.storage.datasets.dataset import Role
from skewbench.tasks.balancers.balancer import Balancer
from skewbench.tasks.pipeline.estimator import fit_with_roles
from skewbench.tasks.preprocessing.imputing import Impute
from skewbench.tasks.schemes import SCHEMES
from support.tables import computed

QUICK_SEEDS, FURTHER_SEEDS = range(60), range(60, 240)
ROWS, COPIES = 150, 15
RELEASES = ["a-1", "a-2", "a-3"]
PROJECTS = ["a", "b", "c"]
FIXED_CUT, COST_RATIO = 0.35, 3


class Validation(NamedTuple):
    scheme: str
    keys: dict
    folds_from: str | None = None  # for given folds

    @property
    def is_across(self):
        return self.scheme.startswith("cross-")

    def days(self, key, default):
        return int(self.keys[key].removesuffix("d")) if key in self.keys else default


VALIDATIONS = [
    Validation("kfold", {"folds": 3}),
    Validation("holdout", {"test_size": 0.25}),
    Validation("grouped", {"folds": 2}),
    Validation("bootstrap", {"repeats": 2}),
    Validation("5x2", {}),
    Validation("given", {}, "column"),
    Validation("given", {}, "splitter"),
    Validation("given", {}, "test data"),
    Validation("time", {"folds": 2}),
    Validation("time", {"folds": 2, "gap": "3d"}),
    Validation("time", {"folds": 2, "window": "35d"}),
    Validation("time", {"test_size": 0.2, "gap": "4d", "window": "45d"}),
    Validation("cross-version", {}),
    Validation("cross-version", {"train_on": "previous"}),
    Validation("cross-project", {}),
]
RELATIVES = ["none", "copies", "groups", "copies and groups"]
PAIRINGS = list(itertools.product(RELATIVES, VALIDATIONS))
# The labels of each ten rows in time, so that every stretch of the past holds every class.
LABELS = {
    2: [0] * 7 + [1] * 3,
    3: [0] * 5 + [1] * 3 + [2] * 2,
    4: [0] * 4 + [1, 1, 2, 2, 3, 3],
}
RESAMPLERS = ["ros", "rus", "smote", "tomek-links", "rose"]
CUTS = {
    "cut at the share": {},
    "cut by costs": {},
    "fixed cut": {"cut": FIXED_CUT},
    "tuned cut": {"cut": "tuned"},
}
BALANCERS = ["none", "class-weight", *RESAMPLERS, *CUTS]
GRIDS = {
    GaussianNB: {"var_smoothing": [1e-9, 0.5]},
    LogisticRegression: {"C": [0.02, 10.0]},
    RidgeClassifier: {"alpha": [0.1, 100.0]},  # it gives no probabilities
}
# An option that is listed twice is drawn twice as often.
OPTIONS = {
    "columns": ["numbers", "categories", "gaps", "categories and gaps"],
    "gaps": ["visible", "filled"],
    "classes": [2, 2, 2, 2, 3, 4],
    "neighbour": [None, None, "none", "threshold-moving"],
    "steps": ["none", "preprocess", "select", "preprocess and select"],
    "order": ["balance-select", "select-balance"],
    "classifier": list(GRIDS),
    "tuned_by": [None, None, "auc", "gmean"],
    "calibrate": ["none", "prior", "sigmoid", "isotonic"],
    "tune_threshold": [False, True],
}


@dataclass(frozen=True)
class Draw:
    seed: int
    validation: Validation
    relatives: str
    balancer: str
    columns: str
    gaps: str
    classes: int
    neighbour: str | None  # another balancer of the run, with whose cells work may be shared
    steps: str
    order: str
    classifier: type
    tuned_by: str | None
    calibrate: str
    tune_threshold: bool

    @property
    def has_copies(self):
        return "copies" in self.relatives

    @property
    def has_groups(self):
        return "groups" in self.relatives or self.validation.scheme == "grouped"

    @property
    def has_probabilities(self):
        return self.classifier is not RidgeClassifier or self.calibrate != "none"

    @property
    def learns_threshold(self):
        is_moved = self.balancer in CUTS
        lacks_scale = is_moved and not self.has_probabilities
        return self.tune_threshold or self.balancer == "tuned cut" or lacks_scale

    @property
    def has_inner_folds(self):
        learns_calibration = self.calibrate in ("sigmoid", "isotonic")
        return bool(self.tuned_by) or learns_calibration or self.learns_threshold

    @property
    def is_refused(self):
        """By the rules in the docs."""
        if self.classifier is RidgeClassifier and self.calibrate == "prior":
            return True
        if self.classes == 2:
            return False
        sets_one_cut = self.balancer in CUTS.keys() - {"cut at the share"}
        divides = self.balancer == "cut at the share" or self.neighbour == "threshold-moving"
        return self.tune_threshold or sets_one_cut or (divides and not self.has_probabilities)


def drawn(seed):
    """Pairings and balancers take turns, so that few seeds meet them all. The rest is chance."""
    relatives, validation = PAIRINGS[seed % len(PAIRINGS)]
    balancer, random = BALANCERS[seed % len(BALANCERS)], np.random.default_rng(seed)
    needs_inner_folds = relatives in ("copies", "groups") or balancer == "tuned cut"
    wants_inner_folds = needs_inner_folds or random.random() < 0.4
    while True:
        picks = {axis: values[random.integers(len(values))] for axis, values in OPTIONS.items()}
        draw = Draw(seed, validation, relatives, balancer, **picks)
        if draw.has_inner_folds == wants_inner_folds and not draw.is_refused:
            return draw


def features_for(draw, labels, random):
    features = pd.DataFrame(
        {
            "tag": (random.choice(10**6, ROWS, replace=False) / 10**6).round(6),
            "churn": random.normal(labels > 0, 1),
            "depth": random.normal(0.7 * (labels % 2), 1),
            "noise": random.normal(3, 2, ROWS),
        }
    )
    if "categories" in draw.columns:
        # Some training sets lack the last level.
        levels = random.choice(["c", "go", "java", "lisp"], ROWS, p=[0.4, 0.3, 0.28, 0.02])
        features["language"] = np.where((labels == 1) & (random.random(ROWS) < 0.4), "c", levels)
    if "gaps" in draw.columns:
        for name in features.columns.intersection(["churn", "language"]):
            features[name] = features[name].mask(random.random(ROWS) < 0.15)
    return features


def tables_for(draw):
    """The rows' features, and all else that is known of them."""
    random = np.random.default_rng([draw.seed, 1])
    moments = random.permutation(ROWS)
    if draw.validation.folds_from == "test data":
        moments = moments[np.argsort(moments >= 2 * ROWS // 3, kind="stable")]
    tens = random.permuted(np.tile(LABELS[draw.classes], (ROWS // 10, 1)), axis=1)
    facts = pd.DataFrame(
        {"label": tens.ravel()[moments], "day": moments // 2, "part": 3 * moments // ROWS}
    )
    # A team lasts a few days, so some straddle each border between parts or blocks of time.
    teams = (moments + random.integers(8, size=ROWS)) // 6
    if draw.validation.is_across:
        teams += ROWS * facts["part"].to_numpy()
    facts["team"] = pd.factorize(teams, sort=True)[0]

    features = features_for(draw, facts["label"].to_numpy(), random)
    if draw.has_copies:
        # Each team keeps a row that its tag alone identifies.
        spare = np.flatnonzero(facts["team"].duplicated())
        originals, copies = random.choice(spare, (2, COPIES), replace=False)
        sources = np.arange(ROWS)
        sources[copies] = originals
        features = features.iloc[sources].reset_index(drop=True)
    return features, facts.assign(tag=features["tag"])


def names_of_parts(draw):
    return PROJECTS if draw.validation.scheme == "cross-project" else RELEASES


def data_keys(draw, features, facts):
    validation, table = draw.validation, features.assign(label=facts["label"])
    keys = {"target": "label", "scheme": validation.scheme, **validation.keys}
    if draw.has_groups:
        # A reader numbers the groups by the alphabet, and inner folds are drawn by those numbers.
        table["team"], keys["group"] = facts["team"].map("team {:02}".format), "team"
    if validation.scheme == "time":
        table["date"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(facts["day"], "D")
    folds = facts["part"] - 1  # the first part only trains
    if validation.folds_from == "column":
        table["part"], keys["fold_column"] = folds, "part"
    elif validation.folds_from == "splitter":
        keys["splitter"] = PredefinedSplit(folds)
    elif validation.folds_from == "test data":
        table, keys["test_data"] = table[facts["part"] < 2], table[facts["part"] == 2]
    if not validation.is_across:
        return keys | {"datasets": {"ours": table}}
    parts = enumerate(names_of_parts(draw))
    return keys | {"datasets": {name: table[facts["part"] == part] for part, name in parts}}


class Rescale(TransformerMixin, BaseEstimator):
    """Learns from its rows, and leaves the tag alone."""

    def fit(self, X, y=None):
        self.scale_ = np.r_[1, 1 + X[:, 1:].std(axis=0)]
        return self

    def transform(self, X):
        return X / self.scale_


def tag_first(X, y):
    """A selector's scores."""
    return np.r_[np.inf, np.abs(X[y == 0, 1:].mean(axis=0) - X[y != 0, 1:].mean(axis=0))]


def method_keys(draw):
    balancer = {"use": draw.balancer, "name": "drawn"}
    if draw.balancer in CUTS:
        balancer |= {"use": "threshold-moving", **CUTS[draw.balancer]}
    classifier = {"use": draw.classifier, "calibrate": draw.calibrate}
    selector = {"use": SelectKBest(tag_first, k=3)}
    keys = {"gaps": draw.gaps, "order": draw.order, "seed": draw.seed, "tuning": {"folds": 2}}
    if draw.tune_threshold:
        classifier["tune_threshold"] = True
    if draw.tuned_by:
        keys["tuning"]["metric"] = draw.tuned_by
        if draw.balancer == "smote":
            balancer["tune"] = {"k_neighbors": [1, 3]}
        elif "select" in draw.steps and draw.order == "select-balance":
            selector["tune"] = {"k": [2, 4]}
        else:
            classifier["tune"] = GRIDS[draw.classifier]
    if draw.balancer == "cut by costs":
        keys["cost_ratio"] = COST_RATIO
    if "preprocess" in draw.steps:
        keys["preprocess"] = [Rescale()]
    if "select" in draw.steps:
        keys["selectors"] = [selector]
    balancers = [draw.neighbour, balancer] if draw.neighbour else [balancer]
    return keys | {"balancers": balancers, "classifiers": [classifier]}


@dataclass
class Model:
    """The tags that each step was fitted on, and those that the classifier was then asked about."""

    fits: list = field(default_factory=list)
    asked: np.ndarray | None = None

    @property
    def learnt_from(self):
        return np.concatenate(self.fits)


def spy_on(classifier, patch):
    """A list that gains each model, in the order in which they are made."""
    models = []

    def note_fit(tags):
        if not models or models[-1].asked is not None:
            models.append(Model())
        models[-1].fits.append(tags)

    def note_question(tags):
        if models[-1].asked is not None:
            np.testing.assert_array_equal(tags, models[-1].asked)
        models[-1].asked = tags

    def watch(kind, name, note):
        method = getattr(kind, name)

        @functools.wraps(method)
        def watched(self, X, *arguments, **keys):
            note(np.asarray(X)[:, 0].astype(float).round(9))
            return method(self, X, *arguments, **keys)

        patch.setattr(kind, name, watched)

    for kind in (Impute, Rescale, SelectKBest, classifier):
        watch(kind, "fit", note_fit)
    watch(Balancer, "fit_resample", note_fit)
    scoring = "predict_proba" if classifier is GaussianNB else "decision_function"
    watch(classifier, scoring, note_question)
    return models


def rows_tested(draw, facts, predictions):
    rows = predictions["row"].to_numpy(int)
    if not draw.validation.is_across:
        return facts.iloc[rows]
    part = names_of_parts(draw).index(predictions["dataset"].iloc[0])
    return facts[facts["part"] == part].iloc[rows]


def training_rows(draw, facts, tested, first_fit):
    """By docs/protocols.md. Only how often a bootstrap drew each row is taken from the spy."""
    validation = draw.validation
    if validation.is_across:
        age = tested["part"].iloc[0] - facts["part"]
        if validation.scheme == "cross-project":
            trains = age != 0
        else:
            trains = age == 1 if validation.keys.get("train_on") == "previous" else age > 0
        return facts[trains].sort_values("part", kind="stable")
    rows = facts.drop(tested.index)
    if draw.has_groups:
        rows = rows[~rows["team"].isin(tested["team"])]
    if validation.scheme == "time":
        end = tested["day"].min() - validation.days("gap", 0)
        start = end - validation.days("window", np.inf)
        return rows[rows["day"].between(start, end, "left")].sort_values("day", kind="stable")
    rows = rows[~rows["tag"].isin(tested["tag"])]
    if validation.scheme != "bootstrap":
        return rows
    times = rows["tag"].map(pd.Series(first_fit).value_counts() / rows["tag"].value_counts())
    if draw.has_groups:
        times = times.groupby(rows["team"]).transform("first")
    return rows.loc[rows.index.repeat(times.astype(int))]


def check_inner_fold(draw, facts, training, model, gap):
    assert np.isin(model.asked, training["tag"]).all(), "it scores a synthetic or an outside row"
    identified = facts.drop_duplicates("tag", keep=False)
    fitted = identified[identified["tag"].isin(model.learnt_from)]
    scored = identified[identified["tag"].isin(model.asked)]
    if draw.validation.scheme == "time":  # where an earlier copy may train
        assert (fitted["day"] < scored["day"].min() - gap).all()
    else:
        assert set(model.learnt_from).isdisjoint(model.asked)
    if draw.has_groups:
        assert set(fitted["team"]).isdisjoint(scored["team"])


def roles_of(draw, facts, training):
    """What inner folds must know of the training rows."""
    scheme, roles = draw.validation.scheme, {}
    if draw.has_groups:
        teams = training["team"].to_numpy()
        roles[Role.GROUP] = pd.factorize(teams)[0] if draw.validation.is_across else teams
    may_hold_copies = training if draw.validation.is_across else facts
    if scheme == "time":
        roles[Role.TIME] = training["day"].to_numpy() * 86_400.0
    elif not may_hold_copies["tag"].is_unique:
        roles[Role.COPY] = pd.factorize(training["tag"])[0]
    if scheme == "bootstrap" and not roles:
        roles[Role.GROUP] = training.index.to_numpy()
    return roles


def check_scores_and_classes(model, X, predictions):
    has_probabilities = hasattr(model, "predict_proba")
    scores = model.predict_proba(X) if has_probabilities else model.decision_function(X)
    if scores.ndim == 2 and scores.shape[1] > 2:
        np.testing.assert_allclose(np.stack(predictions["scores"]), scores, atol=1e-9)
    else:
        positive = scores[:, 1] if has_probabilities else scores
        np.testing.assert_allclose(predictions["score"], positive, atol=1e-9)
    np.testing.assert_array_equal(predictions["predicted"], model.predict(X))


def check_threshold(draw, model, training, cell, predictions):
    chosen = json.loads(cell["tuned"]) if pd.notna(cell["tuned"]) else {}
    if draw.balancer not in CUTS and not draw.tune_threshold:
        assert "threshold" not in chosen
        return
    threshold = chosen["threshold"]
    assert threshold == pytest.approx(model[-1].threshold_)
    shares = np.bincount(training["label"]) / len(training)
    if draw.classes > 2:
        assert threshold == pytest.approx(shares)
        return
    np.testing.assert_array_equal(predictions["predicted"], predictions["score"] >= threshold)
    if not draw.learns_threshold:
        known = {
            "cut at the share": shares[1],
            "cut by costs": 1 / (1 + COST_RATIO),
            "fixed cut": FIXED_CUT,
        }
        assert threshold == pytest.approx(known[draw.balancer])


class Fold(NamedTuple):
    cell: pd.Series
    predictions: pd.DataFrame
    tested: pd.DataFrame
    models: list  # that scored the tested rows
    inner_models: list


def folds_of(draw, facts, results, predictions, models):
    """Each cell of the drawn balancer, with the models that its fold made."""
    fold_key = ["dataset", "repeat", "fold"]
    by_fold = predictions[predictions["balancer"] == "drawn"].groupby(fold_key, observed=True)
    folds = {}
    for _, cell in results[results["balancer"] == "drawn"].iterrows():
        rows = by_fold.get_group(tuple(cell[fold_key]))
        tested = rows_tested(draw, facts, rows)
        folds[tuple(tested["tag"])] = Fold(cell, rows, tested, [], [])
    inner_models = []
    for model in models:
        if fold := folds.get(tuple(model.asked)):
            fold.models.append(model)
            fold.inner_models.extend(inner_models)
            inner_models.clear()
        else:
            inner_models.append(model)
    assert not inner_models
    return list(folds.values())


def marked(seed):
    return pytest.param(seed, marks=[pytest.mark.full] if seed in FURTHER_SEEDS else [])


@pytest.fixture(scope="module", autouse=True)
def single_thread():
    """On such small tables, further threads only spin."""
    with threadpool_limits(1):
        yield


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize("seed", [marked(seed) for seed in (*QUICK_SEEDS, *FURTHER_SEEDS)])
def test_a_cell_learns_from_its_training_rows_alone_and_equals_its_pipeline(seed, monkeypatch):
    draw = drawn(seed)
    print(draw)  # pytest shows it with a failure
    features, facts = tables_for(draw)
    keys = data_keys(draw, features, facts) | method_keys(draw)
    with monkeypatch.context() as patch:
        models = spy_on(draw.classifier, patch)
        results, predictions = computed(**keys)
    assert results["error"].dropna().tolist() == []

    folds, trainings = folds_of(draw, facts, results, predictions, models), []
    for fold in folds:
        first_fit = fold.models[0].fits[0]
        trainings.append(training := training_rows(draw, facts, fold.tested, first_fit))
        np.testing.assert_array_equal(first_fit, training["tag"])
        outside = set(facts["tag"]) - set(training["tag"])
        for model in (*fold.models, *fold.inner_models):
            assert outside.isdisjoint(model.learnt_from)
        if draw.has_inner_folds:
            assert fold.inner_models
        had_no_room = "no room for the gap" in str(fold.cell["warnings"])
        gap = 0 if had_no_room else draw.validation.days("gap", 0)
        for model in fold.inner_models:
            check_inner_fold(draw, facts, training, model, gap)

    position = np.random.default_rng([seed, 2]).integers(len(folds))
    fold, training = folds[position], trainings[position]
    cell = fold.cell
    pipeline = Experiment(**keys).pipeline(
        cell["dataset"], "drawn", repeat=int(cell["repeat"]), fold=int(cell["fold"])
    )
    X, y = features.loc[training.index], training["label"].to_numpy()
    model = fit_with_roles(pipeline, X, y, roles_of(draw, facts, training))
    check_scores_and_classes(model, features.loc[fold.tested.index], fold.predictions)
    check_threshold(draw, model, training, cell, fold.predictions)


QUICK_DRAWS = [drawn(seed) for seed in QUICK_SEEDS]


def test_every_scheme_is_drawn():
    assert {draw.validation.scheme for draw in QUICK_DRAWS} == set(SCHEMES)


@pytest.mark.parametrize("axis", OPTIONS)
def test_every_option_is_drawn(axis):
    assert {getattr(draw, axis) for draw in QUICK_DRAWS} == set(OPTIONS[axis])


@pytest.mark.parametrize("relatives", ["copies", "groups"])
def test_every_validation_is_drawn_with_relatives_in_inner_folds(relatives):
    draws = [draw for draw in QUICK_DRAWS if draw.relatives == relatives and draw.has_inner_folds]
    assert [draw.validation for draw in draws] == VALIDATIONS


def test_every_balancer_is_drawn_where_the_classifier_overrules_no_cut():
    draws = [draw for draw in QUICK_DRAWS if draw.has_probabilities and not draw.tune_threshold]
    assert {draw.balancer for draw in draws} == set(BALANCERS)


@pytest.mark.parametrize("partner", ["tuned_by", "learns_threshold"])
def test_every_calibration_is_drawn_with_tuning_and_with_a_learnt_threshold(partner):
    found = {draw.calibrate for draw in QUICK_DRAWS if getattr(draw, partner)}
    assert found == set(OPTIONS["calibrate"])
