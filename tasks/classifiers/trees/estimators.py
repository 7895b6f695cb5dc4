"""scikit-learn's tree classifiers, with its names and defaults, on the compiled grower."""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.special import expit, logit
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, RealNotInt, StrOptions

from skewbench.tasks.classifiers.binary import BinaryClassifier, Training
from skewbench.tasks.classifiers.trees import layout
from skewbench.tasks.parameters import documented

Array = np.ndarray
Share = float | str | None
SHARE = Interval(RealNotInt, 0, 1, closed="right")


def _from(least: int) -> Any:
    return Interval(Integral, least, None, closed="left")


class _Trees(BinaryClassifier):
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

    def _limit(
        self, max_depth: int | None, split: float, leaf: float, features: Share, random_state: Any
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = split
        self.min_samples_leaf = leaf
        self.max_features = features
        self.random_state = random_state

    def _rules(self, n_rows: int, n_features: int) -> layout.Rules:
        leaf, split = (
            int(value) if isinstance(value, Integral) else math.ceil(value * n_rows)
            for value in (self.min_samples_leaf, self.min_samples_split)
        )
        wanted: Any = self.max_features
        by_name = {None: n_features, "sqrt": math.sqrt(n_features), "log2": math.log2(n_features)}
        tried = max(1, int(by_name.get(wanted, wanted * n_features if isinstance(wanted, float) else wanted)))
        # Keeping every feature in order pays only when most of them are tried at each node.
        presorted = 2 * tried >= n_features and not self.bootstrap and not self._random_cuts
        return layout.Rules(
            int(self.max_depth or n_rows), max(split, 2 * leaf), leaf, tried, self._random_cuts, presorted
        )

    def _grow(self, kind: int, rows: Training, start: float = 0.0) -> None:
        from skewbench.tasks.classifiers.trees.ensembles import fit_trees

        X, y, weight, memo = rows
        rules = self._rules(*X.shape)
        seed = self.random_state
        seed = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        scratch = layout.make_scratch(X.shape[1], len(X), rules, int(seed))
        scratch.target[:], scratch.weight[:], scratch.total[:] = y, 1.0 if weight is None else weight, start
        chances = np.empty(0) if weight is None else np.cumsum(weight) / weight.sum()
        nodes = layout.make_nodes(len(X), self.n_estimators, rules.max_depth)
        ranked = memo.once("ranked", lambda: layout.rank(X))
        n_trees, n_nodes, self.votes_ = fit_trees(
            kind, ranked, rules, scratch, nodes, y.astype(np.float64), chances, float(self.learning_rate)
        )
        self.nodes_ = layout.Nodes._make(
            [*(array[:n_nodes].copy() for array in nodes[:3]), nodes.roots[:n_trees]]
        )

    def _leaf_sums(self, X: Array) -> Array:
        from skewbench.tasks.classifiers.trees.ensembles import add_leaves

        sums = np.zeros(len(X))
        add_leaves(self.nodes_, np.array(X, dtype=np.float32, order="C"), sums)
        return sums

    def _fit(self, rows: Training) -> None:
        self._grow(layout.BOOTSTRAP if self.bootstrap else layout.WHOLE, rows)

    def _probability(self, X: Array) -> Array:
        return np.asarray(self._leaf_sums(X) / self.votes_)


@documented()
class DecisionTreeClassifier(_Trees):
    """One CART tree."""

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
class ExtraTreeClassifier(_Trees):
    """One tree with random cuts."""

    _random_cuts = True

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
class RandomForestClassifier(_Trees):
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
class ExtraTreesClassifier(_Trees):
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


class _Boosting(_Trees):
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
        self._grow(layout.GRADIENT, rows, self.prior_)

    def _log_odds(self, X: Array) -> Array:
        return self.prior_ + self.learning_rate * self._leaf_sums(X)

    def predict(self, X: Any) -> Array:
        positive = self.decision_function(X) >= 0  # scikit-learn gives a tie to the second class here
        return np.asarray(self.classes_[positive.astype(int)])


@documented()
class AdaBoostClassifier(_Boosting):
    """SAMME on stumps."""

    max_depth, min_samples_split, min_samples_leaf, max_features = 1, 2, 1, None

    def __init__(
        self, *, n_estimators: int = 50, learning_rate: float = 1.0, random_state: Any = None
    ) -> None:
        self.n_estimators, self.learning_rate, self.random_state = n_estimators, learning_rate, random_state

    def _fit(self, rows: Training) -> None:
        self._grow(layout.ADAPTIVE, rows)
        if not self.votes_:
            raise ValueError("No stump does better than chance, so AdaBoost cannot be fitted.")

    def _log_odds(self, X: Array) -> Array:
        return np.asarray(2 * self._leaf_sums(X) / self.votes_)


def warm() -> None:
    DecisionTreeClassifier().fit(np.eye(2), [0, 1]).predict(np.eye(2))
