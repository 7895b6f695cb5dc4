"""One loop for every ensemble that resamples or reweighs, over the grower or any classifier."""

import copy
import pkgutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

from skewbench.tasks.balancers.smote import between_neighbours
from skewbench.tasks.classifiers.classifier import Classifier, Training
from skewbench.tasks.classifiers.trees import estimators
from skewbench.tasks.compiled.neighbours import nearest
from skewbench.tasks.methods.memo import Memo
from skewbench.tasks.methods.numbering import fitted_classifier
from skewbench.tasks.methods.parameters import AT_LEAST_ONE
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.preprocessing.scaling import StandardUnits

Array = np.ndarray
PARAMETERS = {
    "estimator": "The classifier that each member is, in place of the usual one.",
    "n_estimators": "The number of members.",
    "sampling_strategy": "The minority's size over the majority's for each member, "
    'or "auto" for 1.',
    "replacement": "Whether rows are drawn with replacement.",
    "k_neighbors": "The number of neighbours for SMOTE.",
    "compiled": "Whether the usual members grow on the compiled engine, or in scikit-learn.",
}


class NewRows(NamedTuple):
    X: Array
    y: Array


def probability_of(member: Any, X: Array, n_classes: int = 2) -> Array:
    if isinstance(member, estimators.Trees):
        return member._probability(X)
    return scores_of(member, X, n_classes)[0]


class Workshop:
    """Fits members on samples of one training set. A sample costs the grower only row weights."""

    def __init__(self, template: Any, rows: Training, random: Any) -> None:
        self.template, self.rows, self.random = template, rows, random
        self.y, self.compiled = rows.y, isinstance(template, estimators.Trees)
        self.by_size = self.pools(np.arange(len(rows.y)))
        self.minority, self.majority = self.by_size[0], self.by_size[-1]
        self.rare = int(rows.y[self.minority[0]])
        self.X = rows.X.astype(np.float32) if self.compiled else rows.X  # to ask members about

    def pools(self, rows: Array) -> list[Array]:
        """These rows by class, the fewest first."""
        each = (rows[self.y[rows] == label] for label in range(self.rows.n_classes))
        return sorted(filter(len, each), key=len)

    @cached_property
    def _grower(self) -> Any:
        return self.template.grower(self.rows, is_member=True)

    def fit(
        self, sample: Array, weight: Array | None = None, new_rows: NewRows | None = None
    ) -> Any:
        """`weight` is by row of the training set. `new_rows` get the mean weight."""
        X, y, usual_weight, memo, n_classes = self.rows
        weight = usual_weight if weight is None else weight
        scaled = None if weight is None else weight[sample] / weight[sample].mean()
        seed = self.random.randint(2**31)
        if self.compiled and new_rows is None:
            by_row = np.bincount(sample, scaled, len(y))
            return copy.copy(self.template).grow(self._grower, by_row, seed)
        X, y = X[sample], y[sample]
        if new_rows is not None:
            X, y = np.vstack([X, new_rows.X]), np.r_[y, new_rows.y]
            scaled = None if scaled is None else np.r_[scaled, np.ones(len(new_rows.y))]
        if self.compiled:
            rows = Training(X, y, None, Memo(memo.threads), n_classes)
            grower = self.template.grower(rows, is_member=True)
            return copy.copy(self.template).grow(grower, scaled, seed)
        member = clone(self.template)
        # Every member needs a seed of its own, so even one that the user gave is replaced.
        seeds = [name for name in member.get_params() if name.endswith("random_state")]
        member.set_params(**dict.fromkeys(seeds, seed))
        if scaled is None:
            return fitted_classifier(member, X, y)
        return fitted_classifier(member, X, y, sample_weight=scaled)

    def undersample(self, ratio: float, replace: bool, few: Array, *others: Array) -> Array:
        """The few rows, and as many of each other class as the ratio allows."""
        sample = [few]
        for many in others:
            kept = min(int(len(few) / ratio), len(many))
            if replace:
                drawn = self.random.randint(len(many), size=kept)
            else:
                drawn = self.random.permutation(len(many))
            sample.append(many[drawn[:kept]])
        return np.concatenate(sample)

    def smote(self, counts: Sequence[int], k: int) -> NewRows:
        """So many rows for each class but the largest, in the order of `by_size`."""
        blocks = [
            self._between(pool, count, min(k, len(pool) - 1))
            for pool, count in zip(self.by_size, counts)
        ]
        labels = [self.y[pool[0]] for pool in self.by_size[:-1]]
        return NewRows(np.vstack(blocks), np.repeat(labels, counts))

    def _between(self, pool: Array, count: int, k: int) -> Array:
        def search() -> Array:
            scaled = StandardUnits(self.rows.X, np.ones(self.X.shape[1], bool)).rows[pool]
            first = min(k, 1)  # a lone row is its own neighbour
            return nearest(scaled, scaled, k + 1).rows[:, first:]

        neighbours = self.rows.memo.once(("within class", self.y[pool[0]], k), search)
        return between_neighbours(self.rows.X[pool], neighbours, count, self.random)


class Ensemble(Classifier):
    """Subclasses give `_members`, which fits them in turn. By default, they are averaged."""

    usual_member: ClassVar[str] = "tree:DecisionTreeClassifier"  # its name in scikit-learn
    _parameter_constraints = {
        "estimator": [HasMethods(["fit", "predict_proba"]), None],
        "n_estimators": [AT_LEAST_ONE],
        "n_stages": [AT_LEAST_ONE],
        "k_neighbors": [AT_LEAST_ONE],
        "k_bins": [AT_LEAST_ONE],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "sampling_strategy": [
            Interval(Real, 0, 1, closed="right"),
            StrOptions({"auto", "majority", "all"}),
        ],
        "replacement": ["boolean"],
        "compiled": ["boolean"],
    }
    estimator: Any = None
    sampling_strategy: Any = "auto"
    compiled = True

    def _member_parameters(self) -> dict[str, Any]:
        return {}

    def _template(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        name = self.usual_member.partition(":")[2]
        kind = (
            getattr(estimators, name)
            if self.compiled
            else pkgutil.resolve_name(f"sklearn.{self.usual_member}")
        )
        return kind(**self._member_parameters())

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.estimator is None:
            self._template()._validate_params()
        elif self.compiled:
            raise ValueError(
                "The compiled engine grows its own members, so it takes no `estimator`."
            )

    @property
    def _ratio(self) -> float:
        return 1.0 if isinstance(self.sampling_strategy, str) else float(self.sampling_strategy)

    def _members(self, shop: Workshop) -> Iterator[Any]:
        raise NotImplementedError

    def _fit(self, rows: Training) -> None:
        shop = Workshop(self._template(), rows, check_random_state(self.random_state))
        self.members_ = list(self._members(shop))
        self.binned_ = getattr(self.members_[0], "binned_", False)

    def _probabilities(self, X: Array) -> Array:
        rows = X.astype(np.float32) if self.compiled else X
        return np.array(
            [probability_of(member, rows, len(self.classes_)) for member in self.members_]
        )

    def _probability(self, X: Array) -> Array:
        return np.asarray(self._probabilities(X).mean(axis=0))
