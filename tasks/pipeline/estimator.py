"""A cell's steps as one imbalanced-learn pipeline, to fit outside a run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from imblearn.pipeline import Pipeline
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from skewbench.storage.datasets.dataset import Features
from skewbench.tasks.methods.numbering import Renumbered, skips_a_class
from skewbench.tasks.methods.predicting import scores_of
from skewbench.tasks.methods.wrapping import Wrapping
from skewbench.tasks.steps.classifying import CLASSIFIER, Classify
from skewbench.tasks.steps.preparing import Prepare, Transfer
from skewbench.tasks.transfers.transfer import OnSources, Roles
from skewbench.tasks.tuning.decision import DecisionRule, FixedCut, flagged


def as_pipeline(
    preparing: Sequence[Prepare], classifier: Classify, rule: DecisionRule | None = None
) -> Pipeline:
    parts: list[tuple[str, Any]] = []
    for position, step in enumerate(preparing):
        if isinstance(step, Transfer):
            rest = as_pipeline(preparing[position + 1 :], classifier, rule)
            return Pipeline([*parts, (CLASSIFIER, Transferred(step.build(), rest))])
        parts.append((step.id.slot, step.build()))
    last = WithCut(classifier.build(), rule) if isinstance(rule, FixedCut) else classifier.build()
    return Pipeline([*parts, (CLASSIFIER, last)])


def fit_with_roles(pipeline: Any, X: Any, y: np.ndarray, roles: Roles) -> Any:
    """The last step gets the roles if it takes them, and no step before it changes the rows."""
    last = pipeline[-1]
    takes_roles = has_fit_parameter(getattr(last, "estimator", last), "roles")
    resamples = any(hasattr(part, "fit_resample") for _, part in pipeline.steps[:-1])
    keys = {f"{CLASSIFIER}__roles": roles} if takes_roles and not resamples else {}
    # Only after the balancer is it known whether a class is lacking.
    pipeline.set_params(**{CLASSIFIER: Renumbered(last)}).fit(X, y, **keys)
    if not skips_a_class(pipeline[-1].classes_):
        pipeline.set_params(**{CLASSIFIER: pipeline[-1].estimator_})
    return pipeline


class WithCut(Wrapping):
    """A classifier that decides by a fixed cut."""

    wraps = "estimator"

    def __init__(self, estimator: Any, rule: FixedCut) -> None:
        self.estimator = estimator
        self.rule = rule

    def fit(self, X: Any, y: Any, **keys: Any) -> "WithCut":
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.estimator_ = clone(self.estimator, safe=False)
        self.estimator_.fit(X, numbers, **keys)
        self.threshold_ = self.rule.threshold(numbers, len(self.classes_))
        return self

    def predict(self, X: Any) -> np.ndarray:
        scores = scores_of(self.estimator_, X, len(self.classes_))[0]
        return np.asarray(self.classes_[flagged(scores, self.threshold_)])


class Transferred(Wrapping):
    """A pipeline after a transfer. That needs the tested rows, so it is fitted once they come."""

    wraps = "pipeline"

    def __init__(self, transfer: OnSources, pipeline: Any) -> None:
        self.transfer = transfer
        self.pipeline = pipeline

    def fit(self, X: Features, y: Any, roles: Roles | None = None) -> "Transferred":
        self.classes_, self.training_ = np.unique(y), (X, np.asarray(y), roles or {})
        self.tested_: pd.DataFrame | None = None
        return self

    def _rows(self, X: Features) -> Features:
        if self.tested_ is None or not self.tested_.equals(pd.DataFrame(X)):
            self.transfer_ = clone(self.transfer)
            transferred = self.transfer_.fit_transfer(*self.training_, X)
            self.pipeline_ = fit_with_roles(clone(self.pipeline), *transferred)
            self.classes_, self.tested_ = self.pipeline_.classes_, pd.DataFrame(X).copy()
        return self.transfer_.transform(X)
