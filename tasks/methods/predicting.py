"""Scores and classes from any fitted classifier."""

from typing import Any

import numpy as np

from skewbench.tasks.methods.libraries import library_of


def asked(model: Any, method: str, X: Any) -> Any:
    # CatBoost predicts on every core, whatever it was fitted on.
    return getattr(model, method)(
        X, **{"thread_count": 1} if library_of(model) == "catboost" else {}
    )


def n_classes_in(scores: np.ndarray) -> int:
    """Two classes need one score per row, and more need one for each class."""
    return 2 if scores.ndim == 1 else int(scores.shape[1])


def as_columns(scores: np.ndarray) -> np.ndarray:
    """Probabilities, with a column for every class."""
    return np.column_stack([1 - scores, scores]) if scores.ndim == 1 else scores


def likeliest(probabilities: np.ndarray) -> np.ndarray:
    return np.asarray(
        probabilities > 0.5 if probabilities.ndim == 1 else probabilities.argmax(axis=1), np.int64
    )


def scores_of(model: Any, X: Any, n_classes: int = 2) -> tuple[np.ndarray, bool]:
    """The rows' scores, and whether they are probabilities."""
    if is_probability := hasattr(model, "predict_proba"):
        scores = np.asarray(asked(model, "predict_proba", X), dtype=np.float64)
        known = _known_classes(model, scores)
        scores = (
            scores[:, known.index(1)] if n_classes == 2 else _spread(scores, known, n_classes, 0)
        )
    elif hasattr(model, "decision_function"):
        scores = decision_values(model, X, n_classes)
    elif n_classes == 2:
        scores = np.asarray(asked(model, "predict", X), dtype=np.float64).ravel()
    else:
        scores = np.eye(n_classes)[classes_of(model, X, None, n_classes)]
    if len(scores) != len(X) or not np.isfinite(scores).all():
        raise ValueError(
            "the classifier must give one finite score per row (are all features constant?)"
        )
    return np.ascontiguousarray(scores), is_probability


def decision_values(model: Any, X: Any, n_classes: int) -> np.ndarray:
    values = np.asarray(model.decision_function(X), dtype=np.float64)
    if n_classes == 2:
        return values.ravel()
    values = np.column_stack([-values, values]) if values.ndim == 1 else values
    return _spread(values, _known_classes(model, values), n_classes, values.min() - 1)


def _known_classes(model: Any, scores: np.ndarray) -> list[int]:
    return list(map(int, getattr(model, "classes_", range(scores.shape[-1]))))


def _spread(scores: np.ndarray, known: list[int], n_classes: int, lowest: float) -> np.ndarray:
    """A class that the model never saw gets the lowest score."""
    if scores.shape[1:] != (len(known),):
        raise ValueError("the classifier must give a score for each class")
    spread = np.full((len(scores), n_classes), float(lowest))
    spread[:, known] = scores
    return spread


def classes_of(
    model: Any, X: Any, probabilities: np.ndarray | None, n_classes: int = 2
) -> np.ndarray:
    """`probabilities` save a second pass, for a model known to predict its likeliest class."""
    if probabilities is not None and _has_no_tie(probabilities):
        return likeliest(probabilities).astype(np.int8)
    classes = np.asarray(asked(model, "predict", X)).ravel()
    if len(classes) != len(X) or not (classes[:, None] == np.arange(n_classes)).any(axis=1).all():
        allowed = "0 or 1" if n_classes == 2 else f"a class from 0 to {n_classes - 1}"
        raise ValueError(f"the classifier must predict {allowed} for each row")
    return classes.astype(np.int8)


def _has_no_tie(probabilities: np.ndarray) -> bool:
    if probabilities.ndim == 1:
        return bool(np.abs(probabilities - 0.5).min() > 1e-9)
    return bool(np.diff(np.sort(probabilities)[:, -2:]).min() > 1e-9)
