"""scikit-learn's logistic regression, step for step, less the overhead that rules a small fit."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval

from skewbench.tasks.classifiers.classifier import Classifier, Training
from skewbench.tasks.methods.parameters import documented

Array = np.ndarray


@documented(
    C="The inverse of the L2 penalty's strength.",
    tol="The fit ends when no part of the gradient is larger.",
    max_iter="The most iterations.",
)
class LogisticRegression(Classifier):
    """The same loss, start and L-BFGS-B settings, so the same coefficients up to rounding."""

    takes_many_classes = False
    _parameter_constraints = {
        "C": [Interval(Real, 0, None, closed="right")],
        "tol": [Interval(Real, 0, None, closed="left")],
        "max_iter": [Interval(Integral, 0, None, closed="left")],
    }

    def __init__(self, *, C: float = 1.0, tol: float = 1e-4, max_iter: int = 100) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter

    def _fit(self, rows: Training) -> None:
        X, y, weight = rows.X, rows.y, rows.weight
        weight = np.ones(len(y)) if weight is None else weight
        shares, penalty = weight / weight.sum(), 1 / (self.C * weight.sum())
        signs = 1.0 - 2 * y
        signed_shares = signs * shares

        def loss_and_gradient(line: Array) -> tuple[float, Array]:
            slopes, gradient = line[:-1], np.empty(len(line))
            against = (X @ slopes + line[-1]) * signs  # the log odds of the wrong class
            small = np.exp(-np.abs(against))
            errors = np.where(against > 0, 1, small) / (1 + small) * signed_shares
            gradient[:-1], gradient[-1] = errors @ X + penalty * slopes, errors.sum()
            losses = np.maximum(against, 0) + np.log1p(small)
            return shares @ losses + penalty / 2 * slopes @ slopes, gradient

        options = {
            "maxiter": self.max_iter,
            "maxls": 50,
            "gtol": self.tol,
            "ftol": 64 * np.finfo(float).eps,
        }
        found = minimize(
            loss_and_gradient,
            np.zeros(X.shape[1] + 1),
            method="L-BFGS-B",
            jac=True,
            options=options,
        )
        if found.status:
            warnings.warn(
                f"lbfgs failed to converge in {found.nit} iterations",
                ConvergenceWarning,
                stacklevel=2,
            )
        self.coef_, self.intercept_, self.n_iter_ = found.x[None, :-1], found.x[-1:], found.nit

    def decision_function(self, X: Any) -> Array:
        return np.asarray(self._rows(X) @ self.coef_[0] + self.intercept_)

    def _probability(self, X: Array) -> Array:
        return np.asarray(expit(X @ self.coef_[0] + self.intercept_))
