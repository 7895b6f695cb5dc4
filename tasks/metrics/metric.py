"""All that skewbench knows of one built-in metric."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal

import numpy as np

from skewbench.tasks.metrics.draws import TestSet, Weighted
from skewbench.tasks.metrics.many_classes import ClassCounts
from skewbench.tasks.metrics.two_classes import Counts, Scored

WeightedForm = Callable[[TestSet], Weighted]


@dataclass(frozen=True)
class Metric:
    about: str
    needs: Literal["counts", "scores", "probabilities", "sizes"]
    # Each takes `Counts` or a `Scored`, as `needs` says.
    two_classes: Callable[..., Any]
    many_classes: Callable[..., Any] | None = None  # None if it is defined for two classes only
    _: KW_ONLY
    label: str = ""  # in a sentence or a figure, where its name would not do
    lower_is_better: bool = False
    # The same for all resamplings at once. They only save time, and a metric of counts needs none.
    weighted: WeightedForm | None = None
    weighted_many: WeightedForm | None = None
    by_density: bool = False
    takes_cost_ratio: bool = False
    # On a whole data set, its limit for a method that only ever predicts one class. Dropping the
    # data set would flatter that method.
    limit_for_one_class: float | None = None

    @property
    def two_classes_only(self) -> bool:
        return self.many_classes is None

    @property
    def is_stored(self) -> bool:
        """The cost ratio may change with no cell changing, so a cost is worked out when read."""
        return not self.takes_cost_ratio

    def of_counts(
        self, counts: Counts, cost_ratio: float | None = None, *, whole_dataset: bool = False
    ) -> Any:
        """For any number of classes, and any number of test sets at once."""
        form = self.many_classes if isinstance(counts, ClassCounts) else self.two_classes
        if form is None:
            return np.full(counts.tp.shape[:-1], np.nan)
        values = form(counts, cost_ratio) if self.takes_cost_ratio else form(counts)
        if whole_dataset and self.limit_for_one_class is not None:
            predicts_one_class = np.isnan(values) & counts.tests_two_classes
            return np.where(predicts_one_class, self.limit_for_one_class, values)
        return values

    def of_scores(self, test: Scored, are_probabilities: bool) -> float:
        """For any number of classes."""
        form = self.two_classes if test.score.ndim == 1 else self.many_classes
        if form is None or not self._applies_to(test, are_probabilities):
            return np.nan
        return float(form(test.by_density if self.by_density else test))

    def _applies_to(self, test: Scored, are_probabilities: bool) -> bool:
        if self.needs == "probabilities":
            return are_probabilities
        if self.needs == "sizes" and test.size is None:
            return False
        # A decision value may be negative, so it cannot be divided among the lines.
        return not self.by_density or are_probabilities or test.ranks_by_size

    def per_line(self, name: str) -> "Metric":
        """The twin of an effort-aware metric that reviews by score per line."""
        return replace(
            self,
            about=f"As {name}, with review by score per line",
            label=self.label.replace("by score", "by density"),
            by_density=True,
        )
