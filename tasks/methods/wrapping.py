"""A classifier that answers through another one."""

from typing import Any, ClassVar

from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

from skewbench.tasks.methods.predicting import asked


def _inner_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, self.wraps), method))


class Wrapping(ClassifierMixin, BaseEstimator):
    # The parameter that holds the other. With an underscore, it is the fitted one.
    wraps: ClassVar[str]

    def _fitted(self) -> Any:
        return getattr(self, f"{self.wraps}_")

    def _rows(self, X: Any) -> Any:
        return X

    def _asked(self, method: str, X: Any) -> Any:
        rows = self._rows(X)
        return asked(self._fitted(), method, rows)

    @property
    def feature_names_in_(self) -> Any:
        return self._fitted().feature_names_in_

    @property
    def binned_(self) -> bool:
        return bool(getattr(self._fitted(), "binned_", False))

    def predict(self, X: Any) -> Any:
        return self._asked("predict", X)

    @_inner_has("predict_proba")
    def predict_proba(self, X: Any) -> Any:
        return self._asked("predict_proba", X)

    @_inner_has("decision_function")
    def decision_function(self, X: Any) -> Any:
        return self._asked("decision_function", X)
