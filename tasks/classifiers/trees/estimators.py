"""scikit-learn's tree classifiers, with its names and defaults, on the compiled grower."""

import copy
import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy.special import expit, logit
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions

from skewbench.tasks.classifiers.classifier import Classifier, Training
from skewbench.tasks.classifiers.trees import layout
from skewbench.tasks.classifiers.trees.growing import Grower
from skewbench.tasks.classifiers.trees.ranking import BIN_ABOVE_ROWS
from skewbench.tasks.methods.parameters import documented

Array = np.ndarray
Share = float | str | None
SHARE = Interval(RealNotInt, 0, 1, closed="right")


def _from(least: int) -> Any:
    return Interval(Integral, least, None, closed="left")


class Trees(Classifier):
    _parameter_constraints = {
        "n_estimators": [_from(1)],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "max_depth": [_from(1), None],
        "min_samples_split": [_from(2), SHARE],
        "min_samples_leaf": [_from(1), Interval(RealNotInt, 0, 1, closed="neither")],
        "max_features": [_from(1), SHARE, StrOptions({"sqrt", "log2"}), None],
        "bootstrap": ["boolean"],
        "random_state": ["random_state"],
    }
    # What holds where a subclass has no such parameter.
    n_estimators, learning_rate, bootstrap = 1, 1.0, False
    _random_cuts = False
    nests_in: str | None = "n_estimators"  # a smaller ensemble is the start of a larger one

    def _limit(
        self, max_depth: int | None, split: float, leaf: float, features: Share, random_state: Any
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = split
        self.min_samples_leaf = leaf
        self.max_features = features
        self.random_state = random_state

    def _rules(self, n_rows: int, n_features: int, is_member: bool) -> layout.Rules:
        leaf, split = (
            int(value) if isinstance(value, Integral) else math.ceil(value * n_rows)
            for value in (self.min_samples_leaf, self.min_samples_split)
        )
        wanted: Any = self.max_features
        by_name = {None: n_features, "sqrt": math.sqrt(n_features), "log2": math.log2(n_features)}
        count = wanted * n_features if isinstance(wanted, float) else wanted
        tried = max(1, int(by_name.get(wanted, count)))
        # Keeping every feature in order pays only when most of them are tried at each node.
        presorted = 2 * tried >= n_features and not self.bootstrap and not self._random_cuts
        # On a large table, an ensemble makes up for the coarser cuts of bins. One tree cannot.
        if n_rows > BIN_ABOVE_ROWS and not self._random_cuts:
            presorted = not is_member and self.nests_in is None
        return layout.Rules(
            int(self.max_depth or n_rows),
            max(split, 2 * leaf),
            leaf,
            tried,
            self._random_cuts,
            presorted,
        )

    def grower(self, rows: Training, *, is_member: bool = False) -> Grower:
        rules = self._rules(len(rows.X), rows.X.shape[1], is_member)
        return Grower(rows.X, rows.y, rows.memo, rules._replace(n_classes=int(rows.n_classes)))

    def _planting(self, seed: int) -> layout.Planting:
        return layout.Planting(layout.BOOTSTRAP if self.bootstrap else layout.WHOLE, seed)

    def grow(self, grower: Grower, weight: Array | None, seed: int) -> Self:
        self.grown_ = grower.grow(self._planting(seed), self.n_estimators, weight)
        self.binned_ = grower.bins is not None
        return self

    def _fit(self, rows: Training) -> None:
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        self.grow(self.grower(rows), rows.weight, int(seed))

    def smaller(self, counts: list[int], X: Array) -> list[Self]:
        """Its first trees, as ensembles of their own."""
        models = [copy.copy(self) for _ in counts]
        for model, count in zip(models, counts):
            model.n_estimators, model.grown_ = count, self.grown_.first(count)
        return models

    @property
    def votes_(self) -> float:
        return float(self.grown_.votes.sum())

    def _probability(self, X: Array) -> Array:
        return np.asarray(self.grown_.leaf_sums(X) / self.votes_)


@documented()
class DecisionTreeClassifier(Trees):
    """One CART tree."""

    nests_in = None

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: Share = None,
        random_state: Any = None,
    ) -> None:
        self._limit(max_depth, min_samples_split, min_samples_leaf, max_features, random_state)


@documented()
class ExtraTreeClassifier(Trees):
    """One tree with random cuts."""

    _random_cuts, nests_in = True, None

    def __init__(
        self,
        *,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: Share = "sqrt",
        random_state: Any = None,
    ) -> None:
        self._limit(max_depth, min_samples_split, min_samples_leaf, max_features, random_state)


@documented()
class RandomForestClassifier(Trees):
    """Trees on bootstrap samples, each node trying some of the features."""

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        bootstrap: bool = True,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: Share = "sqrt",
        random_state: Any = None,
    ) -> None:
        self.n_estimators, self.bootstrap = n_estimators, bootstrap
        self._limit(max_depth, min_samples_split, min_samples_leaf, max_features, random_state)


@documented()
class ExtraTreesClassifier(Trees):
    """Trees with random cuts."""

    _random_cuts = True

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        bootstrap: bool = False,
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: Share = "sqrt",
        random_state: Any = None,
    ) -> None:
        self.n_estimators, self.bootstrap = n_estimators, bootstrap
        self._limit(max_depth, min_samples_split, min_samples_leaf, max_features, random_state)


class _Boosting(Trees):
    takes_many_classes = False

    def decision_function(self, X: Any) -> Array:
        return np.asarray(self._log_odds(self._rows(X)))

    def _probability(self, X: Array) -> Array:
        return np.asarray(expit(self._log_odds(X)))


@documented()
class GradientBoostingClassifier(_Boosting):
    """Boosted trees on the log loss."""

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        max_features: Share = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators, self.learning_rate = n_estimators, learning_rate
        self._limit(max_depth, min_samples_split, min_samples_leaf, max_features, random_state)

    def _fit(self, rows: Training) -> None:
        self.prior_ = float(logit(np.average(rows.y, weights=rows.weight)))
        super()._fit(rows)

    def _planting(self, seed: int) -> layout.Planting:
        return layout.Planting(layout.GRADIENT, seed, float(self.learning_rate), self.prior_)

    def _log_odds(self, X: Array) -> Array:
        return self.prior_ + self.learning_rate * self.grown_.leaf_sums(X)

    def predict(self, X: Any) -> Array:
        positive = self.decision_function(X) >= 0  # here scikit-learn gives a tie to class 1
        return np.asarray(self.classes_[positive.astype(int)])


@documented()
class AdaBoostClassifier(_Boosting):
    """SAMME on stumps."""

    max_depth, min_samples_split, min_samples_leaf, max_features = 1, 2, 1, None

    def __init__(
        self, *, n_estimators: int = 50, learning_rate: float = 1.0, random_state: Any = None
    ) -> None:
        self.n_estimators, self.learning_rate = n_estimators, learning_rate
        self.random_state = random_state

    def _planting(self, seed: int) -> layout.Planting:
        return layout.Planting(layout.ADAPTIVE, seed, float(self.learning_rate))

    def _fit(self, rows: Training) -> None:
        super()._fit(rows)
        if not self.votes_:
            raise ValueError("No stump does better than chance, so AdaBoost cannot be fitted.")

    def _log_odds(self, X: Array) -> Array:
        return np.asarray(2 * self.grown_.leaf_sums(X) / (self.votes_ or 1))


def warm() -> None:
    DecisionTreeClassifier().fit(np.eye(2), [0, 1]).predict(np.eye(2))
