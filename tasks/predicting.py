"""Scores and classes from any fitted classifier."""

from typing import Any

import numpy as np

from skewbench.tasks.libraries import library_of


def _asked(model: Any, method: str, X: Any) -> Any:
    # CatBoost predicts on every core, whatever it was fitted on.
    return getattr(model, method)(X, **{"thread_count": 1} if library_of(model) == "catboost" else {})


def scores_of(model: Any, X: Any) -> tuple[np.ndarray, bool]:
    """Each row's score for the positive class, and whether the scores are probabilities."""
    if is_probability := hasattr(model, "predict_proba"):
        scores = np.asarray(_asked(model, "predict_proba", X))[
            :, list(getattr(model, "classes_", (0, 1))).index(1)
        ]
    elif hasattr(model, "decision_function"):
        scores = model.decision_function(X)
    else:
        scores = _asked(model, "predict", X)
    scores = np.asarray(scores, dtype=np.float64).ravel()
    if len(scores) != len(X) or not np.isfinite(scores).all():
        raise ValueError("the classifier must give one finite score per row (are all features constant?)")
    return scores, is_probability


def classes_of(model: Any, X: Any, probabilities: np.ndarray | None) -> np.ndarray:
    """Pass `probabilities` for a model known to predict its likelier class: that saves a second pass."""
    if probabilities is not None and np.abs(probabilities - 0.5).min() > 1e-9:
        return (probabilities > 0.5).astype(np.int8)
    classes = np.asarray(_asked(model, "predict", X)).ravel()
    if len(classes) != len(X) or not ((classes == 0) | (classes == 1)).all():
        raise ValueError("the classifier must predict 0 or 1 for each row")
    return classes.astype(np.int8)
